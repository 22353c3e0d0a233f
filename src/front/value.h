/* Which values a parameter takes. The command line and MCP share these rules. */
#pragma once
#include "commands/command.h"

/* A word of the command line as JSON, unchecked: a number if the parameter wants one and the word is one. */
json_t *value_from_word(const Param *param, const char *word);

/*
 * Checks one value and puts it into `args`, or appends it there if the parameter takes a list. A
 * failure is EXIT_USAGE, and calls the parameter `label`.
 */
MUST_CHECK bool value_add(json_t *args, const Param *param, const char *label, json_t *value, GError **error);

/* The required parameters that `args` lacks, as `label` names them: "--task, --owner". NULL if there are none. */
char *values_missing(const json_t *args, const GPtrArray *params, char *(*label)(const Param *param));

bool value_is_list(const Param *param);

/* The JSON Schema of the parameter. */
json_t *value_schema(const Param *param);
