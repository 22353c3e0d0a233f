/*
 * What the views read: typed records, decoded once from the JSON that commands return.
 *
 * A member has the name of its key. What is null or absent reads as NULL, 0 or false, and an empty list is NULL.
 * To show a new key of the status: set it in goal/status.c, and add a member here and a row to its table in
 * model.c. tests/unit/test_view_model.c fails if a row names a key that no status has.
 *
 * The JSON is the program's own, so a value of the wrong type is a bug, and aborts.
 */
#pragma once
#include "state/event.h"

/* Of a task or a check. */
typedef enum {
	ITEM_UNKNOWN,
	ITEM_ACTIVE,
	ITEM_BLOCKED,
	ITEM_FAILED,
	ITEM_RUNNABLE,
	ITEM_PENDING,
	ITEM_VERIFIED,
	ITEM_PASSED,
} ItemStatus;

/* Unlike core's HoldKind, this counts a closed approval gate as a hold. */
typedef enum {
	STATUS_HOLD_NONE,
	STATUS_HOLD_WAIT,
	STATUS_HOLD_ASK,
	STATUS_HOLD_PAUSE,
	STATUS_HOLD_APPROVAL,
} StatusHoldKind;

typedef enum {
	STATUS_CONTINUE,
	STATUS_WAITING,
	STATUS_NEEDS_HUMAN,
	STATUS_PHASE_COMPLETE,
} StatusContinuation;

typedef enum {
	STATUS_RUNNER_NONE,
	STATUS_RUNNER_ALIVE,
	STATUS_RUNNER_DEAD,
} StatusRunner;

typedef enum {
	FILE_ADDED,
	FILE_MODIFIED,
	FILE_DELETED,
} FileChangeKind;

extern const char *const ITEM_STATUS_NAMES[];
extern const char *const CHANGE_KIND_NAMES[]; /* by FileChangeKind */

typedef struct {
	StatusHoldKind kind;
	char *reason;
} StatusHold;

typedef struct {
	int64_t iterations, recoveries, stalls;
	int64_t tokens, cache_read_tokens;
	double minutes, cost;
	int64_t unreported_tokens, unreported_cost; /* how many calls reported none */
} StatusCounters;

/* 0 where there is no limit. */
typedef struct {
	double max_iterations, max_minutes, max_tokens, max_cost, max_stalls, max_recoveries;
	char *deadline;
} StatusLimits;

typedef struct {
	ReviewGate review;
} StatusGates;

typedef struct {
	char *id, *owner, *agent, *deliverable;
	ItemStatus status;
	GStrv depends_on, predicate_ids;
	char *failure_signature;
	char *reason; /* why it is blocked */
	GStrv findings, needs_scope, artifacts;
	char *patch;
} StatusTask;

typedef struct {
	ItemStatus status;
	char *summary; /* NULL if the check has never run */
	char *fingerprint, *ended_at, *failure_signature, *log_sha256;
	GStrv failing_tests, known_failures;
} StatusEvidence;

typedef struct {
	char *id, *command;
	ItemStatus status; /* on the present tree; see status_check_result() */
	bool fresh;
	StatusEvidence evidence; /* the newest */
} StatusCheck;

typedef struct {
	char *path;
	FileChangeKind kind;
} StatusChange;

typedef struct {
	char *path;  /* or the check's id */
	char *check; /* NULL for a doubt about a file */
	char *reason;
} StatusSuspect;

typedef struct {
	Role role;
	char *task;
} StatusCall;

typedef struct {
	char *label;
	int64_t calls, iterations, tokens;
	double cost;
	int64_t unreported_tokens, unreported_cost;
	char *unavailable; /* why it is left out just now, or NULL */
} StatusAgent;

typedef struct {
	int64_t number;
	Role role;
	char *agent; /* NULL if there has been no call */
	char *ending, *last_words;
	bool failed;
} StatusLastCall;

typedef struct {
	int64_t iteration;
	char *summary;   /* NULL if no tree has been ranked */
	char *gain;      /* NULL without a metric */
	bool superseded; /* the tree is a later attempt's */
} StatusBest;

typedef struct {
	char *id, *type;
} StatusSubagent;

typedef struct {
	char *message; /* NULL if no tree was read */
	GStrv commands;
} StatusNext;

typedef struct {
	char *path, *reason;
} StatusUncommitted;

typedef struct {
	char *branch; /* NULL without --commit */
	int64_t count;
	char *last, *failure;
	GPtrArray *uncommitted; /* StatusUncommitted: the first of them */
	int64_t uncommitted_count;
} StatusCommits;

/* As much of goal_status() as the views show. */
typedef struct {
	char *goal_id, *objective, *contract_hash, *created_at;
	int64_t revision;

	bool active;
	Outcome outcome;
	Phase phase;
	char *reason;
	StatusHold hold;
	StatusContinuation continuation;
	StatusNext next;

	StatusCounters counters;
	StatusLimits limits;
	int64_t iteration_limit; /* below limits.max_iterations while an iteration window holds */
	StatusGates gates;
	bool reviewed;
	char *review_waived; /* why the present tree goes without its second opinion */

	GPtrArray *tasks;      /* StatusTask */
	GPtrArray *predicates; /* StatusCheck */

	char *fingerprint;   /* NULL if no tree was read */
	GPtrArray *changes;  /* StatusChange */
	GPtrArray *suspects; /* StatusSuspect */
	GStrv violations;
	char *adopt_command;
	GStrv lost_files;
	char *restore_command;
	bool changed_since_outcome;
	StatusCommits commits;

	StatusRunner runner;
	GPtrArray *calls;     /* StatusCall */
	GPtrArray *subagents; /* StatusSubagent */
	GPtrArray *agents;    /* StatusAgent */
	StatusLastCall last_call;
	StatusBest best;
	GStrv denied_tools;
	GStrv interventions;
} Status;

Status *status_from_json(const json_t *object);
void status_free(Status *status);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Status, status_free)

/* Passed, failed or unknown on the present tree; if no tree was read, as the check last ran. */
ItemStatus status_check_result(const Status *status, const StatusCheck *check);

/* The next commands as one shell line. */
char *status_next_line(const Status *status);

size_t status_count_tasks(const Status *status, ItemStatus wanted);
size_t status_count_checks(const Status *status, ItemStatus wanted);

/* New lists of the status's own records, beginning with those that a reader most needs to see. */
GPtrArray *status_tasks_by_urgency(const Status *status);
GPtrArray *status_checks_by_urgency(const Status *status);

/* An entry of `raphael list`. */
typedef struct {
	char *name;     /* what --goal takes */
	char *damage;   /* why the goal cannot be read, or NULL */
	bool moved;     /* it was begun at another path, which `damage` says */
	char *worktree; /* NULL for a goal of the checkout */
	Status *status; /* its outcome, objective and counters only */
} ListedGoal;

/* A changed file, as status_of_diffs() gives it. */
typedef struct {
	char *path;
	FileChangeKind kind;
	bool binary; /* or too large to show */
	int64_t added_lines, removed_lines;
	char *patch; /* a unified diff, with its header; or NULL */
} FileDiff;

typedef struct {
	char *message;
} ReportFinding;

/* What an agent last did (goal/activity.h). */
typedef struct {
	int64_t at_ms;
	char *text;
	json_t *quota; /* in a shape of the agent program's own, or NULL */
} LastActivity;

/* An agent's call in `raphael log --iteration`. A text that was not kept is NULL. */
typedef struct {
	int64_t number;
	Role role;
	char *prompt, *transcript, *patch;
} LoggedCall;

/* A later release may have written the journal: what this one cannot read of an event is left out of it. */
typedef struct {
	Event event;        /* of type EVENT_NONE if the type is not known here */
	char *unknown_type; /* and then this is its name */
} LoggedEvent;

/* Each takes a JSON array, or NULL for an empty one, and returns a list that owns its records. */
GPtrArray *listed_goals_from_json(const json_t *array);
GPtrArray *diffs_from_json(const json_t *array);    /* FileDiff */
GPtrArray *findings_from_json(const json_t *array); /* ReportFinding */
GPtrArray *logged_calls_from_json(const json_t *array);
GPtrArray *logged_events_from_json(const json_t *array);
void logged_event_free(LoggedEvent *logged);

/* Replaces `activity`; with a NULL `object` it is left zeroed. */
void last_activity_set(LastActivity *activity, const json_t *object);

extern const RecordType STATUS_RECORD, DIFF_RECORD, REPORT_FINDING_RECORD, LAST_ACTIVITY_RECORD;
