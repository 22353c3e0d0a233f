/* The man page, made from the command table and assets/help/raphael.1. */
#pragma once
#include "commands/command.h"

json_t *manual_run(Invocation *invocation, GError **error);
