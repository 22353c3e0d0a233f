/* JSON at the edges: reading what people save, and writing text that may hold any bytes. */
#pragma once
#include "base/error.h"

#include <jansson.h>

/* Loops over a JSON array. Anything else is an empty one. */
#define EACH_JSON(item, array)                                                                                         \
	for (size_t item##_at = 0, item##_done = 0; !item##_done; item##_done = 1)                                     \
		for (const json_t *item = NULL; (item = json_array_get(array, item##_at)); item##_at++)

enum {
	JSON_MESSAGE_MAX_VALUES = 300000, /* in a hook's event or an MCP message */
};

/* What a person wrote. It refuses duplicate keys. The error (EXIT_USAGE) is "NAME:LINE:COLUMN: cause". */
json_t *json_parse(const char *text, size_t length, const char *name, GError **error);

/*
 * What another program wrote: an agent's or a hook's event, an MCP message. A BOM is skipped, and invalid UTF-8 and
 * the escapes of json_mend_escapes() read as U+FFFD. `flags` and `fault` (which may be NULL) are jansson's.
 */
json_t *json_parse_foreign(const char *text, size_t length, size_t flags, json_error_t *fault);

/*
 * Turns each \u0000 and each half of a surrogate pair into \ufffd, in place, so every offset stays. JavaScript
 * programs write both, and jansson refuses them.
 */
void json_mend_escapes(char *text);

/* About how many values a text holds, without parsing it: parsed, a tiny one takes a hundred times its bytes. */
size_t json_count_values(const char *text, size_t length);

/* Compact or indented, with reals at 15 digits so that 0.1 stays 0.1. `flags` are jansson's. Free with g_free. */
char *json_format(const json_t *value, size_t flags);

/* Compact, with a newline after it. */
char *json_line(const json_t *value);

/* A string with its invalid UTF-8 replaced; null for NULL. */
json_t *json_text(const char *text);

/* An array of json_text(); empty for NULL. */
json_t *json_strings(char *const *strings);

/* An integer if `number` is whole, else a real. */
json_t *json_amount(double number);

/* A member's value; NULL, 0 or false if the object is NULL, or the member is absent or of another type. */
const char *json_get_string(const json_t *object, const char *key);
int64_t json_get_integer(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);
bool json_get_bool(const json_t *object, const char *key);

/* The strings of an array, copied; never NULL. */
GStrv json_to_strings(const json_t *array);

void json_set_text(json_t *object, const char *key, const char *text);
void json_set_integer(json_t *object, const char *key, int64_t value);
