/*
 * The agents that a runner has at work. A job is the process side of one attempt:
 *
 *	jobs_start()    journals the call, commits, and starts the agent
 *	jobs_await()    with the state unlocked
 *	job_charge()    begins a change, and charges what it spent
 *	...             the attempt is ended (core/attempt.h)
 *	job_free()
 *
 * A signal, an outcome, or tokens or cost that run out stop every agent. An attempt that is never charged
 * stays in the state, and the next runner charges it.
 */
#pragma once

#include "core/attempt.h"
#include "runner/runner_setup.h"
#include "steps/call.h"

typedef struct Jobs Jobs;

typedef struct {
	Role role;
	const Task *task;     /* or NULL */
	Workspace *workspace; /* owned; NULL: it works in the project's own */
	int64_t inbox_seq;

	/* jobs_start() fills in the rest. */
	Jobs *jobs;
	int64_t attempt; /* its id */
	int64_t number;  /* of its call */
	int64_t iteration;
	bool in_round;
	char *label; /* of its agent (core/chain.h) */
	const Agent *agent;
	LiveCall *call;
	AgentUsage usage;          /* so far */
	bool interrupted;          /* by a signal or an outcome */
	bool over_budget;          /* stopped for tokens or cost */
	const AgentResult *result; /* once it has ended */
} Job;

struct Jobs {
	Goal *goal;
	const RunnerSetup *setup;
	GPtrArray *list;   /* Job */
	Observer observer; /* the goal's own, which is wrapped so that the agents are also served during a check */
	int64_t ticked_ms;
	GPtrArray *spare_workspaces; /* that rounds have used, and will use again */
	/* Called with the state unlocked while a check or another role's agent runs. It may end and start workers. */
	bool (*keep_busy)(Jobs *jobs, GError **error);
	bool is_starting;      /* workspaces are being made, so keep_busy() has to wait */
	GError *fault;         /* of keep_busy() during a check, which it has interrupted */
	bool only_agents_run;  /* no check and no change is under way, so a suspension is a quiet period */
	bool made_a_workspace; /* the first is tried with the checks */
};

Jobs *jobs_new(Goal *goal, const RunnerSetup *setup);

/* Stops any agent that is left. Its workspace stays, and the next runner keeps that work as a patch. */
void jobs_free(Jobs *jobs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Jobs, jobs_free)

/* Within a change. If the agent cannot start, a change is begun anew, in which the attempt has ended unused. */
Job *jobs_start(Jobs *jobs, const Job *wanted, const char *prompt, GError **error);

/* Waits until `job` has ended. With NULL, until any has, or the state changes; jobs_ended() says which. */
MUST_CHECK bool jobs_await(Jobs *jobs, const Job *job, GError **error);
Job *jobs_ended(const Jobs *jobs);

/* Why the total that this goal shares with others allows no further call; else NULL. */
char *jobs_total_spent(Jobs *jobs);

/* From now on the agents are being stopped. */
void jobs_interrupt(Jobs *jobs);

/* It also looks at the project's tree, but for a job in a round: a check may be running there. */
MUST_CHECK bool job_charge(Job *job, GError **error);

/*
 * The report of a charged job, as far as its process tells: finished, interrupted, or unused. It is unused if the model
 * could not be used, and its agent is then marked as unavailable.
 */
AttemptReport job_report(Job *job);

void job_free(Job *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)
