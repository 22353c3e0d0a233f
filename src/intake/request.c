/* Reading the goal options. compose.c makes the contract of what was read. */
#include "intake/request.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "intake/checks.h"
#include "intake/from.h"
#include "intake/frozen.h"
#include "intake/limits.h"
#include "intake/paths.h"
#include "lists/input.h"
#include "lists/words.h"
#include "tree/tree.h"

/* What a contract file says for itself. */
static const char *const CONTRACT_OPTIONS[] = {
	"objective",      "objective-file",
	"from",           "include-done",
	"check",          "runs",
	"no-count-tests", "metric",
	"at-least",       "at-most",
	"check-timeout",  "check-wrapper",
	"allow",          "prohibit",
	"freeze",         "unfreeze",
	"ignore",         "review",
	"no-review",      "cleanup",
	"no-cleanup",     "visual",
	"reference",      "feature",
	"if-failing",     NULL,
};

static const struct {
	const char *one, *other, *why;
} CONFLICTS[] = {
	{ "review", "no-review", "" },
	{ "cleanup", "no-cleanup", "" },
	{ "at-least", "at-most", ": a metric has one target" },
	{ "feature", "no-review", ": checks cannot tell when a feature is done, so its completion rests on a review" },
	{ "feature", "if-failing", ": a feature is wanted even if the checks pass" },
	{ "from", "if-failing", ": a list's tasks are wanted even if the checks pass" },
};

static const struct {
	const char *option, *needed, *example;
} NEEDS[] = {
	{ "at-least", "metric", "'coverage: ([0-9.]+)'" },
	{ "at-most", "metric", "'took ([0-9.]+) ms'" },
	{ "reference", "visual", "90" },
	{ "include-done", "from", "prd.json" },
};

void request_tell(Request *request, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	strings_add(&request->messages, message);
}

static bool check_combination(const json_t *args, GError **error)
{
	EACH_STRING (option, json_object_get(args, "contract") ? CONTRACT_OPTIONS : NULL)
		if (json_object_get(args, option))
			return fail(
			        error, EXIT_USAGE, "conflicting-options",
			        "%s%s cannot go with --contract: only the limits can be overridden. Put it into the "
			        "contract, or leave --contract out.",
			        g_str_equal(option, "objective") ? "an " : "--", option);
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

/* The contract's validation would find these too, but would name a key and not the option. */
static bool check_values(const json_t *args, GError **error)
{
	const char *id = json_get_string(args, "goal"), *deadline = json_get_string(args, "deadline");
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
	EACH_STRING (option, ((const char *[]){ "runs", "visual", NULL }))
		if (json_get_integer(args, option) > CONTRACT_MAX_RUNS)
			return fail(error, EXIT_USAGE, "bad-value", "--%s is too high. Give it a number from 1 to %d.",
			            option, CONTRACT_MAX_RUNS);
	return true;
}

static bool find_project(Request *request, GError **error)
{
	const char *project = json_get_string(request->args, "project");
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

static bool read_contract(Request *request, GError **error)
{
	json_auto_t *document = input_read_json(json_get_string(request->args, "contract"), error);
	request->given = document ? limits_override(document, request->args, error) : NULL;
	if (!request->given)
		return false;
	const char *id = json_get_string(request->args, "goal");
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
	const char *text = json_get_string(request->args, "objective");
	const char *path = json_get_string(request->args, "objective-file");
	if (text && path)
		return fail(error, EXIT_USAGE, "conflicting-options",
		            "there is both an objective and --objective-file. Leave one of them out.");
	request->objective = path ? input_read_text(path, error) : g_strdup(text);
	if (path && !request->objective)
		return false;
	if (request->objective && !request->objective[strspn(request->objective, " \t\r\n")])
		return fail(error, EXIT_USAGE, "no-objective", "%s is empty. Say in it what is to be done.",
		            path ? input_name(path) : "the objective");
	if (request->objective)
		request->suggested_id = words_slug(request->objective, SUGGESTED_ID_LENGTH, "goal");
	return true;
}

static bool read_wrapper(Request *request, GError **error)
{
	const char *text = json_get_string(request->args, "check-wrapper");
	if (!text)
		return true;
	request->check_wrapper = words_split_command(text, error);
	if (request->check_wrapper && g_str_equal(request->check_wrapper[0], "sh") &&
	    strings_count(request->check_wrapper) == 3 && !g_str_has_prefix(text, "sh ")) {
		/* The shell expands the wrapper's own words, and passes the check on untouched. */
		g_autofree char *script = g_strconcat(request->check_wrapper[2], " \"$@\"", NULL);
		strings_set(&request->check_wrapper, (char *[]){ "sh", "-c", script, "sh", NULL });
	}
	return request->check_wrapper != NULL;
}

static bool read_work(Request *request, GError **error)
{
	g_autoptr(CheckSet) checks = check_set_new(request);
	g_autofree char *list = from_find_list(request);
	if (!list && !request->objective)
		return fail(error, EXIT_USAGE, "no-objective",
		            "there is no goal. Give an objective in quotes, --objective-file FILE, --from LIST or "
		            "--contract FILE.");
	bool read =
	        list ? from_read_list(request, list, checks, error)
	             : check_set_add_goal_checks(checks, NULL, error) && check_set_require_goal_check(checks, error);
	from_read_progress(request, list);
	return read;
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
	request->key = make_key(request);
	g_autoptr(Contract) trial = request_contract(request, request->suggested_id, NULL, error);
	return trial && paths_check_inside(trial, request->root, error);
}

Request *request_new(const json_t *args, RequestKind kind, GError **error)
{
	g_autoptr(Request) request = g_new0(Request, 1);
	request->args = json_copy((json_t *)args);
	request->kind = kind;
	request->iterations_given = json_object_get(args, "max-iterations") != NULL;
	if (!check_combination(args, error) || !check_values(args, error) || !find_project(request, error))
		return NULL;
	bool read = json_object_get(args, "contract") ? read_contract(request, error) : read_options(request, error);
	return read ? g_steal_pointer(&request) : NULL;
}

void request_free(Request *request)
{
	if (!request)
		return;
	json_decref(request->args);
	g_free(request->root);
	g_free(request->folder);
	g_free(request->key);
	g_free(request->suggested_id);
	g_strfreev(request->messages);
	g_strfreev(request->ledger);
	contract_free(request->given);
	g_free(request->objective);
	json_decref(request->predicates);
	g_strfreev(request->goal_checks);
	json_decref(request->scope);
	g_strfreev(request->freeze);
	g_strfreev(request->unfreeze);
	g_strfreev(request->scripts);
	g_strfreev(request->test_patterns);
	g_strfreev(request->check_wrapper);
	g_free(request->reference);
	g_free(request->list_path);
	json_decref(request->list_tasks);
	g_free(request);
}

const char *request_root(const Request *request)
{
	return request->root;
}

const char *request_key(const Request *request)
{
	return request->key;
}

bool request_is_contract(const Request *request)
{
	return request->given != NULL;
}

const char *request_list_path(const Request *request)
{
	return request->list_path;
}

const char *request_chosen_id(const Request *request)
{
	return request->given ? request->given->goal_id : json_get_string(request->args, "goal");
}

const char *request_suggested_id(const Request *request)
{
	return request->suggested_id;
}

GStrv request_ledger(const Request *request)
{
	return request->ledger ? g_strdupv(request->ledger) : g_new0(char *, 1);
}
