/* Gathers what tells one failure from another, and makes of it a class that is the same in every run. */
#pragma once
#include "output/reporters.h"

enum {
	CLUES_MAX = 256,
	CLUES_IN_TAIL = 5,
};

typedef struct {
	const char *text;
	size_t length;
} Clue;

typedef struct {
	Clue kept[CLUES_MAX];
	size_t count; /* with those that were not kept */
} ClueList;

/* Starts zeroed, and borrows from the lines. */
typedef struct {
	ClueList names;
	ClueList trouble;
	Clue tail[CLUES_IN_TAIL]; /* a ring */
	size_t line_count;
} Clues;

void clues_add(Clues *clues, const Line *line);

/*
 * From the names, else the lines with trouble, else the last lines. A run that `broke` takes the first two.
 * `places` (or NULL) says where the tests failed: one that now gets further does not fail in the same way.
 */
char *clues_to_class(const Clues *clues, bool broke, const char *places, const char *project_root);
