/* Reading the goal options. compose.c makes the contract of what was read. */
#include "intake/intake.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "intake/checks.h"
#include "intake/from.h"
#include "intake/frozen.h"
#include "intake/override.h"
#include "intake/paths.h"
#include "lists/input.h"
#include "lists/words.h"
#include "tree/tree.h"

/* The contract's validation would find these too, but would name a key and not the option. */
static bool check_values(const RequestOptions *options, GError **error)
{
	const char *id = options->goal.value;
	const char *deadline = options->limits.deadline.value;
	int64_t deadline_ms = 0;
	if (id && !contract_is_id(id)) {
		g_autofree char *example = words_slug(id, CONTRACT_MAX_ID_LENGTH, "fix-parser");
		return fail(error, EXIT_USAGE, "bad-value",
		            "--goal must be lower-case kebab-case, of at most %d characters. Try --goal %s.",
		            CONTRACT_MAX_ID_LENGTH, example);
	}
	if (deadline && !clock_parse(deadline, &deadline_ms))
		return fail(error, EXIT_USAGE, "bad-value",
		            "--deadline cannot be \"%s\". Give it an ISO 8601 time, such as 2030-01-31T07:00.",
		            deadline);
	if (options->runs.value > CONTRACT_MAX_RUNS)
		return fail(error, EXIT_USAGE, "bad-value", "--runs is too high. Give it a number from 1 to %d.",
		            CONTRACT_MAX_RUNS);
	if (options->visual.value > CONTRACT_MAX_SCORE)
		return fail(error, EXIT_USAGE, "bad-value", "--visual is too high. Give it a number from 1 to %d.",
		            CONTRACT_MAX_SCORE);
	return true;
}

static bool find_project(Request *request, GError **error)
{
	const char *project = request->options->project.value;
	if (project && !g_file_test(project, G_FILE_TEST_IS_DIR))
		return fail(error, EXIT_USAGE, "no-project", "%s is not a folder. Check the path after --project.",
		            project);
	g_autofree char *typed_in = g_get_current_dir();
	g_autofree char *here = path_resolve(typed_in, "/");
	request->root = project ? path_resolve(project, here) : tree_find_root(here);
	request->folder = paths_find_in_project(".", request->root);
	if (!request->folder)
		request->folder = g_strdup(".");
	return true;
}

static Contract *with_clean_gate(const Contract *contract, const char *setup, GError **error)
{
	json_auto_t *document = json_deep_copy(contract->canonical);
	if (!json_object_get(document, "gates"))
		json_object_set_new(document, "gates", json_object());
	json_object_set_new(json_object_get(document, "gates"), "clean", json_true());
	if (setup && !contract->setup)
		json_set_text(document, "setup", setup);
	return contract_from_json(document, error);
}

static bool read_contract(Request *request, GError **error)
{
	json_auto_t *document = input_read_json(request->options->contract.value, error);
	if (!document)
		return false;
	override_setup(document, &request->options->setup);
	request->given =
	        override_contract(document, &request->options->limits, &request->options->known_failures, error);
	if (request->given && request->options->pr.value) {
		g_autoptr(Contract) written = request->given;
		request->given = with_clean_gate(written, request->options->setup.value, error);
	}
	if (!request->given)
		return false;
	const char *id = request->options->goal.value;
	if (id && !g_str_equal(id, request->given->goal_id))
		return fail(error, EXIT_USAGE, "conflicting-options",
		            "--goal is %s, but the contract's goal_id is %s. Change the contract, or leave --goal out.",
		            id, request->given->goal_id);
	const json_t *limits = json_object_get(document, "limits");
	request->iterations_given |= json_object_get(limits, "max_iterations") || json_object_get(limits, "iterations");
	request->key = g_strdup(request->given->hash);
	request->suggested_id = g_strdup(request->given->goal_id);
	return paths_check_inside(request->given, request->root, error);
}

static bool read_objective(Request *request, GError **error)
{
	const char *text = request->options->objective.value;
	const char *path = request->options->objective_file.value;
	if (text && path)
		return fail(error, EXIT_USAGE, "conflicting-options",
		            "there is both an objective and --objective-file. Leave one of them out.");
	if (!text && !path)
		return true;
	request->objective = path ? input_read_text(path, error) : g_strdup(text);
	if (!request->objective)
		return false;
	if (!request->objective[strspn(request->objective, " \t\r\n")])
		return fail(error, EXIT_USAGE, "no-objective", "%s is empty. Say in it what is to be done.",
		            path ? input_name(path) : "the objective");
	request->suggested_id = words_slug(request->objective, SUGGESTED_ID_LENGTH, "goal");
	return true;
}

static bool read_wrapper(Request *request, GError **error)
{
	const char *text = request->options->check_wrapper.value;
	if (!text)
		return true;
	request->check_wrapper = words_split_command(text, error);
	if (!request->check_wrapper)
		return false;
	bool needs_shell = g_str_equal(request->check_wrapper[0], "sh") && strings_count(request->check_wrapper) == 3 &&
	                   !g_str_has_prefix(text, "sh ");
	if (needs_shell) {
		/* The shell expands the wrapper's own words, and passes the check on untouched. */
		g_autofree char *script = g_strconcat(request->check_wrapper[2], " \"$@\"", NULL);
		strings_set(&request->check_wrapper, (char *[]){ "sh", "-c", script, "sh", NULL });
	}
	return true;
}

static bool read_work(Request *request, GError **error)
{
	g_autoptr(CheckSet) checks = check_set_new(request);
	g_autofree char *list = from_find_list(request);
	if (!list && !request->objective)
		return fail(error, EXIT_USAGE, "no-objective",
		            "there is no goal. Give an objective in quotes, --objective-file FILE, --from LIST or "
		            "--contract FILE.");
	if (list) {
		if (!from_read_list(request, list, checks, error))
			return false;
	} else if (!check_set_add_goal_checks(checks, NULL, error) || !check_set_require_goal_check(checks, error)) {
		return false;
	}
	if (!check_set_add_hidden_checks(checks, error))
		return false;
	override_known_failures(request->predicates, &request->options->known_failures);
	from_read_progress(request, list);
	return true;
}

static char *make_key(const Request *request)
{
	json_auto_t *parts = json_pack("[sO?]", request->objective, request->list_tasks);
	for (size_t i = 0; i < json_array_size(request->predicates); i++) {
		const json_t *predicate = json_array_get(request->predicates, i);
		json_array_append_new(parts, json_pack("[OOO?]", json_object_get(predicate, "command"),
		                                       json_object_get(predicate, "cwd"),
		                                       json_object_get(predicate, "metric")));
	}
	g_autofree char *text = json_format(parts, JSON_COMPACT | JSON_SORT_KEYS);
	return hash_bytes(text, strlen(text));
}

static bool read_options(Request *request, GError **error)
{
	if (!read_objective(request, error) || !paths_read_options(request, error) || !read_wrapper(request, error) ||
	    !read_work(request, error) || !frozen_find(request, error))
		return false;
	if (!request->key)
		request->key = make_key(request);
	g_autoptr(Contract) trial = request_contract(request, request->suggested_id, NULL, error);
	return trial && paths_check_inside(trial, request->root, error);
}

Request *request_new(RequestOptions *options, GDestroyNotify free_options, RequestKind kind, GError **error)
{
	g_autoptr(Request) request = g_new0(Request, 1);
	request->options = options;
	request->free_options = free_options;
	request->kind = kind;
	request->iterations_given = options->limits.max_iterations.origin != ORIGIN_NONE;
	if (!check_values(options, error) || !find_project(request, error))
		return NULL;
	bool read = options->contract.value ? read_contract(request, error) : read_options(request, error);
	return read ? g_steal_pointer(&request) : NULL;
}

/* The document may have been edited from a copy that showed no hidden check's command. */
static void restore_hidden_checks(json_t *document, const Contract *contract)
{
	json_t *predicates = json_object_get(document, "predicates");
	const json_t *stored = json_object_get(contract->canonical, "predicates");
	for (size_t i = 0; i < json_array_size(predicates); i++) {
		const json_t *given = json_array_get(predicates, i);
		const Predicate *old = contract_predicate(contract, json_get_string(given, "id"));
		const char *program = json_string_value(json_array_get(json_object_get(given, "command"), 0));
		if (old && text_equal(program, CONTRACT_HIDDEN_COMMAND))
			json_array_set_new(predicates, i, json_deep_copy(json_array_get(stored, old->index)));
	}
}

Contract *intake_amend(const Contract *contract, const char *root, const AmendOptions *options, GError **error)
{
	const char *path = options->contract.value;
	json_auto_t *document = path ? input_read_json(path, error) : json_deep_copy(contract->canonical);
	if (!document)
		return NULL;
	restore_hidden_checks(document, contract);
	if (options->limits.max_iterations.origin)
		json_object_del(json_object_get(document, "list"), "default_limit");
	g_autoptr(Contract) amended = override_contract(document, &options->limits, &options->known_failures, error);
	if (!amended || (path && !paths_check_inside(amended, root, error)))
		return NULL;
	return g_steal_pointer(&amended);
}
