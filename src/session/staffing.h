/* Who is to do what in a session, from the roles that its host has. */
#pragma once
#include "contract/contract.h"
#include "session/interactive.h"

/*
 * {"lanes": [{"lane", "role", "count"}], "installed": [ROLE], "supplied": [ROLE]}. The lanes are "implementation",
 * "evidence" and "sign-off", then a "specialist" for each of the user's own roles that there is room for, those
 * nearest to the objective first. "supplied" are the six roles that are not installed, which the session brings.
 */
json_t *staffing_plan(const AgentProgram *host, const char *root, const Contract *contract);

/* The lanes in words, with `separator` between them. */
char *staffing_text(const json_t *staffing, const char *separator);
