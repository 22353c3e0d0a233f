#include "intake/checks.h"

#include "base/text.h"
#include "intake/detect.h"
#include "lists/words.h"

struct CheckSet {
	Request *request;
	IdSet *ids;
	GHashTable *by_command; /* to the predicate, borrowed */
};

/* What a command is for, by the first row that it matches. It names the predicate, and decides nothing. */
static const struct {
	const char *pattern, *id, *kind;
} PURPOSES[] = {
	{ "\\b(?:e2e|playwright|cypress)\\b", "e2e", "e2e" },
	{ "\\b(?:bench|benchmarks?|hyperfine)\\b", "benchmark", "performance" },
	{ "\\b(?:tsc|mypy|pyright|type-?check|check-types)\\b", "typecheck", "typecheck" },
	{ "\\b(?:lint|eslint|ruff|flake8|pylint|clippy|vet|shellcheck|rubocop)\\b", "lint", "lint" },
	{ "(?<!^)(?<![a-z])tests?(?![a-z/])|\\b(?:pytest|unittest|jest|vitest|mocha|tape|ctest|rspec|phpunit|bats)\\b",
	  "test", "test" },
	{ "\\b(?:build|assemble\\w*|compile)\\b", "build", "custom" },
	{ "", "command", "custom" },
};

/* The text of a check, made so that in a script of several lines any line that fails ends it. */
static char *strict_command(const char *text)
{
	g_autofree char *script = g_strstrip(g_strdup(text));
	bool has_lines = g_regex_match_simple("(?<!\\\\)\\n", script, 0, 0);
	return g_strconcat(has_lines ? "set -e\n" : "", script, NULL);
}

CheckSet *check_set_new(Request *request)
{
	request->predicates = json_array();
	CheckSet set = { request, id_set_new(), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) };
	return g_memdup2(&set, sizeof set);
}

void check_set_free(CheckSet *set)
{
	g_hash_table_unref(set->by_command);
	g_hash_table_unref(set->ids);
	g_free(set);
}

static json_t *predicate_new(const RequestOptions *options, char *const *command, const char *cwd)
{
	json_t *predicate = json_pack("{so so sb}", "command", json_strings(command), "cwd", json_text(cwd),
	                              "count_tests", !options->no_count_tests.value);
	if (options->runs.value)
		json_set_integer(predicate, "runs", options->runs.value);
	if (options->check_timeout.origin)
		json_object_set_new(predicate, "timeout_seconds", json_amount(options->check_timeout.value));
	return predicate;
}

/* The predicate that runs this command line. It is added, still without an id, unless it is there. Borrowed. */
static json_t *find_or_add(CheckSet *set, const char *text, const char *cwd, GError **error)
{
	g_auto(GStrv) command = words_split_command(text, error);
	if (!command)
		return NULL;
	g_autofree char *line = text_shell_line(command);
	g_autofree char *key = g_strconcat(cwd, "\n", line, NULL);
	json_t *predicate = g_hash_table_lookup(set->by_command, key);
	if (predicate)
		return predicate;
	if (json_array_size(set->request->predicates) == CONTRACT_MAX_PREDICATES) {
		error_set(error, EXIT_USAGE, "too-large", "there are over %d different checks. Split the goal.",
		          CONTRACT_MAX_PREDICATES);
		return NULL;
	}
	predicate = predicate_new(set->request->options, command, cwd);
	json_array_append_new(set->request->predicates, predicate);
	g_hash_table_insert(set->by_command, g_steal_pointer(&key), predicate);
	return predicate;
}

const char *check_set_add(CheckSet *set, const char *text, const char *cwd, GError **error)
{
	json_t *predicate = find_or_add(set, text, cwd, error);
	if (predicate && !json_object_get(predicate, "id")) {
		size_t row = 0;
		while (!g_regex_match_simple(PURPOSES[row].pattern, text, 0, 0))
			row++;
		json_set_text(predicate, "id", id_set_take(set->ids, PURPOSES[row].id));
		json_set_text(predicate, "kind", PURPOSES[row].kind);
	}
	return json_get_string(predicate, "id");
}

/* In a settings file, as in a CI file, a check of several lines fails if any line does. */
static char *option_command(const ListOption *option, const char *text)
{
	return origin_is_file(option->origin) ? strict_command(text) : g_strdup(text);
}

bool check_set_add_hidden_checks(CheckSet *set, GError **error)
{
	const ListOption *option = &set->request->options->hidden_checks;
	EACH_STRING (text, option->value) {
		g_autofree char *line = option_command(option, text);
		json_t *predicate = find_or_add(set, line, request_folder_for(set->request, option->origin), error);
		if (!predicate)
			return false;
		if (json_get_bool(predicate, "hidden"))
			continue;
		if (json_object_get(predicate, "id"))
			return fail(error, EXIT_USAGE, "conflicting-options",
			            "--hidden-check %s is also a check that the worker sees. Give another command, or "
			            "leave it out.",
			            text);
		json_set_text(predicate, "id", id_set_take(set->ids, "hidden"));
		json_object_set_new(predicate, "hidden", json_true());
	}
	return true;
}

static bool add_goal_check(CheckSet *set, const char *text, const char *cwd, GError **error)
{
	const char *id = check_set_add(set, text, cwd, error);
	if (id && !strings_contain(set->request->goal_checks, id))
		strings_add(&set->request->goal_checks, id);
	return id != NULL;
}

/* The likeliest check for each purpose; any other test command is only named. */
static bool adopt_detected(CheckSet *set, const GPtrArray *found, const char *cwd, GError **error)
{
	Request *request = set->request;
	g_auto(GStrv) purposes = NULL, seen = NULL;
	EACH (const Detected, check, found) {
		bool is_test = g_str_equal(check->purpose, "test");
		if ((!is_test && request->kind != REQUEST_SESSION) || strings_contain(seen, check->command))
			continue;
		strings_add(&seen, check->command);
		g_autofree char *source = g_build_filename(g_str_equal(cwd, ".") ? "" : cwd, check->source, NULL);
		if (!strings_contain(purposes, check->purpose)) {
			strings_add(&purposes, check->purpose);
			request_tell(request, "Detected the %s command from %s: %s", check->purpose, source,
			             check->command);
			if (!add_goal_check(set, check->command, cwd, error))
				return false;
		} else if (is_test) {
			request_tell(request, "Not run, unless --check names it: %s (from %s)", check->command, source);
		}
	}
	return true;
}

/* In the nearest folder that has any, from where the command was typed up to the root. */
static bool add_detected(CheckSet *set, const char *cwd, GError **error)
{
	g_autofree char *folder = g_canonicalize_filename(cwd, set->request->root);
	g_autoptr(GPtrArray) found = detect_checks(folder, set->request->root);
	if (!adopt_detected(set, found, cwd, error))
		return false;
	if (set->request->goal_checks || g_str_equal(cwd, "."))
		return true;
	g_autofree char *parent = g_path_get_dirname(cwd);
	return add_detected(set, parent, error);
}

static void add_metric(Request *request, json_t *predicate)
{
	const RequestOptions *options = request->options;
	bool maximize = options->at_least.origin != ORIGIN_NONE || options->maximize.value;
	bool has_direction = options->minimize.value || options->maximize.value;
	const NumberOption *target = maximize ? &options->at_least : &options->at_most;
	json_t *metric = json_pack("{ss ss}", "pattern", options->metric.value, "direction", maximize ? "max" : "min");
	if (target->origin)
		json_object_set_new(metric, "target", json_amount(target->value));
	else if (has_direction)
		json_object_set_new(metric, "open_ended", json_true());
	json_object_set_new(predicate, "metric", metric);
	if (json_array_size(request->predicates) > 1)
		request_tell(request, "--metric reads the output of one check, `%s`: the last --check.",
		             json_get_string(predicate, "id"));
	if (!target->origin && has_direction)
		request_tell(request, "With no target the goal cannot succeed: it improves the figure until a limit or "
		                      "its stalls end it, and keeps the best.");
	else if (!target->origin)
		request_tell(request, "With neither --at-least nor --at-most, a lower figure counts as progress and "
		                      "the check's exit code alone decides.");
}

/* --metric and --results belong to one check: the last that was given, else the first that was found. */
static void add_outputs(Request *request, json_t *predicate)
{
	if (!predicate)
		return;
	if (request->options->metric.value)
		add_metric(request, predicate);
	if (!request->results)
		return;
	json_object_set_new(predicate, "results", json_strings(request->results));
	if (json_array_size(request->predicates) > 1)
		request_tell(request, "--results names the files of one check, `%s`: the last --check.",
		             json_get_string(predicate, "id"));
}

bool check_set_add_declared_checks(CheckSet *set, char *const *declared, GError **error)
{
	EACH_STRING (text, declared)
		if (!add_goal_check(set, text, request_list_folder(set->request), error))
			return false;
	return true;
}

void check_set_keep(CheckSet *set, const Contract *contract)
{
	EACH (const Predicate, predicate, contract->predicates) {
		json_t *stored = json_array_get(json_object_get(contract->canonical, "predicates"), predicate->index);
		json_array_append(set->request->predicates, stored);
		id_set_take(set->ids, predicate->id);
		g_autofree char *line = text_shell_line(predicate->command);
		if (!predicate->hidden)
			g_hash_table_insert(set->by_command, g_strconcat(predicate->cwd, "\n", line, NULL), stored);
	}
}

bool check_set_add_goal_checks(CheckSet *set, char *const *declared, GError **error)
{
	Request *request = set->request;
	const ListOption *option = &request->options->checks;
	bool given = strings_count(option->value) > 0;
	EACH_STRING (text, option->value) {
		g_autofree char *line = option_command(option, text);
		if (!add_goal_check(set, line, request_folder_for(request, option->origin), error))
			return false;
	}
	if (given)
		add_outputs(request, json_array_get(request->predicates, json_array_size(request->predicates) - 1));
	if (!check_set_add_declared_checks(set, declared, error))
		return false;
	if (!request->goal_checks && !add_detected(set, request->folder, error))
		return false;
	if (!given)
		add_outputs(request, json_array_get(request->predicates, 0));
	return true;
}

bool check_set_require_goal_check(const CheckSet *set, GError **error)
{
	if (set->request->goal_checks)
		return true;
	return fail(error, EXIT_USAGE, "no-check",
	            "a goal needs a check, and no test command was found in %s. Name the command that shows whether "
	            "the work is sound, as in --check \"npm test\".",
	            set->request->root);
}
