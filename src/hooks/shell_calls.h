/*
 * The calls of `raphael` that a shell command line spells out. Quoted text, comments and here-documents are
 * no calls. Nothing is expanded, so one that a variable or a script hides is not found. Pure.
 */
#pragma once
#include "base/error.h"

typedef char *ShellWord;

/* For each call, its ShellWords from the command on, NULL-terminated. `line` may be NULL. */
GPtrArray *shell_raphael_calls(const char *line);

/* Whether the words hold `option` with `value`, as two words or joined by "=". A NULL `value` is any. */
bool shell_gives_option(char *const *words, const char *option, const char *value);
