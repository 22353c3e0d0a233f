#include "commands/params.h"

#include "agents/agent.h"
#include "base/path.h"
#include "base/text.h"
#include "tree/tree.h"

/* clang-format off */
#define KNOWN_FAILURE_ROWS \
	{ "known-failure", PARAM_TEXT, PARAM_REPEATED, "GLOB", "Tests, by name, that may go on failing" }, \
	{ "no-new-failures", PARAM_FLAG, 0, NULL, "Every test that fails at the start may go on failing" }
/* clang-format on */

const Param KNOWN_FAILURE_PARAMS[] = { KNOWN_FAILURE_ROWS, { 0 } };

const Param REQUEST_PARAMS[] = {
	{ "objective", PARAM_TEXT, PARAM_POSITIONAL, "OBJECTIVE", "What is to be done, in your own words",
	  .topic = TOPIC_GOAL },
	{ "objective-file", PARAM_PATH, 0, "FILE", "Read the objective from a file (- is stdin)" },
	{ "from", PARAM_PATH, PARAM_COMMON, "FILE",
	  "Take the tasks from a Markdown plan, a JSON, YAML or CSV list, or a folder that has one" },
	{ "from-format", PARAM_TEXT, 0, "FORMAT",
	  "The list's format, such as checklist or phases (default: detected)" },
	{ "mark-done", PARAM_FLAG, 0, NULL, "Tick each task in the list once it is verified" },
	{ "include-done", PARAM_FLAG, 0, NULL, "Take the list's entries that are marked done, too" },
	{ "contract", PARAM_PATH, 0, "FILE",
	  "Read the whole goal from this file (- is stdin); options can override only its limits" },
	{ "project", PARAM_PATH, 0, "DIR", "The project (default: the top of the git work tree, else this folder)" },
	{ "goal", PARAM_TEXT, 0, "ID", "The goal's id (default: made from the objective)" },
	{ "plan", PARAM_FLAG, 0, NULL, "Have the agent split the goal into tasks first" },
	{ "no-settings", PARAM_FLAG, 0, NULL, "Read neither raphael.yaml nor ~/.config/raphael/config.yaml" },
	{ "check", PARAM_TEXT, PARAM_REPEATED | PARAM_COMMON, "CMD",
	  "A command that must pass (default: the project's tests)", .topic = TOPIC_CHECKS },
	{ "hidden-check", PARAM_TEXT, PARAM_REPEATED, "CMD",
	  "A check that runs last; the agent learns only whether it failed" },
	{ "results", PARAM_PATH, PARAM_REPEATED, "GLOB", "JUnit XML files that the last check writes" },
	KNOWN_FAILURE_ROWS,
	{ "runs", PARAM_COUNT, 0, "N", "Each check must pass N times in a row, for flaky ones (default: 1)" },
	{ "no-count-tests", PARAM_FLAG, 0, NULL, "Let a check pass with fewer tests than at the start" },
	{ "metric", PARAM_TEXT, 0, "REGEX",
	  "Measure progress by a number in the last check's output: the first group of the last match" },
	{ "at-least", PARAM_NUMBER, 0, "X", "That number must reach X" },
	{ "at-most", PARAM_NUMBER, 0, "X", "That number must not exceed X" },
	{ "minimize", PARAM_FLAG, 0, NULL,
	  "Lower that number as far as possible, until progress stops or a limit is reached" },
	{ "maximize", PARAM_FLAG, 0, NULL, "The same, to raise it" },
	{ "check-timeout", PARAM_AMOUNT, 0, "SECONDS", "How long one run of a check may take (default: 600)" },
	{ "check-wrapper", PARAM_TEXT, 0, "CMD", "A prefix for every check, such as a bubblewrap line" },
	{ "setup", PARAM_TEXT, 0, "CMD", "A shell line that prepares each new worktree, and the copy of --clean" },
	{ "allow", PARAM_PATH, PARAM_REPEATED | PARAM_COMMON, "PATH",
	  "What the agent may change (default: the whole project)", .topic = TOPIC_SCOPE },
	{ "prohibit", PARAM_PATH, PARAM_REPEATED, "PATH", "What the agent may not change, or add files to" },
	{ "freeze", PARAM_PATH, PARAM_REPEATED, "GLOB", "Existing files that may not change; new ones may be added" },
	{ "unfreeze", PARAM_PATH, PARAM_REPEATED, "GLOB",
	  "Test files, or a check's script, that may change after all" },
	{ "ignore", PARAM_PATH, PARAM_REPEATED, "GLOB",
	  "Untracked files whose changes do not count, such as build output" },
	{ "feature", PARAM_FLAG, 0, NULL, "Passing checks do not show that the work is done, so let a review decide",
	  .topic = TOPIC_GATES },
	{ "if-failing", PARAM_FLAG, 0, NULL, "If the checks pass already, succeed with no agent call" },
	{ "review", PARAM_FLAG, 0, NULL, "Require a final review: without an approval, the goal cannot succeed" },
	{ "review-if-suspect", PARAM_FLAG, 0, NULL,
	  "Skip the final review, unless a change could have weakened a check" },
	{ "no-review", PARAM_FLAG, 0, NULL, "Never review; a check must then fail at the start" },
	{ "clean", PARAM_FLAG, 0, NULL,
	  "The checks must also pass in a fresh copy, without the files that git ignores" },
	{ "repro", PARAM_FLAG, 0, NULL, "Require a new test that fails on the old code and passes on the new" },
	{ "cleanup", PARAM_FLAG, 0, NULL, "Require a pass that removes dead code and noise from the changes" },
	{ "no-cleanup", PARAM_FLAG, 0, NULL, "Leave that pass out of a session" },
	{ "visual", PARAM_COUNT, 0, "SCORE", "Require a person's visual score of at least this, out of 100" },
	{ "reference", PARAM_PATH, 0, "FILE", "The picture that --visual is to match" },
	{ 0 },
};

const Param LIMIT_PARAMS[] = {
	{ "max-iterations", PARAM_COUNT, PARAM_COMMON, "N",
	  "The most attempts (default: 10; for a list, 3 for each task)", .topic = TOPIC_LIMITS },
	{ "max-minutes", PARAM_AMOUNT, PARAM_COMMON, "MINUTES",
	  "The most working time, not counting pauses and waits" },
	{ "max-tokens", PARAM_COUNT, 0, "N", "The most tokens: input, output and cache writes" },
	{ "max-cost", PARAM_AMOUNT, PARAM_COMMON, "AMOUNT",
	  "The most to spend, in the currency that the agent reports" },
	{ "deadline", PARAM_TEXT, 0, "TIME", "When to stop, in ISO 8601; local time unless it has a zone" },
	{ "max-recoveries", PARAM_COUNT, 0, "N", "The most retries after a failure, over all tasks" },
	{ "max-stalls", PARAM_COUNT, 0, "N",
	  "Stop after N attempts in a row without progress (default: 3; for a list, 9)" },
	{ "max-task-stalls", PARAM_COUNT, 0, "N", "The same for one task, which is then blocked (for a list: 3)" },
	{ "max-repeats", PARAM_COUNT, 0, "N", "Block a task once it has failed N times in the same way (default: 2)" },
	{ "max-workers", PARAM_COUNT, 0, "N", "The most tasks that are worked on at once (default: 3)" },
	{ "iteration-window", PARAM_COUNT, 0, "N",
	  "A soft limit of attempts, which grows by 10 while there is progress" },
	{ 0 },
};

const Param START_PARAMS[] = {
	{ "replace", PARAM_FLAG, PARAM_FOR_PEOPLE, NULL, "If another goal is open here, cancel it",
	  .topic = TOPIC_RUNNING },
	{ "fresh", PARAM_FLAG, PARAM_FOR_PEOPLE, NULL,
	  "Start the goal over from the files as they are now, with a new budget" },
	{ 0 },
};

const Param AGENT_PARAMS[] = {
	{ "agent", PARAM_TEXT, PARAM_COMMON, "NAME", "The agent (default: $RAPHAEL_AGENT, else the first on PATH)",
	  AGENT_NAMES, .topic = TOPIC_AGENT },
	{ "agent-acp", PARAM_TEXT, 0, "CMD", "An agent that speaks the Agent Client Protocol, such as 'opencode acp'" },
	{ "agent-cmd", PARAM_TEXT, 0, "CMD",
	  "Any other program as the agent; the prompt is on stdin, or replaces {prompt} or {prompt_file}" },
	{ "model", PARAM_TEXT, PARAM_COMMON, "MODEL", "The agent's model" },
	{ "agent-timeout", PARAM_AMOUNT, 0, "SECONDS", "How long one attempt may take (default: 3600)" },
	{ "idle-timeout", PARAM_AMOUNT, 0, "SECONDS", "How long an agent may be silent (default: 900)" },
	{ "agent-args", PARAM_TEXT, PARAM_AFTER_DASHES, "ARGS", "Further arguments for the agent" },
	{ 0 },
};

/* clang-format off */
static const RecordType LIMIT_OPTIONS = RECORD(LimitOptions,
	OPTION(LimitOptions, max_iterations, "max-iterations"),
	OPTION(LimitOptions, iteration_window, "iteration-window"),
	OPTION(LimitOptions, max_minutes, "max-minutes"),
	OPTION(LimitOptions, max_tokens, "max-tokens"),
	OPTION(LimitOptions, max_cost, "max-cost"),
	OPTION(LimitOptions, deadline, "deadline"),
	OPTION(LimitOptions, max_recoveries, "max-recoveries"),
	OPTION(LimitOptions, max_stalls, "max-stalls"),
	OPTION(LimitOptions, max_task_stalls, "max-task-stalls"),
	OPTION(LimitOptions, max_repeats, "max-repeats"),
	OPTION(LimitOptions, max_workers, "max-workers"));

static const RecordType KNOWN_FAILURE_OPTIONS = RECORD(KnownFailureOptions,
	OPTION(KnownFailureOptions, globs, "known-failure"),
	OPTION(KnownFailureOptions, no_new_failures, "no-new-failures"));

static const RecordType REQUEST_OPTIONS = RECORD(RequestOptions,
	OPTION(RequestOptions, objective, "objective"),
	OPTION(RequestOptions, objective_file, "objective-file"),
	OPTION(RequestOptions, from, "from"),
	OPTION(RequestOptions, from_format, "from-format"),
	OPTION(RequestOptions, mark_done, "mark-done"),
	OPTION(RequestOptions, fresh, "fresh"),
	OPTION(RequestOptions, worktree, "worktree"),
	OPTION(RequestOptions, branch, "branch"),
	OPTION(RequestOptions, include_done, "include-done"),
	OPTION(RequestOptions, contract, "contract"),
	OPTION(RequestOptions, project, "project"),
	OPTION(RequestOptions, goal, "goal"),
	OPTION(RequestOptions, checks, "check"),
	OPTION(RequestOptions, hidden_checks, "hidden-check"),
	OPTION(RequestOptions, results, "results"),
	OPTION(RequestOptions, runs, "runs"),
	OPTION(RequestOptions, no_count_tests, "no-count-tests"),
	OPTION(RequestOptions, metric, "metric"),
	OPTION(RequestOptions, at_least, "at-least"),
	OPTION(RequestOptions, at_most, "at-most"),
	OPTION(RequestOptions, minimize, "minimize"),
	OPTION(RequestOptions, maximize, "maximize"),
	OPTION(RequestOptions, check_timeout, "check-timeout"),
	OPTION(RequestOptions, check_wrapper, "check-wrapper"),
	OPTION(RequestOptions, allow, "allow"),
	OPTION(RequestOptions, prohibit, "prohibit"),
	OPTION(RequestOptions, freeze, "freeze"),
	OPTION(RequestOptions, unfreeze, "unfreeze"),
	OPTION(RequestOptions, ignore, "ignore"),
	OPTION(RequestOptions, feature, "feature"),
	OPTION(RequestOptions, if_failing, "if-failing"),
	OPTION(RequestOptions, review, "review"),
	OPTION(RequestOptions, no_review, "no-review"),
	OPTION(RequestOptions, review_if_suspect, "review-if-suspect"),
	OPTION(RequestOptions, clean, "clean"),
	OPTION(RequestOptions, pr, "pr"),
	OPTION(RequestOptions, setup, "setup"),
	OPTION(RequestOptions, repro, "repro"),
	OPTION(RequestOptions, cleanup, "cleanup"),
	OPTION(RequestOptions, no_cleanup, "no-cleanup"),
	OPTION(RequestOptions, visual, "visual"),
	OPTION(RequestOptions, reference, "reference"),
	OPTION(RequestOptions, best_of, "best-of"),
	OPTION(RequestOptions, optimistic, "optimistic"),
	OPTION(RequestOptions, parallel, "parallel"));

static const RecordType AMEND_OPTIONS = RECORD(AmendOptions,
	OPTION(AmendOptions, contract, "contract"));
/* clang-format on */

/* Those of REQUEST_PARAMS that can go with --contract. The file says the rest for itself. */
static char *const BESIDE_CONTRACT[] = { "contract", "project", "goal", "setup", "plan", "no-settings", NULL };

static const struct {
	const char *one, *other, *why;
} CONFLICTS[] = {
	{ "review", "no-review", "" },
	{ "review", "review-if-suspect", "" },
	{ "review-if-suspect", "no-review", "" },
	{ "cleanup", "no-cleanup", "" },
	{ "at-least", "at-most", ": a metric has one target" },
	{ "minimize", "maximize", "" },
	{ "minimize", "at-least", ": one wants the figure low, and the other high" },
	{ "maximize", "at-most", ": one wants the figure high, and the other low" },
	{ "feature", "no-review", ": passing checks do not show that a feature is done, so it needs a review" },
	{ "feature", "if-failing", ": a feature is wanted even if the checks pass" },
	{ "from", "if-failing", ": a list's tasks are wanted even if the checks pass" },
};

static const struct {
	const char *option, *needed, *example;
} NEEDS[] = {
	{ "at-least", "metric", "'coverage: ([0-9.]+)'" },
	{ "at-most", "metric", "'took ([0-9.]+) ms'" },
	{ "minimize", "metric", "'took ([0-9.]+) ms'" },
	{ "maximize", "metric", "'coverage: ([0-9.]+)'" },
	{ "reference", "visual", "90" },
	{ "include-done", "from", "prd.json" },
	{ "from-format", "from", "plan.md" },
	{ "mark-done", "from", "plan.md" },
};

static bool is_in_contract(const char *name)
{
	for (const Param *param = REQUEST_PARAMS; param->name; param++)
		if (g_str_equal(param->name, name))
			return !strings_contain(BESIDE_CONTRACT, name);
	return false;
}

bool params_conflict(const char *name, const char *other)
{
	for (size_t i = 0; i < G_N_ELEMENTS(CONFLICTS); i++) {
		if (g_str_equal(CONFLICTS[i].one, name) && g_str_equal(CONFLICTS[i].other, other))
			return true;
		if (g_str_equal(CONFLICTS[i].one, other) && g_str_equal(CONFLICTS[i].other, name))
			return true;
	}
	return g_str_equal(other, "contract") && is_in_contract(name);
}

static bool check_beside_contract(const json_t *args, GError **error)
{
	for (const Param *param = REQUEST_PARAMS; param->name; param++)
		if (json_object_get(args, param->name) && is_in_contract(param->name))
			return fail(
			        error, EXIT_USAGE, "conflicting-options",
			        "%s%s cannot go with --contract: only the limits can be overridden. Put it into the "
			        "contract, or leave --contract out.",
			        param->flags & PARAM_POSITIONAL ? "an " : "--", param->name);
	return true;
}

static bool check_combination(const json_t *args, GError **error)
{
	if (json_object_get(args, "contract"))
		return check_beside_contract(args, error);
	for (size_t i = 0; i < G_N_ELEMENTS(CONFLICTS); i++)
		if (json_object_get(args, CONFLICTS[i].one) && json_object_get(args, CONFLICTS[i].other))
			return fail(error, EXIT_USAGE, "conflicting-options",
			            "--%s cannot go with --%s%s. Leave one of them out.", CONFLICTS[i].one,
			            CONFLICTS[i].other, CONFLICTS[i].why);
	for (size_t i = 0; i < G_N_ELEMENTS(NEEDS); i++)
		if (json_object_get(args, NEEDS[i].option) && !json_object_get(args, NEEDS[i].needed))
			return fail(error, EXIT_USAGE, "missing-option", "--%s needs --%s. Add it, as in --%s %s.",
			            NEEDS[i].option, NEEDS[i].needed, NEEDS[i].needed, NEEDS[i].example);
	return true;
}

Origin params_origin(const Invocation *invocation, const char *name)
{
	if (!json_object_get(invocation->args, name))
		return ORIGIN_NONE;
	const json_t *file = json_object_get(invocation->origins, name);
	return file ? (Origin)json_integer_value(file) : ORIGIN_TYPED;
}

void params_fill_from(const Invocation *invocation, Origin origin, const RecordType *type, void *options)
{
	json_auto_t *values = json_object();
	const char *name = NULL;
	json_t *value = NULL;
	json_object_foreach (invocation->args, name, value)
		if (params_origin(invocation, name) == origin)
			json_object_set(values, name, value);
	bool types_agree = options_merge(type, options, values, origin);
	g_assert(types_agree); /* the front end has checked each value against its Param */
}

void params_fill(const Invocation *invocation, const RecordType *type, void *options)
{
	params_fill_from(invocation, ORIGIN_USER_FILE, type, options);
	params_fill_from(invocation, ORIGIN_PROJECT_FILE, type, options);
	params_fill_from(invocation, ORIGIN_TYPED, type, options);
}

char *params_project_root(const Invocation *invocation)
{
	g_autofree char *typed_in = g_get_current_dir();
	g_autofree char *here = path_resolve(typed_in, "/");
	const char *project = json_get_string(invocation->args, "project");
	return project ? path_resolve(project, here) : tree_find_root(here);
}

static void request_options_free(void *data)
{
	RequestOptions *options = data;
	record_clear(&LIMIT_OPTIONS, &options->limits);
	record_clear(&KNOWN_FAILURE_OPTIONS, &options->known_failures);
	record_clear(&REQUEST_OPTIONS, options);
	g_free(options);
}

static Request *read_request(const Invocation *invocation, RequestKind kind, bool omx_list_is_spent, GError **error)
{
	if (!check_combination(invocation->args, error))
		return NULL;
	RequestOptions *options = g_new0(RequestOptions, 1);
	params_fill(invocation, &REQUEST_OPTIONS, options);
	params_fill(invocation, &LIMIT_OPTIONS, &options->limits);
	params_fill(invocation, &KNOWN_FAILURE_OPTIONS, &options->known_failures);
	options->omx_list_is_spent = omx_list_is_spent;
	return request_new(options, request_options_free, kind, error);
}

Request *params_request(const Invocation *invocation, RequestKind kind, GError **error)
{
	return read_request(invocation, kind, false, error);
}

Request *params_session_request(const Invocation *invocation, bool omx_list_is_spent, GError **error)
{
	return read_request(invocation, REQUEST_SESSION, omx_list_is_spent, error);
}

Contract *params_amended_contract(const Invocation *invocation, const Contract *contract, const char *root,
                                  GError **error)
{
	AmendOptions options = { 0 };
	params_fill(invocation, &AMEND_OPTIONS, &options);
	params_fill(invocation, &LIMIT_OPTIONS, &options.limits);
	params_fill(invocation, &KNOWN_FAILURE_OPTIONS, &options.known_failures);
	Contract *amended = intake_amend(contract, root, &options, error);
	record_clear(&LIMIT_OPTIONS, &options.limits);
	record_clear(&KNOWN_FAILURE_OPTIONS, &options.known_failures);
	record_clear(&AMEND_OPTIONS, &options);
	return amended;
}
