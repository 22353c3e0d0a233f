/*
 * Reads TOML, noting where each statement stands, so that toml_edit.h can change one and leave every other
 * byte alone. No packaged C library keeps comments and layout. Pure.
 */
#pragma once
#include "base/json.h"

/* A table header, or a key with its value. */
typedef struct {
	GStrv path;    /* from the root */
	size_t base;   /* how much of `path` the enclosing header or inline table supplies; all of it, for a header */
	json_t *value; /* borrowed from the root; NULL for a header */
	bool in_inline_table;
	size_t start, end; /* what to cut to remove it: its whole lines, or itself with one comma */
	size_t value_start, value_end;
} TomlEntry;

typedef struct {
	json_t *root;       /* strings, booleans, arrays and tables; a number or a date reads as null */
	GPtrArray *entries; /* of TomlEntry; those inside an array value are left out */
} Toml;

/* The error (EXIT_USAGE) is "NAME:LINE: cause". */
Toml *toml_parse(const GString *text, const char *name, GError **error);

void toml_free(Toml *toml);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toml, toml_free)

/* Whether a key needs no quotes. */
bool toml_key_is_bare(const char *key);
