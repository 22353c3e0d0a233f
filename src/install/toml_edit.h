/*
 * Changes single keys of a TOML text. Comments, order, layout and line endings stay as they are. Pure.
 *
 * `name` is the file's, for errors. After an error (EXIT_USAGE) the text is of no use.
 */
#pragma once
#include "base/json.h"

/* A path of keys from the root: KEYS("mcp_servers", "raphael"). */
#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* A string, boolean, integer, array or table, on one line. */
char *toml_format(const json_t *value);

/* Gives a key this value, writing it in the style of the table that it joins. */
MUST_CHECK bool toml_set(GString *text, const char *name, const char *const *path, const json_t *value, GError **error);

/* Removes a key, or a table with all in it, if it is there. */
MUST_CHECK bool toml_remove(GString *text, const char *name, const char *const *path, GError **error);
