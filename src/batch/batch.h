/*
 * Many goals under one total. Each is a `raphael run` of its own, which an Executor starts here or on a cluster.
 *
 *	batch_new()     the caller then adds the goals and fills in the options
 *	batch_open()    takes the batch's lock, and recalls what earlier commands did
 *	batch_drive()   until no goal runs and none can start
 *
 * What is known of each goal is kept for the whole project, and the total for each set of goals or labels. Both lie
 * under $XDG_DATA_HOME/raphael, where no `git clean` reaches them.
 */
#pragma once
#include "batch/schedule.h"
#include "goal/goal.h"

typedef struct Batch Batch;

/* Where the goals run. An implementation begins with this struct. */
typedef struct Executor Executor;
struct Executor {
	/* An error fails this goal alone. */
	bool (*start)(Executor *executor, BatchGoal *goal, GError **error);
	/* Waits a moment, and calls batch_end_goal() for each that has ended. An error ends the batch. */
	bool (*watch)(Executor *executor, GError **error);
	/* Goals that cannot run on without this process are stopped first. */
	void (*free)(Executor *executor);
};

struct Batch {
	char *root;
	GPtrArray *goals; /* BatchGoal */
	GStrv run_words;  /* the options that every goal's `run` gets, with the agent's arguments last */
	ScheduleRules rules;
	Observer observer;
	void (*show)(const Batch *batch, void *data); /* the live table, if there is one; gets observer.data */

	/* From batch_open() on. */
	Total total;
	char *folder;     /* of the project's batches */
	char *total_path; /* runner/total_file.h */
	char *registry;   /* base/child.h */
	Fd lock;
};

Batch *batch_new(const char *root, const Observer *observer);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

/* Recalls each goal, and writes nothing. Goals that could go on are BATCH_PENDING, or BATCH_RUNNING in a Job. */
void batch_recall(Batch *batch);

/* `identity` is equal for "the same command again". Refused while another process has this batch. */
MUST_CHECK bool batch_open(Batch *batch, const char *identity, Spend limit, bool new_total, GError **error);

/* Call signals_catch() first. It frees the executor. */
MUST_CHECK bool batch_drive(Batch *batch, Executor *executor, GError **error);

/* For executors. */

/* Stores goal->result. */
MUST_CHECK bool batch_store_goal(const Batch *batch, const BatchGoal *goal, GError **error);

/* Counts and stores what goal->result now says, and tells of it. `before` is its spend at its start. */
MUST_CHECK bool batch_end_goal(Batch *batch, BatchGoal *goal, Spend before, GError **error);

/* The words after `raphael`. `contract` is where that process finds the goal's contract, if it has one. */
GStrv batch_run_words(const Batch *batch, const BatchGoal *goal, const char *contract, const char *total_path);

/* The file that takes all that the goal's runner says. */
char *batch_log_path(const Batch *batch, const BatchGoal *goal);
