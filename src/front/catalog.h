/* The command table as the front ends see it: with their own commands, and the options that all commands share. */
#pragma once
#include "commands/command.h"

/* Every command, by section. The arrays of this module borrow their entries. */
GPtrArray *catalog_commands(void);

/* An unknown name is EXIT_USAGE, with a suggestion. */
const Command *catalog_find(const char *name, GError **error);

const char *catalog_section_title(CommandSection section);

/* What a command is given: its own parameters, then those that name a goal. */
GPtrArray *catalog_params(const Command *command);

/* What its command line takes: those, then --json and --help. */
GPtrArray *catalog_options(const Command *command);

/* The heading under which one of those stands. Never TOPIC_UNSTATED. */
ParamTopic catalog_topic(const Command *command, const Param *wanted);

const Param *params_find(const GPtrArray *params, const char *name);

/* Whether it is given as --name. */
bool param_is_named(const Param *param);

/* As a message names it: "--task", or "OBJECTIVE". */
char *param_label(const Param *param);

/* "one, two or three"; NULL if any value will do. */
char *param_choices(const Param *param);
