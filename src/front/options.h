/*
 * A command's words into its arguments: `--name value`, `--name=value`, `-x value` and positional
 * ones, in any order. A name is never abbreviated, so that a new option breaks no script.
 */
#pragma once
#include "commands/command.h"

/*
 * Fills `args`, with --json and --help among them. It reads on after a fault, so that those two
 * still count, and reports the first one (EXIT_USAGE).
 */
MUST_CHECK bool options_parse(const Command *command, char *const *words, json_t *args, GError **error);
