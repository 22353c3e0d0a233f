/* Many goals under one total: batch. */
#include "base/signals.h"
#include "base/text.h"
#include "batch/batch_view.h"
#include "batch/on_kubernetes.h"
#include "batch/on_this_machine.h"
#include "commands/open.h"
#include "commands/params.h"
#include "forge/issue.h"
#include "lists/input.h"
#include "tree/worktree.h"
#include "view/terminal.h"
#include "view/wording.h"

#include <inttypes.h>

typedef struct {
	ListOption contracts, labels;
	CountOption jobs, total_tokens;
	NumberOption total_cost;
	FlagOption new_total, dry_run, pr;
	TextOption on;
	ClusterOptions cluster;
} BatchOptions;

/* clang-format off */
static const RecordType BATCH_OPTIONS = RECORD(BatchOptions,
	OPTION(BatchOptions, contracts, "contracts"),
	OPTION(BatchOptions, labels, "label"),
	OPTION(BatchOptions, jobs, "jobs"),
	OPTION(BatchOptions, total_tokens, "total-tokens"),
	OPTION(BatchOptions, total_cost, "total-cost"),
	OPTION(BatchOptions, new_total, "new-total"),
	OPTION(BatchOptions, dry_run, "dry-run"),
	OPTION(BatchOptions, pr, "pr"),
	OPTION(BatchOptions, on, "on"),
	OPTION(BatchOptions, cluster.image, "image"),
	OPTION(BatchOptions, cluster.namespace, "namespace"),
	OPTION(BatchOptions, cluster.secret, "secret"),
	OPTION(BatchOptions, cluster.volume_size, "volume-size"));
/* clang-format on */

static void batch_options_clear(BatchOptions *options)
{
	record_clear(&BATCH_OPTIONS, options);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(BatchOptions, batch_options_clear)

static const Param BATCH_PARAMS[] = {
	{ "contracts", PARAM_PATH, PARAM_POSITIONAL | PARAM_REPEATED, "CONTRACT", "A contract file for each goal",
	  .topic = TOPIC_GOAL },
	{ "label", PARAM_TEXT, PARAM_REPEATED | PARAM_COMMON, "LABEL",
	  "A goal for each open issue that has this label" },
	{ "total-cost", PARAM_AMOUNT, PARAM_COMMON, "AMOUNT", "Cost of all the goals together, across restarts",
	  .topic = TOPIC_LIMITS },
	{ "total-tokens", PARAM_COUNT, 0, "N", "Tokens of all the goals together, across restarts" },
	{ "new-total", PARAM_FLAG, PARAM_FOR_PEOPLE, NULL,
	  "Count the totals anew, without the goals that are finished" },
	{ "jobs", PARAM_COUNT, PARAM_COMMON, "N", "Goals that run at once (default: 1; on Kubernetes, all)",
	  .topic = TOPIC_RUNNING },
	{ "on", PARAM_TEXT, 0, "PLACE", "Where the goals run (default: here)",
	  (const char *const[]){ "here", "kubernetes", NULL } },
	{ "image", PARAM_TEXT, 0, "IMAGE",
	  "For Kubernetes: an image with raphael, git, the agent and the project's tools" },
	{ "namespace", PARAM_TEXT, 0, "NAME", "For Kubernetes: the namespace (default: that of kubectl's context)" },
	{ "secret", PARAM_TEXT, 0, "NAME", "For Kubernetes: the pods' variables (default: agent-credentials)" },
	{ "volume-size", PARAM_TEXT, 0, "SIZE", "For Kubernetes: the size of each goal's volume (default: 10Gi)" },
	{ "dry-run", PARAM_FLAG, 0, NULL, "For Kubernetes: print the manifests, and start nothing" },
	{ 0 },
};

/* The options of `run` that mean one goal, or that a batch always gives. */
static const char *const NOT_FOR_A_BATCH[] = {
	"objective", "objective-file", "from",   "from-format", "mark-done",  "include-done",
	"contract",  "goal",           "commit", "issue",       "total-file", NULL,
};

static bool is_on_kubernetes(const BatchOptions *options)
{
	return text_equal(options->on.value, "kubernetes");
}

static bool check_combination(const BatchOptions *options, GError **error)
{
	if (!options->contracts.value == !options->labels.value)
		return fail(error, EXIT_USAGE, "missing-option",
		            "a batch takes either contract files or --label, as in `raphael batch goals/*.json`.");
	if (is_on_kubernetes(options) && !options->cluster.image.value)
		return fail(
		        error, EXIT_USAGE, "missing-option",
		        "--on kubernetes needs --image IMAGE, with raphael, git, the agent and the project's tools.");
	if (!is_on_kubernetes(options) && (options->dry_run.value || options->cluster.image.origin == ORIGIN_TYPED))
		return fail(error, EXIT_USAGE, "missing-option",
		            "--%s needs --on kubernetes. Add that, or leave it out.",
		            options->dry_run.value ? "dry-run" : "image");
	return true;
}

/* The options for each goal's `run` */

static void add_word(GStrv *words, const Param *param, const json_t *value)
{
	g_autofree char *number = json_is_number(value) ? json_format(value, JSON_ENCODE_ANY) : NULL;
	const char *text = number ? number : json_string_value(value);
	g_autofree char *word = g_strconcat("--", param->name, text ? "=" : NULL, text, NULL);
	strings_add(words, word);
}

static void add_words(GStrv *words, const Param *param, const json_t *value)
{
	if (!json_is_array(value))
		add_word(words, param, value);
	EACH_JSON (item, value)
		add_word(words, param, item);
}

/* Only what was typed: each `run` reads the settings files for itself. */
static GStrv typed_run_words(const Invocation *invocation, bool for_cluster)
{
	const Param *const groups[] = { REQUEST_PARAMS, LIMIT_PARAMS, AGENT_PARAMS, RUNNER_PARAMS, FORGE_PARAMS };
	const json_t *args = invocation->args;
	GStrv words = NULL;
	bool has_sequence = false;
	for (size_t i = 0; i < G_N_ELEMENTS(groups); i++)
		for (const Param *param = groups[i]; param->name; param++) {
			bool is_local = for_cluster && g_str_equal(param->name, "project");
			if (params_origin(invocation, param->name) != ORIGIN_TYPED || is_local)
				continue;
			has_sequence |= param->sequence != NULL;
			if (!param->sequence && !(param->flags & PARAM_AFTER_DASHES))
				add_words(&words, param, json_object_get(args, param->name));
		}
	EACH_JSON (fallback, has_sequence ? json_object_get(args, "fallbacks") : NULL) {
		g_autofree char *word = g_strconcat("--", json_string_value(fallback), NULL);
		strings_add(&words, word);
	}
	/* A pod may need a token to clone. */
	if (for_cluster && !strings_contain(words, "--hide-forge-tokens"))
		strings_add(&words, "--hide-forge-tokens");
	if (params_origin(invocation, "agent-args") == ORIGIN_TYPED) {
		strings_add(&words, "--");
		EACH_JSON (argument, json_object_get(args, "agent-args"))
			strings_add(&words, json_string_value(argument));
	}
	return words;
}

/* The goals */

/* Reads the options as `run` would with `name` set to `value`, so that a fault is found before any goal starts. */
static bool try_request(const Invocation *invocation, const char *name, const char *value, GError **error)
{
	json_auto_t *args = json_copy(invocation->args);
	const char *setting = NULL;
	json_t *origin = NULL;
	json_object_foreach (invocation->origins, setting, origin)
		if (params_conflict(setting, name) || g_str_equal(setting, "plan"))
			json_object_del(args, setting);
	json_object_set_new(args, name, json_string_nocheck(value));
	Invocation trial = *invocation;
	trial.args = args;
	g_autoptr(Request) request = params_request(&trial, REQUEST_RUN, error);
	return request != NULL;
}

/* As it is written, so that a limit given beside it does not make a finished goal a new one. */
static Contract *read_contract(const Invocation *invocation, const char *path, GError **error)
{
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		error_set(error, EXIT_USAGE, "no-contract",
		          "%s is no file. A batch takes contract files, which `raphael design` makes of a sentence.",
		          path);
		return NULL;
	}
	json_auto_t *document = input_read_json(path, error);
	if (!document)
		return NULL;
	g_autoptr(Contract) contract = contract_from_json(document, error);
	if (contract && try_request(invocation, "contract", path, error))
		return g_steal_pointer(&contract);
	g_prefix_error(error, "%s: ", path);
	return NULL;
}

static BatchGoal *add_goal(Batch *batch, const BatchOptions *options, const char *id, const char *source)
{
	g_autofree char *request = g_strconcat(source, options->pr.value ? " --pr" : NULL, NULL);
	BatchGoal *goal = batch_goal_new(id, request);
	g_ptr_array_add(batch->goals, goal);
	return goal;
}

static bool add_contracts(Batch *batch, const Invocation *invocation, const BatchOptions *options, GError **error)
{
	g_autoptr(GHashTable) paths = g_hash_table_new(g_str_hash, g_str_equal);
	EACH_STRING (path, options->contracts.value) {
		g_autoptr(Contract) contract = read_contract(invocation, path, error);
		if (!contract)
			return false;
		const char *other = g_hash_table_lookup(paths, contract->goal_id);
		if (other)
			return fail(error, EXIT_USAGE, "duplicate-goal",
			            "%s and %s both have the goal_id %s. Give each goal its own.", other, path,
			            contract->goal_id);
		BatchGoal *goal = add_goal(batch, options, contract->goal_id, contract->hash);
		goal->contract = g_strdup(path);
		g_hash_table_insert(paths, goal->id, goal->contract);
	}
	return true;
}

static void put_tokens_back(const Forge *forge)
{
	for (char *const *pair = forge->tokens; pair && *pair; pair += 2)
		g_setenv(pair[0], pair[1], true);
}

/* Also for --pr alone, so that a missing login is found before any goal starts. Each `run` needs the tokens. */
static bool add_issues(Batch *batch, const BatchOptions *options, GError **error)
{
	g_autoptr(Forge) forge = forge_open(batch->root, &batch->observer, error);
	if (!forge || (options->pr.value && !forge_require_push(forge, error)))
		return false;
	put_tokens_back(forge);
	if (!options->labels.value)
		return true;
	g_autoptr(GArray) numbers = issues_with_labels(forge, options->labels.value, error);
	for (guint i = 0; numbers && i < numbers->len; i++) {
		int64_t number = g_array_index(numbers, int64_t, i);
		g_autofree char *id = issue_goal_id(number);
		add_goal(batch, options, id, forge->url)->issue = number;
	}
	return numbers != NULL;
}

static bool add_goals(Batch *batch, const Invocation *invocation, const BatchOptions *options, GError **error)
{
	if (!worktree_check_possible(batch->root, error) || !add_contracts(batch, invocation, options, error))
		return false;
	if (options->labels.value && !try_request(invocation, "objective", "An issue", error))
		return false;
	bool needs_forge = options->labels.value || (options->pr.value && !is_on_kubernetes(options));
	return !needs_forge || add_issues(batch, options, error);
}

/* What makes a command "the same again": its labels, or else its goals in any order. */
static char *identity_of(const Batch *batch, const BatchOptions *options)
{
	GPtrArray *parts = g_ptr_array_new();
	EACH_STRING (label, options->labels.value)
		g_ptr_array_add(parts, g_strconcat("label ", label, NULL));
	if (!options->labels.value)
		EACH (const BatchGoal, goal, batch->goals)
			g_ptr_array_add(parts, g_strdup(goal->id));
	g_auto(GStrv) sorted = strings_take_sorted(parts);
	return g_strjoinv("\n", sorted);
}

/* Running */

static void warn_of_unfed_total(const Batch *batch, const RunnerSetup *setup, const Agent *agent, Spend limit)
{
	const char *name = agent_name(agent);
	bool is_priced = setup->options.price.value && agent_reports_tokens(agent);
	if (agent_is_command(agent) && (limit.tokens || limit.cost_micros))
		observer_say(&batch->observer,
		             "warning: the total holds only if %s writes its usage to $RAPHAEL_USAGE_FILE", name);
	else if (limit.tokens && !agent_reports_tokens(agent))
		observer_say(&batch->observer, "warning: %s reports no tokens, so --total-tokens cannot hold", name);
	else if (limit.cost_micros && !agent_reports_cost(agent) && !is_priced)
		observer_say(&batch->observer,
		             "warning: %s reports no cost, so --total-cost cannot hold; --price IN,OUT gives one",
		             name);
}

static bool check_agents(const Batch *batch, const Invocation *invocation, Spend limit, GError **error)
{
	json_object_set_new(invocation->args, "commit", json_true());
	g_autoptr(RunnerSetup) setup = command_runner_setup(invocation, NULL, batch->root, error);
	if (!setup)
		return false;
	warn_of_unfed_total(batch, setup, setup->worker, limit);
	EACH (const Agent, fallback, setup->fallbacks)
		warn_of_unfed_total(batch, setup, fallback, limit);
	if (setup->reviewer)
		warn_of_unfed_total(batch, setup, setup->reviewer, limit);
	return true;
}

/* The live table is drawn below the cursor, which is left at its first line. */
static void draw_table(Invocation *invocation, const Batch *batch)
{
	g_autoptr(GString) frame = g_string_new("\r\x1b[J");
	Printer printer = { frame, invocation->colour, MAX(invocation->columns - 1, 0), .cuts_lines = true };
	if (batch)
		batch_view_table(batch, &printer);
	int lines = 0;
	for (const char *at = frame->str; *at; at++)
		lines += *at == '\n';
	if (lines)
		g_string_append_printf(frame, "\x1b[%dA", lines);
	invocation->write(invocation, frame->str, frame->len);
}

static void show_table(const Batch *batch, void *invocation)
{
	draw_table(invocation, batch);
}

static void announce_batch(const Batch *batch, const BatchOptions *options)
{
	g_autofree char *goals = wording_plural(batch->goals->len, "goal");
	size_t finished = schedule_count(batch->goals, BATCH_SUCCEEDED) + schedule_count(batch->goals, BATCH_CANCELLED);
	g_autoptr(GString) line = g_string_new(NULL);
	g_string_printf(line, "A batch of %s, %" PRId64 " at a time%s", goals,
	                MIN(batch->rules.jobs, batch->goals->len), is_on_kubernetes(options) ? ", on Kubernetes" : "");
	if (finished)
		g_string_append_printf(line, "; %zu finished earlier", finished);
	observer_say(&batch->observer, "%s.", line->str);
}

static json_t *drive_batch(Invocation *invocation, Batch *batch, const BatchOptions *options, Spend limit,
                           GError **error)
{
	if (!is_on_kubernetes(options) && !check_agents(batch, invocation, limit, error))
		return NULL;
	g_autofree char *identity = identity_of(batch, options);
	if (!batch_open(batch, identity, limit, options->new_total.value, error))
		return NULL;
	Executor *executor = is_on_kubernetes(options) ? executor_on_kubernetes(batch, &options->cluster, error)
	                                               : executor_on_this_machine(batch);
	if (!executor)
		return NULL;
	signals_catch();
	if (batch->goals->len)
		announce_batch(batch, options);
	else
		observer_say(&batch->observer, "No open issue has that label.");
	if (!invocation->json && terminal_is_drawable())
		batch->show = show_table;
	bool driven = batch_drive(batch, executor, error);
	if (batch->show)
		draw_table(invocation, NULL);
	if (!driven)
		return NULL;
	invocation->exit_status = (int)schedule_exit_status(batch->goals, &batch->total);
	if (signals_caught() && invocation->exit_status != EXIT_DONE)
		invocation->exit_status = EXIT_SIGNALLED + signals_caught();
	return batch_view_json(batch);
}

static json_t *print_manifests(Batch *batch, const BatchOptions *options, Spend limit, GError **error)
{
	batch_recall(batch);
	batch->total.limit = limit;
	EACH (const BatchGoal, goal, batch->goals)
		batch->total.spent = spend_add(batch->total.spent, goal->result.spend);
	return kubernetes_dry_run(batch, &options->cluster, error);
}

static json_t *batch_run(Invocation *invocation, GError **error)
{
	g_auto(BatchOptions) options = { 0 };
	params_fill(invocation, &BATCH_OPTIONS, &options);
	if (!check_combination(&options, error))
		return NULL;
	g_autofree char *root = params_project_root(invocation);
	Observer observer = command_observer(invocation);
	g_autoptr(Batch) batch = batch_new(root, &observer);
	if (!add_goals(batch, invocation, &options, error))
		return NULL;
	bool on_cluster = is_on_kubernetes(&options);
	int64_t default_jobs = on_cluster ? MAX(batch->goals->len, 1) : 1;
	batch->rules = (ScheduleRules){ options.jobs.origin ? options.jobs.value : default_jobs, on_cluster };
	batch->run_words = typed_run_words(invocation, on_cluster);
	Spend limit = { options.total_tokens.value };
	if (options.total_cost.origin)
		limit.cost_micros = MAX((int64_t)(options.total_cost.value * MICROS + 0.5), 1);
	if (options.dry_run.value)
		return print_manifests(batch, &options, limit, error);
	return drive_batch(invocation, batch, &options, limit, error);
}

static void batch_render(const Invocation *invocation, const json_t *answer, GString *out)
{
	if (!json_object_get(answer, "goals")) {
		g_autofree char *manifests = json_format(answer, JSON_INDENT(2));
		g_string_append(out, manifests);
		return;
	}
	g_string_append_c(out, '\n');
	batch_view_report(answer, &(Printer){ out, invocation->colour, invocation->columns });
}

const Command BATCH_COMMANDS[] = {
	{
	        .name = "batch",
	        .section = SECTION_RUN,
	        .flags = COMMAND_FOR_PEOPLE,
	        .summary = "Run many goals under one total, each on a branch of its own",
	        .description = "The other options are those of `run`, and hold for each goal. The same command again "
	                       "resumes, and repeats nothing that is finished. Exit 0 if all succeeded, 10 if the "
	                       "total ran out first, else 1.",
	        .params = { BATCH_PARAMS, FORGE_PARAMS, REQUEST_PARAMS, LIMIT_PARAMS, AGENT_PARAMS, RUNNER_PARAMS },
	        .run = batch_run,
	        .render = batch_render,
	        .omitted = NOT_FOR_A_BATCH,
	},
	{ 0 },
};
