/*
 * The contract: what a goal is, where it may write, how it is checked and what it may spend.
 *
 * A Contract is valid by construction and never changes. Its paths are normal (base/path.h), its
 * lists are never NULL, and a limit of 0 means that there is none. Pure.
 */
#pragma once
#include "base/json.h"

enum {
	CONTRACT_MAX_BYTES = 4 * 1024 * 1024,
	CONTRACT_MAX_TASKS = 10000,
	CONTRACT_MAX_PREDICATES = 1000,
	CONTRACT_MAX_RUNS = 100,
	CONTRACT_MAX_SCORE = 100,
	CONTRACT_MAX_ID_LENGTH = 63,
	MICROS = 1000000, /* costs and measures are kept in millionths */
};

/* The project's settings, from its root. Every goal prohibits them, whatever its scope says. */
#define SETTINGS_FILE "raphael.yaml"

typedef struct {
	char *pattern; /* NULL: no metric */
	bool maximize;
	bool has_target;
	bool is_open_ended; /* no figure is good enough, so the check never passes */
	int64_t target_micros;
} Metric;

typedef struct {
	char *id;
	size_t index; /* in Contract.predicates */
	char *kind;
	GStrv command;
	char *cwd;
	GStrv env; /* "NAME=value" */
	int64_t timeout_ms;
	int64_t runs;
	int64_t required_passes;
	bool count_tests;
	Metric metric;
	GStrv results;        /* globs, from the project's root, of the JUnit XML files that it writes */
	GStrv known_failures; /* globs of the names of tests that may go on failing */
	bool no_new_failures; /* so may each test that fails at the baseline */
	bool hidden;          /* no task names it, and a worker learns only that it failed */
	char *approval_gate;  /* if not NULL, the command does not run until a person opens this gate */
} Predicate;

typedef struct {
	char *description;
	char *approval_gate;
	char *idempotency_key;
} SideEffect;

typedef struct {
	char *id;
	size_t index; /* in Contract.tasks */
	char *deliverable;
	GStrv criteria; /* acceptance criteria, for the worker and the reviewer */
	GStrv scope;
	GStrv resources;
	char *rollback_plan;     /* or NULL */
	char *entry;             /* the digest of the list entry that it was made from, or NULL */
	bool tests_first;        /* it may leave its own new tests failing */
	GPtrArray *dependencies; /* Task, borrowed */
	GPtrArray *predicates;   /* Predicate, borrowed */
	GPtrArray *side_effects; /* SideEffect */
} Task;

typedef struct {
	char *id;
	char *description; /* or NULL */
} ApprovalGate;

typedef struct {
	int64_t max_iterations;
	int64_t max_ms;
	int64_t max_tokens;
	int64_t max_cost_micros;
	int64_t deadline_ms; /* since the epoch */
	int64_t max_recoveries;
	int64_t max_stalls;
	int64_t max_task_stalls;
	int64_t max_repeats;
	int64_t max_workers;
	int64_t iteration_window;
} Limits;

typedef enum {
	REVIEW_NONE,
	REVIEW_IF_SUSPECT,
	REVIEW_FINAL,
	REVIEW_EACH_TASK,
} ReviewGate;

typedef struct {
	bool all_tasks; /* also where the review gate implies it */
	ReviewGate review;
	bool second_opinion; /* a review of the whole at the end, even without a doubt, if one can be had */
	bool clean;          /* the checks also pass in a fresh copy of what git would deliver */
	bool repro;          /* the goal adds a test that fails on the old code */
	bool cleanup;
	int64_t visual;         /* the lowest score that passes; 0: no such gate */
	char *visual_reference; /* the picture to match, or NULL */
} Gates;

typedef struct {
	GStrv allowed;
	GStrv prohibited;
	GStrv frozen;  /* base/pattern.h */
	GStrv guarded; /* base/pattern.h; gentler than frozen: some edits are only doubts */
	GStrv ignore;  /* base/pattern.h; includes each predicate's results */
} Scope;

/* The list that the tasks were taken from. Without one, `format` is NULL. */
typedef struct {
	char *path; /* from the root, or absolute outside the project; NULL for stdin */
	char *format;
	char *digest;        /* of what it said, whatever was ticked */
	char *context;       /* its text outside the tasks, and the start of the files that it points to; or NULL */
	char *cwd;           /* where the checks that it declares run */
	GStrv predicate_ids; /* the checks for every task that did not come from it */
	GStrv verified;      /* the digests of entries that are left out because earlier goals verified them */
	bool mark_done;
	bool default_limit; /* max_iterations was not chosen, and grows with it */
} ListSource;

typedef struct {
	char *goal_id;
	char *objective;
	bool any_suffices; /* success_mode is "any" */
	Scope scope;
	GStrv check_wrapper;
	char *setup;               /* a shell line that prepares the fresh copy of gates.clean, or NULL */
	GPtrArray *predicates;     /* Predicate */
	GPtrArray *tasks;          /* Task, in the order written */
	GPtrArray *approval_gates; /* ApprovalGate */
	Limits limits;
	Gates gates;
	ListSource list;
	json_t *canonical; /* a valid contract: defaults spelled out, "$schema" and "x-*" dropped */
	char *hash;        /* the SHA-256 of json_format(canonical, JSON_COMPACT | JSON_SORT_KEYS) */
	GHashTable *tasks_by_id;
	GHashTable *predicates_by_id;
} Contract;

/*
 * Validates and reads a contract, in time linear in its size. The error (EXIT_USAGE,
 * "invalid-contract") lists every fault, a line each, with its place.
 */
Contract *contract_from_json(const json_t *document, GError **error);

/*
 * Reads a canonical form that was stored, keeping it and its hash as they are. It spares what only
 * new input needs (compiling patterns, the search for cycles): every hook pays for this call.
 */
Contract *contract_from_stored(json_t *canonical, GError **error);

void contract_free(Contract *contract);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Contract, contract_free)

/* What is valid but probably not meant, such as a check that cannot fail. */
GStrv contract_warnings(const Contract *contract);

/* NULL for an unknown id, and for NULL. */
const Task *contract_task(const Contract *contract, const char *id);
const Predicate *contract_predicate(const Contract *contract, const char *id);

/* Lower-case kebab-case, and not too long: safe as a file name. */
bool contract_is_id(const char *text);

/* The script of a command such as ["sh", "-c", SCRIPT], else NULL. Borrowed. */
const char *contract_shell_script(char *const *command);

#define CONTRACT_HIDDEN_COMMAND "(hidden)"

/* A copy of a canonical form in which that word stands for each hidden check's command. */
json_t *contract_without_hidden(const json_t *canonical);

/* Whether some check has an open-ended metric. */
bool contract_is_open_ended(const Contract *contract);
