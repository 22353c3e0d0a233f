/* The files that a person names: contracts, objectives and task lists. Failures are EXIT_USAGE. */
#pragma once
#include "base/json.h"

/* UTF-8 with no BOM and no NUL, from UTF-8 or from UTF-16 with a BOM. At most 4 MiB; "-" is stdin. */
char *input_read_text(const char *path, GError **error);

json_t *input_read_json(const char *path, GError **error);

/* The same text of a file that is only looked into: NULL if it is missing, unreadable or no regular file. */
char *input_peek(const char *folder, const char *name);

/* What messages call the file. */
const char *input_name(const char *path);
