/* The next step in words, with its exact command. */
#pragma once
#include "goal/goal.h"

/*
 * {"step", "task", "predicates", "command", "commands", "message"} for the last look; "commands" has "command"
 * with those that have to go before and after it. `owner` is who a claim would
 * be for (NULL: "worker"). A command never has a placeholder but where a person has to judge.
 */
json_t *advice_for_driver(Goal *goal, const char *owner);

/* The same for a person, who would rather resume a goal's runner than take its steps by hand. */
json_t *advice_for_person(Goal *goal);

/* The command by which a person adopts these changed paths; of many, the first few. */
char *advice_to_adopt(const Goal *goal, char *const *paths);

/* Likewise, the command that puts them back. */
char *advice_to_restore(const Goal *goal, char *const *paths);
