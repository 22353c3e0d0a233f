/* A command's result or error in the forms that every front end gives it. */
#pragma once
#include "commands/command.h"

/* The text form, safe for a terminal. It ends in a newline, unless it is empty. */
char *reply_text(const Command *command, const Invocation *invocation, const json_t *result);

/* {"error":{"code","message"}} */
json_t *reply_error(const GError *error);
