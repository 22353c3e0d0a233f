/* Options that several commands share. */
#pragma once
#include "commands/command.h"

/* The goal options of `design`, `init`, `run` and `session`, but for the limits: what intake/intake.h reads. */
extern const Param REQUEST_PARAMS[];

/* Also those of `amend`. */
extern const Param LIMIT_PARAMS[];
