/* One goal of a batch: how it is run, and what is known of it. Pure. */
#pragma once
#include "runner/total_file.h"

typedef enum {
	BATCH_PENDING, /* it has not had its turn */
	BATCH_RUNNING,
	BATCH_SUCCEEDED,
	BATCH_EXHAUSTED,
	BATCH_BLOCKED,
	BATCH_CANCELLED,
	BATCH_PAUSED,       /* for a person, or by a signal */
	BATCH_OUT_OF_TOTAL, /* the batch's total, or its share of that, ran out */
	BATCH_FAILED,       /* `run` gave an error in place of an outcome */
	BATCH_OUTCOME_COUNT,
} BatchOutcome;

extern const char *const BATCH_OUTCOME_NAMES[];

/* What outlives the command. */
typedef struct {
	char *request; /* what was asked for: under the same id, another request is another goal */
	BatchOutcome outcome;
	char *reason;
	char *next; /* a command that would move it on */
	char *branch, *worktree, *pull_request;
	char *total_key; /* of `spend` (runner/total_file.h) */
	Spend spend;
	int64_t iterations, elapsed_ms, doubts;
	int64_t unreported_tokens, unreported_cost; /* how many calls */

	/* Only on a cluster. */
	char *job; /* the Job that has it now, from before that is made until its result is collected */
	bool job_made;
	int64_t rounds; /* how many Jobs it has had */
	Spend share;    /* what that Job may spend beyond `spend` */
	char *commit;   /* from which its clone starts */
} BatchResult;

extern const RecordType BATCH_RESULT_RECORD;

typedef struct {
	char *id;
	char *contract; /* the file's path, or NULL for an issue */
	int64_t issue;
	char *request; /* of this command; that of `result` may be an earlier one's, while its Job runs */
	BatchResult result;
	BatchOutcome recalled; /* its outcome before this command */
	char *activity;        /* the latest news of one that runs */
	int64_t started_ms;    /* on the monotonic clock */
	int failed_reads;      /* of its Job's logs */
} BatchGoal;

/* `request` is as in BatchResult. */
BatchGoal *batch_goal_new(const char *id, const char *request);
void batch_goal_free(BatchGoal *goal);

/* Forgets its result: it has never run. */
void batch_goal_reset(BatchGoal *goal);

/* Whether nothing could come of running it again. */
bool batch_goal_is_finished(const BatchGoal *goal);

/*
 * Takes the answer of `raphael run --json`: a status, an error, or NULL if it gave none. A goal that it left paused is
 * BATCH_PAUSED, whatever the cause.
 */
void batch_goal_take_answer(BatchGoal *goal, const json_t *answer, int exit_code);

void batch_goal_fail(BatchGoal *goal, const char *format, ...) G_GNUC_PRINTF(2, 3);
