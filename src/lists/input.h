/* The files that a person names: contracts, objectives and task lists. Failures are EXIT_USAGE. */
#pragma once
#include "base/json.h"

enum {
	/* Of objects and arrays, or of Markdown's lines and bullets: each costs some hundred times its bytes to parse.
	 */
	INPUT_MAX_PARTS = 300000,
};

/* UTF-8 with no BOM and no NUL, from UTF-8 or from UTF-16 with a BOM. At most 4 MiB; "-" is stdin. */
char *input_read_text(const char *path, GError **error);

json_t *input_read_json(const char *path, GError **error);
json_t *input_parse_json(const char *text, const char *name, GError **error);

/* Fails if `count` of what `parts` names is over INPUT_MAX_PARTS. */
MUST_CHECK bool input_check_parts(size_t count, const char *parts, const char *name, GError **error);

/* The same text of a file that is only looked into: NULL if it is missing, unreadable or no regular file. */
char *input_peek(const char *folder, const char *name);

/* Turns CRLF and CR into LF, in place. Returns `text`, which may be NULL. */
char *input_unify_line_ends(char *text);

/* What messages call the file. */
const char *input_name(const char *path);
