/*
 * The present state of a goal: all that a decision needs, and no history.
 *
 * Only event_apply() changes it. Every list in it is bounded by the contract or by a constant, so
 * its size does not grow with the number of iterations. The field tables in state.c are the stored
 * format: a field may be added if zero means what its absence meant, and none is ever renamed. Pure.
 */
#pragma once
#include "base/record.h"
#include "contract/contract.h"
#include "state/run_options.h"

typedef enum {
	OUTCOME_RUNNING,
	OUTCOME_SUCCEEDED,
	OUTCOME_EXHAUSTED,
	OUTCOME_BLOCKED,
	OUTCOME_CANCELLED,
} Outcome;

typedef enum {
	PHASE_UNCHANGED, /* in an event only */
	PHASE_STARTING,
	PHASE_EXECUTING,
	PHASE_VERIFYING,
	PHASE_FIXING,
	PHASE_COMPLETE,
	PHASE_FAILED,
	PHASE_CANCELLED,
} Phase;

typedef enum {
	TASK_OPEN, /* runnable or pending, as its dependencies say */
	TASK_ACTIVE,
	TASK_VERIFIED,
	TASK_FAILED,
	TASK_BLOCKED,
} TaskStatus;

/* Where an active task stands. */
typedef enum {
	DELIVERY_NONE,        /* an iteration is in hand */
	DELIVERY_PENDING,     /* it waits for its checks, its review or its checkpoint */
	DELIVERY_FELL_SHORT,  /* a check failed, but with progress or on an unchanged tree: the task goes on */
	DELIVERY_NEEDS_RETRY, /* a check failed on a changed tree, without progress */
} Delivery;

typedef enum {
	EVIDENCE_NONE,
	EVIDENCE_PASSED,
	EVIDENCE_FAILED,
	EVIDENCE_UNSTABLE, /* the tree would not stay still under the check */
} EvidenceStatus;

typedef enum {
	HOLD_NONE,
	HOLD_WAIT,
	HOLD_ASK,
	HOLD_PAUSE,
} HoldKind;

typedef enum {
	ROLE_NONE,
	ROLE_WORKER,
	ROLE_REVIEWER,
	ROLE_CLEANUP,
	ROLE_PLANNER,
} Role;

/* Each enum's stored names, by value and NULL-terminated. */
extern const char *const OUTCOME_NAMES[],
        *const PHASE_NAMES[], *const EVIDENCE_NAMES[], *const HOLD_NAMES[], *const ROLE_NAMES[],
                                                                                    *const TASK_STATUS_NAMES[];

/* What was reported, and how many reports were missing: unknown is never 0. */
typedef struct {
	int64_t tokens, cache_read_tokens, cost_micros;
	int64_t unknown_tokens, unknown_cost;
} Usage;

typedef struct {
	bool passed, timed_out, unstarted;
	bool watched;   /* it counts as timed out, since it was found to wait for files to change */
	bool tolerated; /* it passed although tests failed, since those are known failures */
	int64_t exit_code, signal, duration_ms;
	bool has_metric; /* only where the check runs several times */
	int64_t metric_micros;
} CheckRun;

/* What a run's output said. */
typedef struct {
	bool known;
	bool by_metric;        /* so that a reader of the journal needs no contract to tell what `micros` is */
	int64_t micros;        /* the metric, else the count of failures; of several runs, the metric's median */
	int64_t spread_micros; /* from the lowest metric of those runs to the highest */
	char *reporter;        /* the tool that counted them */
	int64_t tests_run, tests_passed, tests_skipped;
	bool broke; /* it did not build, or some test file did not load */
	int64_t build_errors;
	bool summary_expected, stopped_early; /* as in an OutputReading */
} Measure;

/* The tests that failed in a run, as far as its output names them. */
typedef struct {
	GStrv names; /* those that did not fail at the baseline come first; only the baseline and a run that awaits code
	                keep them all */
	int64_t count; /* with those that were not kept */
	bool complete; /* nothing failed but these tests */
	GStrv files;   /* that the output ties to them; kept for the baseline only */
} FailingTests;

typedef struct {
	EvidenceStatus status;
	char *predicate, *kind, *fingerprint;
	int64_t after_seq; /* the journal's head when the first run began */
	int64_t started_ms, ended_ms;
	GPtrArray *runs; /* CheckRun */
	int64_t passes, required_passes;
	char *log, *log_sha256; /* `log` is relative to the goal's folder */
	Measure measure;
	char *signature;
	char *note;        /* why it did not pass, where the exit code does not say */
	bool by_products;  /* `fingerprint` rests on the register of what checks left behind */
	int64_t exit_code; /* of the run that `measure` and `failing` describe */
	FailingTests failing;
	bool awaits_code; /* it passed although tests fail that were written first (core/tests_first.h) */
	bool at_baseline; /* it began before any change */
	GStrv doubts;     /* why a pass is less than it looks */
	GStrv rewrote;    /* the guarded files that it wrote, each as "SHA-256 PATH" */
} Evidence;

/* What a check's first evidence showed. */
typedef struct {
	bool taken;
	bool before_any_change;
	bool failed; /* or passed only by its known failures */
	int64_t exit_code;
	Measure measure;
	FailingTests failing;
} CheckBaseline;

/* What a check showed when a task was last verified by it (core/tests_first.h). */
typedef struct {
	bool taken;
	bool awaits_code; /* it passed only because failing tests were expected */
	FailingTests failing;
	int64_t tests_run, tests_passed;
	int64_t most_passed; /* at any checkpoint since it last passed outright */
} CheckAtCheckpoint;

/* What was known of a check on a tree that the project may return to. */
typedef struct {
	Evidence evidence;
	int64_t evidence_seq;
	Measure last_measure;
	bool ever_passed;
} CheckMemory;

typedef struct {
	CheckBaseline baseline;
	CheckAtCheckpoint checkpoint;
	Evidence evidence; /* the newest */
	int64_t evidence_seq;
	Measure last_measure; /* the newest that was known */
	char *setback;        /* how the newest evidence is worse than that of the tree before; or NULL */
	bool ever_passed;
	bool counted; /* tests_expected is settled */
	int64_t tests_expected;
	GStrv failed_on; /* recent fingerprints */
	CheckMemory on_best, before_merge;
} PredicateState;

typedef struct {
	char *signature;
	int64_t count;
} Repeat;

/* What an attempt made in a workspace of its own, to be merged into the project (core/rounds.h). */
typedef struct {
	int64_t id; /* the seq of the event that recorded it; 0 for none */
	int64_t iteration;
	char *start, *snapshot; /* of the workspace, before and after */
	char *patch;            /* from the root */
	bool was_rejected;      /* by a gate, after its checks had passed */
	GPtrArray *evidence;    /* Evidence: a leader's */
} Candidate;

typedef struct {
	bool is_open;
	bool is_race;
	char *origin;          /* the snapshot of the project that its workspaces began with */
	GPtrArray *candidates; /* Candidate: those that wait for their merge */
	Candidate leader;      /* the best of those that a race has tried */
	char *failure;         /* the signature of the last attempt that failed by itself */
} Round;

/* Work on a task that is no longer in the tree, for its next attempt to know of. */
typedef struct {
	char *start, *snapshot; /* before and after that work */
	char *patch;            /* from the root, or NULL */
	char *why;
	bool is_continued; /* the next workspace begins with it */
	Evidence failure;  /* of the check that it failed, if any */
} UndoneWork;

typedef struct {
	TaskStatus status;
	char *owner;
	int64_t lease_ms;      /* 0: it lasts as long as the runner that holds it */
	int64_t lease_ends_ms; /* on the goal's clock, which stands still during a hold */
	Delivery delivery;
	int64_t delivery_seq;
	bool delivery_changed_tree, delivery_late;
	bool progressed; /* in the iteration in hand */
	int64_t stalls;
	char *signature;    /* of the last failure */
	GPtrArray *repeats; /* Repeat */
	GStrv history;      /* what the last attempts tried, and how they ended */
	GStrv findings;     /* of a rejection that is not yet answered */
	char *reviewed;     /* the fingerprint that was approved for it */
	char *reason;       /* why it is blocked, or was reopened */
	GStrv needs_scope;
	GStrv artifacts;
	char *agent;         /* the runner's that last worked on it (core/chain.h), or NULL */
	GStrv failed_agents; /* those that it was taken from */
	bool handed_over;    /* and no other has claimed it since */
	bool ever_verified;
	char *account;                      /* what the worker said of its last delivery */
	char *snapshot, *previous_snapshot; /* of its checkpoint, and of the one before */
	char *summary;                      /* what its worker said of the attempt that was verified */
	char *patch;       /* from the root: where its changes were set aside when it was last blocked */
	bool is_set_aside; /* since it was blocked */
	bool is_ticked;    /* in the list, by --mark-done */
	Round round;
	int64_t clashes; /* how often its work did not fit with another task's */
	UndoneWork undone;
} TaskState;

typedef struct {
	HoldKind kind;
	char *reason; /* for HOLD_ASK, the question */
	int64_t since_ms, until_ms;
	char *file;
	bool for_model; /* none of a runner's agents can be used */
	bool adopts;    /* only in format 1, which had no QuietPeriod: what changes from here on is a person's own */
	GStrv changed_before;
} Hold;

/*
 * One try of an agent at its role, from a known tree. A claim begins a worker's, a runner's call any role's, and a Stop
 * the session's next turn. core/attempt.h ends them. A task may have several at once.
 */
typedef struct {
	int64_t id; /* the seq of the event that began it */
	Role role;
	char *task;         /* or NULL */
	char *fingerprint;  /* of the project's tree as it began; NULL if that is not known */
	char *snapshot;     /* what its workspace was made from, if it has one of its own */
	int64_t call;       /* the number of the runner's call that is at work on it; 0 once that is charged */
	char *agent;        /* who makes that call */
	bool held;          /* someone asked a question or began a wait during that call */
	bool is_turn;       /* it is what the attached session was last asked for */
	int64_t iterations; /* the goal's count as it began */
	int64_t number;     /* of its iteration, as its agent was told */
	bool in_round;
} Attempt;

/* One of the agents that runners have called. */
typedef struct {
	char *label;
	int64_t calls, iterations; /* that have ended */
	Usage usage;
	Hold unavailable; /* a wait for a limit or an outage; a pause, if it needs a person */
	int64_t calls_at_fault, backoff_ms;
} AgentState;

/* How a runner's last call ended. */
typedef struct {
	int64_t number;
	Role role;
	char *agent, *ending, *last_words;
	int64_t failures; /* how many calls in a row have failed, with this one */
} LastCall;

typedef struct {
	int64_t seq;
	char *text;
	char *task; /* NULL: for whoever is next */
} Message;

typedef struct {
	char *id, *type;
	int64_t active_until_ms;
} Subagent;

typedef struct {
	char *reviewed, *visual; /* the fingerprints that were approved */
	bool cleaned, cleanup_changed_tree;
	char *rejected;        /* the gate whose rejection is not yet answered */
	bool skipped;          /* an asked-for review or cleanup was left undone */
	bool ever_rejected;    /* by a reviewer */
	bool opinion_rejected; /* by one who gave the second opinion, which is required from then on */
	char *reviewed_whole;  /* the fingerprint that a review of the whole goal, not of one task, approved */
	char *waived, *waiver; /* the fingerprint that goes without its second opinion, and why */
	char *clean, *repro;   /* the fingerprints on which these proofs held */
} GateState;

/* The project's tree after some attempt (core/best.h). */
typedef struct {
	int64_t iteration;
	char *task;
	char *snapshot, *fingerprint;
	char *baseline;     /* at that time */
	bool began_on_best; /* and it has not been kept or discarded since */
} KeptTree;

/* The candidate that is in the project's tree, and is being judged there. */
typedef struct {
	char *task; /* NULL for none */
	Candidate candidate;
	char *before, *after; /* snapshots of the project */
	char *last_snapshot;  /* the state's, before it */
	bool is_trial;        /* it has rivals, so its failure costs the task nothing yet */
	bool is_overtaken;    /* the project had changed since its workspace was made */
} Merge;

/* The changes between two snapshots, which have been decided on and are still to be made in the project's tree. */
typedef struct {
	char *from, *to;
} Switch;

/* Something that makes a pass less than it looks. */
typedef struct {
	char *path; /* the file or folder that it is about; NULL for a doubt about a check's result */
	char *check;
	char *reason;
} Doubt;

typedef struct {
	bool seen;    /* false outside git */
	char *branch; /* on which the goal began: "refs/heads/main", or NULL for a detached HEAD */
	char *commit; /* HEAD when it was last seen */
} KnownHead;

/* The start of a time in which no agent or check of the goal runs (core/ownership.h). */
typedef struct {
	char *snapshot; /* NULL if there is none now */
	char *branch, *commit;
	bool in_operation; /* git was in a merge or the like already */
} QuietPeriod;

/* What --commit has done. */
typedef struct {
	int64_t count;
	char *last;
	char *fault;                /* why the last one failed */
	int64_t rewrites;           /* how often the hooks have changed files for the one that is due */
	GStrv uncommitted, reasons; /* the first of the goal's changes that are left, and why each is */
	int64_t uncommitted_count;
	bool message_refused; /* by the last hook that refused, and no commit has succeeded since */
} CommitState;

typedef struct {
	/* These stay valid, though they may become outdated, until the state is freed. */
	Contract *contract;
	GPtrArray *retired_contracts;

	TaskState *tasks;           /* by Task.index */
	PredicateState *predicates; /* by Predicate.index */
	char *project_root;
	char *request_key; /* what makes a command "the same command again" */
	int64_t revision;
	char *baseline;

	int64_t seq;
	int64_t created_ms, at_ms; /* of the first and the last event */
	int64_t elapsed_ms;        /* the goal's clock at the last event */
	int64_t waited_ms;

	Outcome outcome;
	char *reason, *final_fingerprint;
	int64_t completed_ms;
	GStrv final_violations;
	Phase phase;
	char *phase_normalized_from;

	int64_t iterations, recoveries, stalls;
	int64_t window;             /* the iteration window, once it has grown */
	int64_t progress_iteration; /* the count of iterations at the last progress */
	Usage usage;

	GStrv claimed_scope, owners, approved_gates, intents;
	char *last_verified, *last_snapshot;
	GStrv adopted_lately;  /* the paths adopted since the last checkpoint */
	char *list_digest;     /* of the list as the baseline has it */
	bool list_is_disputed; /* it had been edited when the last attempt ended */
	GateState gates;
	GPtrArray *doubts;   /* Doubt: those that neither the diff nor the newest evidence shows */
	GStrv check_written; /* as Evidence.rewrote, of all evidence */
	Hold hold;
	GPtrArray *inbox; /* Message */
	GStrv notes;      /* the latest; the journal has them all */
	GStrv messages;   /* the latest that a person sent, answers included */
	GStrv interventions;

	GPtrArray *attempts; /* Attempt */
	char *void_attempt;  /* why the last review, cleanup or plan did not count */
	bool plan_wanted;    /* by the last runner or session */
	bool planned;        /* a planner or a person has replaced the first tasks */
	char *commit_due;    /* the verified task whose work is to be committed */
	char *committed;     /* the fingerprint at the goal's closing commit */
	CommitState commits;
	KnownHead head;
	QuietPeriod quiet;
	char *unrestorable; /* the fingerprint at which putting violations back failed */

	KeptTree best, last_tree;
	Merge merge;
	Switch switch_due;
	bool person_had_tree; /* there has been a hold, or a new runner, since the last attempt or merge */

	bool runner;  /* one has started and not said that it stopped */
	bool was_run; /* one has ever started, so `run_options` are set */
	RunOptions run_options;
	int64_t call_count;
	LastCall last_call;
	GStrv chain;          /* the labels of the last runner's agents, in order */
	char *reviewer;       /* and of its reviewer, if it has one apart from them */
	GPtrArray *agents;    /* AgentState */
	bool held_for_agents; /* no call has begun since a hold for them */
	GStrv denied_tools;   /* that the last runner's agents were denied */

	char *session;        /* the host session that owns the goal */
	GPtrArray *subagents; /* Subagent */
	int64_t attached_ms;
	char *attach_token;        /* the hash of the one on offer */
	char *host;                /* the program that `raphael session` has started, until it exits */
	char *host_token;          /* the hash of the token in its environment */
	json_t *staffing;          /* the plan of the last such session */
	int64_t nudges, nudged_ms; /* a watcher's, since the last turn or hold; and the time of its last */
} State;

extern const RecordType DOUBT_RECORD, FAILING_TESTS_RECORD, USAGE_RECORD, CHECK_RUN_RECORD, MEASURE_RECORD,
        EVIDENCE_RECORD, PREDICATE_RECORD, REPEAT_RECORD, HOLD_RECORD, ATTEMPT_RECORD, AGENT_RECORD, MESSAGE_RECORD,
        SUBAGENT_RECORD, CHECK_MEMORY_RECORD, CANDIDATE_RECORD, ROUND_RECORD, UNDONE_WORK_RECORD, KEPT_TREE_RECORD,
        MERGE_RECORD, SWITCH_RECORD;

/* With no contract yet: ready for its first event, or for state_load(). */
State *state_new(void);
void state_free(State *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(State, state_free)

/* Takes `contract`, and keeps the state of each task and predicate whose id is still in it. */
void state_set_contract(State *state, Contract *contract);

/* Everything but the contract. Loading replaces it all, under the contract that is set. */
json_t *state_to_json(const State *state);
MUST_CHECK bool state_load(State *state, const json_t *present);

TaskState *state_task(const State *state, const Task *task);
PredicateState *state_predicate(const State *state, const Predicate *predicate);

/* NULL with an EXIT_USAGE error that suggests an id, if there is no such thing. */
const Task *state_find_task(const State *state, const char *id, GError **error);
const Predicate *state_find_predicate(const State *state, const char *id, GError **error);

bool state_task_is_runnable(const State *state, const Task *task);

/* pending, runnable, active, verified, failed or blocked. */
const char *state_task_status_name(const State *state, const Task *task);

/*
 * Whether the contract wants a second opinion, and the present driver can get one. Single steps have no reviewer to
 * ask, and a program that we do not know may not be able to review, unless it reviews each task anyway.
 */
bool state_has_second_opinion(const State *state);

/* Succeeded or cancelled: unlike the other outcomes, no amendment reopens these. */
bool state_is_over_for_good(const State *state);

/* That of the last checkpoint, else the baseline. */
const char *state_last_snapshot(const State *state);

size_t state_count_tasks(const State *state, TaskStatus status);
bool state_all_verified(const State *state);

/* The active tasks (Task, borrowed). */
GPtrArray *state_leased_tasks(const State *state);

/* NULL if it has ended. */
Attempt *state_attempt(const State *state, int64_t id);

/* The attempt in this role that no call is at work on, and that is no session's turn. `task` is an id, or NULL. */
Attempt *state_idle_attempt(const State *state, Role role, const char *task);

/* What the attached session was last asked for; NULL if none has been attached. */
Attempt *state_turn(const State *state);

/* The first attempt that a runner's call is at work on: for `task`, or with NULL for any. NULL if there is none. */
Attempt *state_running_attempt(const State *state, const Task *task);

/* NULL if no call of the agent with this label (which may be NULL) has ended. */
AgentState *state_agent(const State *state, const char *label);

/* An approval gate that bars the task or the predicate, or NULL. */
const char *state_task_closed_gate(const State *state, const Task *task);
const char *state_predicate_closed_gate(const State *state, const Predicate *predicate);

/* The approval gate behind which all the work that is left lies, or NULL. That is a hold. */
const char *state_awaited_gate(const State *state);

bool task_names_predicate(const Task *task, const Predicate *predicate);
