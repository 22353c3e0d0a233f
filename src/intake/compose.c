/* The contract that a request and its baseline make, and what the person is told of it. */
#include "base/text.h"
#include "intake/frozen.h"
#include "intake/limits.h"
#include "intake/request.h"

enum {
	MAX_DELIVERABLE_BYTES = 300,
	MAX_NAMED = 8,
	DEFAULT_ITERATIONS = 10,
	DEFAULT_WORKERS = 3,
	SESSION_WINDOW = 50,
	SESSION_ITERATIONS = 200,
	LIST_ITERATIONS_A_TASK = 3,
	LIST_TASK_STALLS = 3,
	LIST_STALLS = 9,
};

/* What the baseline showed, or is assumed to. A task's own check is expected to fail, and says nothing here. */
typedef struct {
	bool checks_fail;
	bool tests_fail;
} Start;

static bool has(const Request *request, const char *option)
{
	return json_object_get(request->args, option) != NULL;
}

static Start start_of(const Request *request, const BaselineFacts *baseline)
{
	if (!baseline) {
		bool fail = !has(request, "feature") && !request->list_tasks;
		return (Start){ fail, fail };
	}
	EACH_STRING (id, baseline->failing)
		if (strings_contain(request->goal_checks, id))
			return (Start){ true, !baseline->no_test_fails };
	return (Start){ false, false };
}

static json_t *task_on_goal_checks(const Request *request, const char *id, const char *deliverable)
{
	return json_pack("{ss ss sO so}", "id", id, "deliverable", deliverable, "scope",
	                 json_object_get(request->scope, "allowed"), "predicate_ids",
	                 json_strings(request->goal_checks));
}

static json_t *make_tasks(const Request *request, Start start)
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
		iterations = MAX(iterations, LIST_ITERATIONS_A_TASK * (int64_t)task_count);
		json_set_integer(limits, "max_task_stalls", LIST_TASK_STALLS);
		json_set_integer(limits, "max_stalls", LIST_STALLS);
	}
	json_set_integer(limits, "max_iterations", iterations);
	limits_apply(limits, request->args);
	if (request->kind == REQUEST_SESSION && !has(request, "iteration-window") &&
	    json_get_integer(limits, "max_iterations") > SESSION_WINDOW)
		json_set_integer(limits, "iteration_window", SESSION_WINDOW);
	int64_t workers = has(request, "max-workers") ? json_get_integer(limits, "max_workers") : DEFAULT_WORKERS;
	json_set_integer(limits, "max_workers", MAX(workers, json_get_integer(request->args, "parallel")));
	return limits;
}

static const char *choose_review(const Request *request, Start start)
{
	if (has(request, "no-review"))
		return NULL;
	if (request->list_tasks)
		return "each-task";
	bool wanted = has(request, "review") || has(request, "feature") || request->kind == REQUEST_SESSION;
	return wanted || !start.checks_fail ? "final" : "if-suspect";
}

static json_t *make_gates(const Request *request, Start start)
{
	/* No work is to be done, so there is none to review, clean or score. */
	if (has(request, "if-failing") && !start.checks_fail)
		return json_pack("{ss*}", "review", has(request, "no-review") ? NULL : "if-suspect");
	bool cleanup = has(request, "cleanup") || (request->kind == REQUEST_SESSION && !has(request, "no-cleanup"));
	return json_pack("{sb ss* sb sO* so*}", "all_tasks", request->list_tasks != NULL, "review",
	                 choose_review(request, start), "cleanup", cleanup, "visual",
	                 json_object_get(request->args, "visual"), "visual_reference",
	                 request->reference ? json_text(request->reference) : NULL);
}

Contract *request_contract(const Request *request, const char *goal_id, const BaselineFacts *baseline, GError **error)
{
	if (request->given)
		return contract_from_stored(request->given->canonical, error);
	Start start = start_of(request, baseline);
	if (baseline && !strings_count(baseline->failing) && has(request, "no-review") && !has(request, "if-failing")) {
		error_set(error, EXIT_USAGE, "review-needed",
		          "checks that pass before any work cannot tell done from not done, so completion must rest on "
		          "a review. Leave --no-review out, or give a --check that fails until the work is done.");
		return NULL;
	}
	json_t *tasks = make_tasks(request, start), *scope = json_copy(request->scope);
	json_object_set_new(scope, "frozen", frozen_entries(request, start.tests_fail));
	json_auto_t *document =
	        json_pack("{si ss ss so so sO so so so}", "schema_version", 1, "goal_id", goal_id, "objective",
	                  request->objective, "scope", scope, "check_wrapper", json_strings(request->check_wrapper),
	                  "predicates", request->predicates, "limits", make_limits(request, json_array_size(tasks)),
	                  "gates", make_gates(request, start), "tasks", tasks);
	return contract_from_json(document, error);
}

bool request_departs_from(const Request *request, const Contract *stored)
{
	g_autoptr(Contract) asked = request->given ? NULL : request_contract(request, stored->goal_id, NULL, NULL);
	if (!asked)
		return false;
	g_autoptr(Contract) limited = limits_override(stored->canonical, request->args, NULL);
	const json_t *scope = json_object_get(asked->canonical, "scope"),
	             *kept = json_object_get(stored->canonical, "scope");
	bool departs = !limited || !text_equal(limited->hash, stored->hash);
	static const char *const OPTIONS[][2] = { { "allow", "allowed" },
		                                  { "prohibit", "prohibited" },
		                                  { "ignore", "ignore" } };
	for (size_t i = 0; i < G_N_ELEMENTS(OPTIONS); i++)
		departs |= has(request, OPTIONS[i][0]) &&
		           !json_equal(json_object_get(scope, OPTIONS[i][1]), json_object_get(kept, OPTIONS[i][1]));
	return departs;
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
	bool tests = request->test_patterns && strings_contain(contract->scope.frozen, request->test_patterns[0]);
	if (!scripts && !tests)
		return;
	g_autofree char *named = strings_summary(scripts, MAX_NAMED);
	add_message(messages, g_strdup_printf("Frozen, so that no edit to them can make a check pass: %s%s%s. "
	                                      "--unfreeze PATH lets one change.",
	                                      tests ? "the existing test files" : "", tests && scripts ? " and " : "",
	                                      scripts ? named : ""));
}

static void tell_of_gates(const Request *request, const Contract *contract, GStrv *messages)
{
	if (request->list_tasks && contract_task(contract, REPAIR_TASK_ID))
		strings_add(messages, "The checks fail already, so a first task, " REPAIR_TASK_ID ", makes them pass.");
	if (request->list_tasks && contract->gates.review == REVIEW_NONE)
		strings_add(messages, "warning: with --no-review, a task counts as done whenever its checks pass, even "
		                      "if they do not test it");
	bool asked = has(request, "review") || request->kind == REQUEST_SESSION;
	if (contract->gates.review == REVIEW_FINAL && (has(request, "feature") || !asked))
		strings_add(messages,
		            "The checks cannot tell done from not done, so completion rests on a final review.");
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
