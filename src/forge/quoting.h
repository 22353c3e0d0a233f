/* Other people's text, on its way into an objective and back onto the forge. Pure. */
#pragma once
#include "base/error.h"

/* One line for a commit's subject or a pull request's title, on which no forge acts. */
char *quoting_title(const char *text);

/* Appends `heading`, and `text` with "> " before each line, so that no line of it can pass for one of ours. */
void quoting_append(GString *out, const char *heading, const char *text);

/* Whether an objective of which `out` is the quoted part has room for more. */
bool quoting_has_room(const GString *out);
