/*
 * The agents that a runner has at work. A job is one journaled call:
 *
 *	team_start()     journals it, commits, and starts the agent
 *	team_await()     with the state unlocked
 *	team_charge()    begins a change, and charges what it spent
 *	team_dismiss()
 *
 * A signal, an outcome, or tokens or cost that run out stop every agent. A job that is never charged
 * stays in the state, and the next runner charges it.
 */
#pragma once
#include "runner/runner_setup.h"
#include "steps/call.h"
#include "tree/worktree.h"

typedef struct Team Team;

typedef struct {
	Role role;
	const Task *task;   /* or NULL */
	Worktree *worktree; /* owned; NULL: it works in the project itself */
	int64_t inbox_seq;

	/* The team fills in the rest. */
	Team *team;
	int64_t number;
	LiveCall *call;
	JournalHead began;
	AgentUsage usage;          /* so far */
	bool interrupted;          /* by a signal or an outcome */
	bool over_budget;          /* stopped for tokens or cost */
	const AgentResult *result; /* once it has ended */
} Job;

struct Team {
	Goal *goal;
	const RunOptions *options;
	GPtrArray *jobs;
	Observer observer; /* the goal's own, which the team stands in for so that agents are served during a check */
	int64_t ticked_ms, backoff_ms;
	GHashTable *own_waits; /* the seqs of the holds that the team began */
	char *misfire;         /* why the last reviewer, cleanup or planner call did not count */
};

Team *team_new(Goal *goal, const RunOptions *options);

/* Stops any agent that is left. Its worktree stays, and the next runner keeps that work as a patch. */
void team_free(Team *team);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Team, team_free)

/* Within a change. If the agent cannot start, a change is begun anew, in which the call has ended uncharged. */
Job *team_start(Team *team, const Job *wanted, const char *prompt, GError **error);

/* Waits until `job` has ended. With NULL, until any has, or the state changes; team_ended() says which. */
MUST_CHECK bool team_await(Team *team, const Job *job, GError **error);
Job *team_ended(const Team *team);

/* From now on the agents are being stopped. */
void team_interrupt(Team *team);

/* It also looks at the tree. */
MUST_CHECK bool team_charge(Job *job, GError **error);

/* If the model could not be used, holds the goal (a wait, or a pause for a person) and is true. */
bool team_hold_for_fault(Job *job);

/* Whether someone put a question or began a wait while the job ran. */
MUST_CHECK bool team_saw_hold(const Job *job, bool *seen, GError **error);

void team_dismiss(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, team_dismiss)
