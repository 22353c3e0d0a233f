/* What a runner works with: its options, checked and with their defaults, and the agents that they name. */
#pragma once

#include "agents/agent.h"
#include "goal/goal.h"

typedef struct {
	RunOptions options;
	Agent *worker;
	GPtrArray *fallbacks; /* Agent */
	GStrv chain;          /* the labels of the worker and the fallbacks (core/chain.h) */
	char *reviewer_label;
	Agent *reviewer; /* NULL: the chain reviews */
	int64_t timeout_ms, idle_timeout_ms;
	int64_t parallel, best_of;
	bool quiet;             /* the agents' activity is not shown */
	const char *total_file; /* runner/total_file.h; borrowed, or NULL */
} RunnerSetup;

/* Copies `options`. It finds the agents, starting none, and every fault is EXIT_USAGE. */
RunnerSetup *runner_setup_new(const RunOptions *options, const char *root, GError **error);
void runner_setup_free(RunnerSetup *setup);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunnerSetup, runner_setup_free)

/* By a label that the chain chose for that role. */
const Agent *runner_setup_agent(const RunnerSetup *setup, Role role, const char *label);

/* Tells of the agents, and warns of each limit that they cannot feed. */
void runner_setup_announce(const RunnerSetup *setup, const Goal *goal);
