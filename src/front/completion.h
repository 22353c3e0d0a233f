/* Shell completions, made from the command table and the templates in assets/completions/. */
#pragma once
#include "commands/command.h"

extern const char *const COMPLETION_SHELLS[];

json_t *completion_run(Invocation *invocation, GError **error);
