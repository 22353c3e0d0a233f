/* The words that every view uses for a goal, its tasks, checks and budgets. A `char *` result is the caller's. */
#pragma once
#include "view/model.h"
#include "view/printer.h"

/* How a goal, a task or a check is labelled: "✓ passed", in green. */
typedef struct {
	const char *word;
	const char *mark; /* one column wide */
	Tone tone;
} Badge;

/* The outcome; for an open goal its hold, or else its phase. */
Badge badge_of_goal(const Status *status);
Badge badge_of_task(const Status *status, const StatusTask *task);
Badge badge_of_check(const Status *status, const StatusCheck *check);

/* The reason for the goal's badge, or "". */
const char *wording_reason(const Status *status);

/* Why the task is blocked or has failed; otherwise what it is to deliver. */
const char *wording_task_detail(const StatusTask *task);

/* The check's last result, and whether it still holds. */
char *wording_evidence(const Status *status, const StatusCheck *check);

/* How much of one budget is used. */
typedef struct {
	const char *name;
	char *used;
	bool unknown; /* no call reported it, and `used` says so */
	char *limit;  /* NULL if there is none */
	char *note;   /* or NULL */
	double share; /* of the limit */
} BudgetUse;

/* BudgetUse: iterations, time, tokens and cost; then stalls and recoveries, once there are any. */
GPtrArray *budget_uses(const Status *status);

/* TONE_LIVE until the budget is nearly used up. */
Tone budget_use_tone(const BudgetUse *budget);

/* The budgets on a line: "iterations 3 of 10, time 2 min 5 s, tokens 12,400, cost unknown". */
char *wording_spend(const Status *status);

/* "3 files: a, b, c", naming at most `named`; or "none". */
char *wording_changes(const Status *status, size_t named);

/* To the cent, or finer if it is less than one. */
char *wording_cost(double cost);

/* "1 file", "2 files". */
char *wording_plural(int64_t count, const char *noun);

/* A time in the local zone, as g_date_time_format() writes it. */
char *wording_time(int64_t epoch_ms, const char *format);
