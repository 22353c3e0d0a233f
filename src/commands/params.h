/* Options that several commands share. */
#pragma once
#include "commands/command.h"

/* The goal options of `design`, `init`, `run` and `session`, but for the limits: what intake/intake.h reads. */
extern const Param REQUEST_PARAMS[];

/* --replace and --fresh, for the commands that make a goal. */
extern const Param START_PARAMS[];

/* Which agent works, and for how long at a time. */
extern const Param AGENT_PARAMS[];

/* Also those of `amend`. */
extern const Param LIMIT_PARAMS[];
