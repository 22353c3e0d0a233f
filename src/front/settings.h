/*
 * Settings: options that are written down once. From the weakest source to the strongest, a command that makes a goal
 * gets the user's config.yaml, the project's raphael.yaml, and what was typed.
 */
#pragma once
#include "commands/command.h"

/*
 * command_run(), with what the files give added to the invocation's arguments and noted in its `origins`. It first
 * says which file gave what. Under --save, the typed options go into the project's file once the command has succeeded.
 */
json_t *settings_run_command(const Command *command, Invocation *invocation, GError **error);
