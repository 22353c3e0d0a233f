/* Small operations on text and on string vectors. A NULL vector is an empty one. */
#pragma once
#include "base/error.h"

bool text_is_empty(const char *text);

/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);

/* Frees `*slot` and puts a copy of `text` (or NULL) there. */
void text_set(char **slot, const char *text);

const char *text_skip_bom(const char *text, size_t length);

/* Valid UTF-8 with no escape sequence and no control character but newline and tab: safe for a terminal. */
char *text_printable(const char *text, gssize length);

/* At most `max_bytes`, cut between characters, ending in "..." if anything was cut. */
char *text_clip(const char *text, size_t max_bytes);

/* text_clip() of the printable text on one line. NULL, as for a field that a stored record lacks, is empty. */
char *text_preview(const char *text, size_t max_bytes);

/* The candidate that `word` is probably a misspelling of, or NULL. Borrowed. */
const char *text_suggest(const char *word, const char *const *candidates);

/* A word, or a command, as one would type it into a shell: quoted only where it has to be. */
char *text_shell_word(const char *word);
char *text_shell_line(char *const *argv);

size_t strings_count(char *const *strings);
bool strings_contain(char *const *strings, const char *text);

/* Appends a copy. */
void strings_add(GStrv *strings, const char *text);

/* Appends a copy, and drops the oldest entries beyond `limit`. */
void strings_add_bounded(GStrv *strings, const char *text, size_t limit);

/* Replaces the vector by a copy of `from`. */
void strings_set(GStrv *strings, char *const *from);

/* Sorts an array of strings by their bytes, and turns it into a vector. */
GStrv strings_take_sorted(GPtrArray *strings);

enum {
	SHOWN_PATHS = 20, /* how many paths a message or a prompt names before it says "and 4 more" */
	SHOWN_ITEMS = 5,  /* the same, where a few examples do */
};

/* "a, b, c and 4 more", naming at most `limit`. */
char *strings_summary(char *const *strings, size_t limit);
