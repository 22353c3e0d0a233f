/* How a goal is run, as opposed to what it is. The options are stored with the goal, by name, for `resume`. */
#pragma once
#include "agents/agent.h"
#include "goal/goal.h"
#include "steps/settle.h"

typedef struct {
	json_t *stored; /* the strings below point into it */
	Agent *worker;
	Agent *reviewer; /* NULL: the worker's program reviews */
	int64_t timeout_ms, idle_timeout_ms;
	int64_t parallel;
	const char *setup, *notify; /* shell lines, or NULL */
	bool plans, quiet;
	Settling settling;
} RunOptions;

/*
 * From a command's `args`, over those of an `earlier` run (or NULL). It finds the agents, starting none,
 * and every fault is EXIT_USAGE.
 */
RunOptions *run_options_new(const json_t *args, const json_t *earlier, const char *root, GError **error);
void run_options_free(RunOptions *options);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunOptions, run_options_free)

const Agent *run_options_agent(const RunOptions *options, Role role);

/* Tells of the agents, and warns of each limit that they cannot feed. */
void run_options_announce(const RunOptions *options, const Goal *goal);
