/* What a goal's status JSON comes to, in the words that every view uses. Strings that are not const are the caller's.
 */
#pragma once
#include "view/pen.h"

typedef struct {
	const char *word;
	const char *mark; /* one column wide */
	Tone tone;
} Standing;

/* The outcome, else the hold, else the phase. */
Standing digest_goal(const json_t *status);

/* The reason that goes with it, or "". */
const char *digest_reason(const json_t *status);

Standing digest_task(const json_t *status, const json_t *task);

/* For a task: why it is blocked or failed, else what it is to deliver. */
const char *digest_task_detail(const json_t *task);

size_t digest_count(const json_t *list, const char *item_status);

/* The tasks, or the checks, with those first that a reader has most need to see. */
json_t *digest_by_urgency(const json_t *list);

/* "passed", "failed" or "unknown" on the present tree; where no tree was read, as it last ran. */
Standing digest_check(const json_t *status, const json_t *predicate);

/* The predicates, each with that as its "status". */
json_t *digest_checks(const json_t *status);

size_t digest_passed_checks(const json_t *status);

/* The check's last result, and whether it still holds. */
char *digest_evidence(const json_t *status, const json_t *predicate);

typedef struct {
	const char *name;
	char *used;   /* never 0 where it is not known */
	char *limit;  /* NULL if there is none */
	char *note;   /* or NULL */
	double share; /* of the limit */
} Budget;

/* Iterations, time, tokens and cost; then stalls and recoveries, once there are any. */
GPtrArray *digest_budgets(const json_t *status);
Tone digest_budget_tone(const Budget *budget);

/* The budgets on a line: "iterations 3 of 10, time 2 min 5 s, tokens 12,400, cost unknown". */
char *digest_spend(const json_t *status);

/* "3 files: a, b, c", or "none". */
char *digest_changes(const json_t *status, size_t named);

/* To the cent, or finer if it is less than one. */
char *digest_cost(double cost);

/* "1 file", "2 files". */
char *digest_plural(int64_t count, const char *noun);
