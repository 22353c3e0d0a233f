/* The help text, made from the command table. */
#pragma once
#include "commands/command.h"

json_t *help_run(Invocation *invocation, GError **error);
json_t *version_run(Invocation *invocation, GError **error);

/* What follows the command's name in its usage line: "--task ID [OPTIONS] [PATH...]". */
char *help_synopsis(const Command *command);

/* How a parameter is written: "-o, --output FILE". */
char *help_spelling(const Param *param);

/* Its help, with its choices and whether it repeats. */
char *help_explanation(const Param *param);
