/* One file's unified diff, read so that moved, re-indented and renamed code does not count as changed. Pure. */
#pragma once
#include "base/error.h"

typedef struct {
	GString *removed; /* its lines, without their marks */
	GString *added;
	GString *context;
} Patch;

Patch patch_read(const char *diff);
void patch_clear(Patch *patch);

/* The text that `diff` turned into `text`, or NULL if it does not fit that text. */
char *patch_undo(const char *diff, const char *text);

/* The functions whose names occur on one side only, and so may have been renamed. `fixed` names never are. */
GHashTable *patch_renames(const Patch *patch, const GRegex *fixed);

/* A piece of code in the form in which the two sides are compared: no layout, one kind of quote, no renamed name. */
char *patch_comparable(GHashTable *renames, const char *code, size_t length);
