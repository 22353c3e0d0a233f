/* The contract that a request and its baseline make, and what the person is told of it. */
#include "base/text.h"
#include "intake/frozen.h"
#include "intake/override.h"
#include "intake/request.h"

enum {
	MAX_DELIVERABLE_BYTES = 300,
	MAX_NAMED = 8,
	DEFAULT_ITERATIONS = 10,
	DEFAULT_WORKERS = 3,
	SESSION_WINDOW = 50,
	SESSION_ITERATIONS = 200,
	LIST_TASK_STALLS = 3,
	LIST_STALLS = 9,
};

/* What the baseline showed, or is assumed to. A task's own check is expected to fail, and says nothing here. */
typedef struct {
	bool checks_fail;
	bool tests_fail;
} StartingPoint;

static StartingPoint starting_point(const Request *request, const BaselineFacts *baseline)
{
	if (!baseline) {
		bool fail = !request->options->feature.value && !request->list_tasks;
		return (StartingPoint){ .checks_fail = fail, .tests_fail = fail };
	}
	EACH_STRING (id, baseline->failing)
		if (strings_contain(request->goal_checks, id))
			return (StartingPoint){ .checks_fail = true, .tests_fail = !baseline->no_test_fails };
	return (StartingPoint){ 0 };
}

static json_t *task_on_goal_checks(const Request *request, const char *id, const char *deliverable)
{
	return json_pack("{ss ss sO so}", "id", id, "deliverable", deliverable, "scope",
	                 json_object_get(request->scope, "allowed"), "predicate_ids",
	                 json_strings(request->goal_checks));
}

static json_t *make_tasks(const Request *request, StartingPoint start)
{
	if (!request->list_tasks) {
		g_autofree char *summary = text_preview(request->objective, MAX_DELIVERABLE_BYTES);
		return json_pack("[o]",
		                 task_on_goal_checks(request, "main", *summary ? summary : "Meet the objective."));
	}
	if (!start.checks_fail)
		return json_incref(request->list_tasks);
	json_t *tasks = json_pack("[o]", task_on_goal_checks(request, REPAIR_TASK_ID,
	                                                     "Make the checks pass. They failed before any task of "
	                                                     "the list was begun."));
	for (size_t i = 0; i < json_array_size(request->list_tasks); i++) {
		json_t *task = json_copy(json_array_get(request->list_tasks, i));
		if (json_array_size(json_object_get(task, "depends_on")) == 0)
			json_object_set_new(task, "depends_on", json_pack("[s]", REPAIR_TASK_ID));
		json_array_append_new(tasks, task);
	}
	return tasks;
}

static json_t *make_limits(const Request *request, size_t task_count)
{
	json_t *limits = json_object();
	int64_t iterations = request->kind == REQUEST_SESSION ? SESSION_ITERATIONS : DEFAULT_ITERATIONS;
	if (request->list_tasks) {
		iterations = MAX(iterations, request_list_iterations(request, task_count));
		json_set_integer(limits, "max_task_stalls", LIST_TASK_STALLS);
		json_set_integer(limits, "max_stalls", LIST_STALLS);
	}
	json_set_integer(limits, "max_iterations", iterations);
	const LimitOptions *given = &request->options->limits;
	override_limits(limits, given);
	if (request->kind == REQUEST_SESSION && !given->iteration_window.origin &&
	    json_get_integer(limits, "max_iterations") > SESSION_WINDOW)
		json_set_integer(limits, "iteration_window", SESSION_WINDOW);
	int64_t workers = given->max_workers.origin ? given->max_workers.value : DEFAULT_WORKERS;
	json_set_integer(limits, "max_workers", MAX(workers, request->options->parallel.value));
	return limits;
}

/* NULL for none. */
static const char *choose_review(const Request *request, StartingPoint start)
{
	const RequestOptions *options = request->options;
	if (options->no_review.value)
		return NULL;
	if (request->list_tasks)
		return "each-task";
	if (options->review.value || options->feature.value || !start.checks_fail)
		return "final";
	if (request->kind == REQUEST_SESSION && !options->review_if_suspect.value)
		return "final";
	return "if-suspect";
}

static json_t *make_gates(const Request *request, StartingPoint start)
{
	const RequestOptions *options = request->options;
	/* No work is to be done, so there is none to review, clean or score. */
	if (options->if_failing.value && !start.checks_fail)
		return json_pack("{ss*}", "review", options->no_review.value ? NULL : "if-suspect");
	bool cleanup = options->cleanup.value || (request->kind == REQUEST_SESSION && !options->no_cleanup.value);
	json_t *gates = json_pack("{sb ss* sb}", "all_tasks", request->list_tasks != NULL, "review",
	                          choose_review(request, start), "cleanup", cleanup);
	/* Validation drops it where there is no review, or a final one anyway. */
	json_object_set_new(gates, "second_opinion", json_boolean(!options->review_if_suspect.value));
	json_object_set_new(gates, "clean", json_boolean(options->clean.value));
	json_object_set_new(gates, "repro", json_boolean(options->repro.value));
	if (options->visual.value)
		json_set_integer(gates, "visual", options->visual.value);
	if (request->reference)
		json_set_text(gates, "visual_reference", request->reference);
	return gates;
}

Contract *request_contract(const Request *request, const char *goal_id, const BaselineFacts *baseline, GError **error)
{
	if (request->given)
		return contract_from_stored(request->given->canonical, error);
	bool all_pass = baseline && strings_count(baseline->failing) == 0;
	if (all_pass && request->options->no_review.value && !request->options->if_failing.value) {
		error_set(error, EXIT_USAGE, "review-needed",
		          "the checks pass before any work, so only a review can show that the work is done. Leave "
		          "--no-review out, or give a --check that fails until the work is done.");
		return NULL;
	}
	StartingPoint start = starting_point(request, baseline);
	json_t *tasks = make_tasks(request, start);
	json_t *scope = json_copy(request->scope);
	json_object_set_new(scope, "frozen", frozen_entries(request));
	if (start.tests_fail)
		json_object_set_new(scope, "guarded", frozen_guarded_entries(request));
	json_auto_t *document =
	        json_pack("{si ss ss so so sO so so so}", "schema_version", 1, "goal_id", goal_id, "objective",
	                  request->objective, "scope", scope, "check_wrapper", json_strings(request->check_wrapper),
	                  "predicates", request->predicates, "limits", make_limits(request, json_array_size(tasks)),
	                  "gates", make_gates(request, start), "tasks", tasks);
	override_setup(document, &request->options->setup);
	if (request->list)
		json_object_set(document, "list", request->list);
	return contract_from_json(document, error);
}

static bool paths_differ(const ListOption *option, char *const *asked, char *const *stored)
{
	return option->origin == ORIGIN_TYPED && !g_strv_equal((const char *const *)asked, (const char *const *)stored);
}

bool request_departs_from(const Request *request, const Contract *stored)
{
	if (request->given)
		return false;
	g_autoptr(Contract) asked = request_contract(request, stored->goal_id, NULL, NULL);
	if (!asked)
		return false;
	const RequestOptions *options = request->options;
	g_autoptr(Contract) limited =
	        override_contract(stored->canonical, &options->limits, &options->known_failures, NULL);
	if (!limited || !text_equal(limited->hash, stored->hash))
		return true;
	return paths_differ(&options->allow, asked->scope.allowed, stored->scope.allowed) ||
	       paths_differ(&options->prohibit, asked->scope.prohibited, stored->scope.prohibited) ||
	       paths_differ(&options->ignore, asked->scope.ignore, stored->scope.ignore);
}

static void add_message(GStrv *messages, char *message)
{
	strings_add(messages, message);
	g_free(message);
}

static void tell_of_frozen(const Request *request, const Contract *contract, GStrv *messages)
{
	g_auto(GStrv) scripts = NULL;
	EACH_STRING (script, request->scripts)
		if (!strings_contain(request->unfreeze, script))
			strings_add(&scripts, script);
	if (*contract->scope.guarded)
		strings_add(messages,
		            "The existing test files are guarded, so that no edit to them can make a check pass. "
		            "--unfreeze PATH lets one change freely.");
	if (!scripts)
		return;
	g_autofree char *named = strings_summary(scripts, MAX_NAMED);
	add_message(messages,
	            g_strdup_printf("Frozen, because a check runs them: %s. --unfreeze PATH lets one change.", named));
}

static void tell_of_gates(const Request *request, const Contract *contract, GStrv *messages)
{
	if (request->list_tasks && contract_task(contract, REPAIR_TASK_ID))
		strings_add(messages, "The checks fail already, so a first task, " REPAIR_TASK_ID ", makes them pass.");
	if (request->list_tasks && contract->gates.review == REVIEW_NONE)
		strings_add(messages, "warning: with --no-review, a task counts as done whenever its checks pass, even "
		                      "if they do not test it");
	if (strings_count(request->options->hidden_checks.value) > 0)
		strings_add(messages,
		            "A hidden check is kept out of what the worker is told. That is no sandbox: an agent "
		            "that searches the disk can find it.");
	bool asked = request->options->review.value || request->kind == REQUEST_SESSION;
	if (contract->gates.review == REVIEW_FINAL && (request->options->feature.value || !asked))
		strings_add(messages,
		            "Passing checks will not show that the work is done, so a final review decides that.");
}

GStrv request_messages(const Request *request, const Contract *contract)
{
	GStrv messages = request->messages ? g_strdupv(request->messages) : g_new0(char *, 1);
	if (!request->given) {
		tell_of_frozen(request, contract, &messages);
		tell_of_gates(request, contract, &messages);
	}
	if (!request->iterations_given)
		add_message(&messages, g_strdup_printf("The limit is the default of %" G_GINT64_FORMAT
		                                       " iterations; --max-iterations N sets another.",
		                                       contract->limits.max_iterations));
	g_auto(GStrv) warnings = contract_warnings(contract);
	EACH_STRING (warning, warnings)
		add_message(&messages, g_strconcat("warning: ", warning, NULL));
	return messages;
}
