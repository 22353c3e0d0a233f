/*
 * What a reviewer is told of a goal that succeeded, as Markdown. It holds none of the words or an agent's, no
 * path of this machine and no hidden check's command, and nothing in it mentions anyone.
 */
#pragma once
#include "goal/goal.h"

/* The goal has looked at its tree. `intro` is Markdown to begin with. `checkout` is the user's. */
char *pull_body(Goal *goal, const char *intro, const char *commit, const char *checkout, GError **error);

/* A line for the commit status. */
char *pull_status_line(Goal *goal);
