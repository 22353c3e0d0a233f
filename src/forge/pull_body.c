#include "forge/pull_body.h"

#include "base/assets.h"
#include "base/text.h"
#include "goal/status.h"
#include "goal/tree_doubts.h"
#include "view/markup.h"
#include "view/wording.h"

#include <inttypes.h>

#define FOLDERS_OF_A_PATH "(?<![\\w.:/~-])/(?:[^\\s/'\"]+/)+"

/* So that the whole stays below GitHub's 65,536 characters. */
enum {
	LISTED_ITEMS = 30,
	ITEM_MAX_BYTES = 200,
};

typedef struct {
	Goal *goal;
	const char *checkout;
} BodySource;

/* Masked, on one line, and with the folders that we know of taken out. */
static char *public_text(const BodySource *source, const char *text)
{
	g_autofree char *masked = goal_mask(source->goal, text ? text : "");
	g_autoptr(GString) plain = g_string_new(masked);
	const char *const folders[][2] = {
		{ source->goal->root, "." },
		{ source->checkout, "." },
		{ g_get_home_dir(), "~" },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
		g_autofree char *from = g_strconcat(folders[i][0], "/", NULL),
		                *to = g_strconcat(folders[i][1], "/", NULL);
		if (strlen(folders[i][0]) > 1)
			g_string_replace(plain, from, to, 0);
	}
	return text_preview(plain->str, ITEM_MAX_BYTES);
}

/* For a command or a sentence. A test's name may look like a path and be none, as "GET /users/1" is not. */
static char *without_local_folders(const BodySource *source, const char *text)
{
	g_autofree char *public = public_text(source, text);
	g_autoptr(GRegex) folders = g_regex_new(FOLDERS_OF_A_PATH, 0, 0, NULL);
	return g_regex_replace_literal(folders, public, -1, 0, "", 0, NULL);
}

static GString *add_item(GPtrArray *items)
{
	GString *item = g_string_new("- ");
	g_ptr_array_add(items, item);
	return item;
}

static void free_item(void *item)
{
	g_string_free(item, true);
}

/* Takes `items`. */
static void set_list(json_t *values, const char *name, GPtrArray *items)
{
	g_autoptr(GString) text = g_string_new(NULL);
	for (guint i = 0; i < MIN(items->len, LISTED_ITEMS); i++)
		g_string_append_printf(text, "%s%s", i ? "\n" : "", ((GString *)items->pdata[i])->str);
	if (items->len > LISTED_ITEMS)
		g_string_append_printf(text, "\n- and %u more", items->len - LISTED_ITEMS);
	json_set_text(values, name, text->str);
	g_ptr_array_unref(items);
}

static void put_name(GString *out, const BodySource *source, const char *name)
{
	g_autofree char *public = public_text(source, name);
	markdown_code(out, public);
}

static GPtrArray *list_files(const BodySource *source, const GPtrArray *diffs)
{
	GPtrArray *items = g_ptr_array_new_with_free_func(free_item);
	EACH (const TreeDiff, diff, diffs) {
		GString *item = add_item(items);
		put_name(item, source, diff->path);
		g_string_append_printf(item, " %s", CHANGE_KIND_NAMES[diff->kind]);
		if (!diff->binary)
			g_string_append_printf(item, ", +%" PRId64 " -%" PRId64, diff->added_lines,
			                       diff->removed_lines);
	}
	return items;
}

/* With `mended`, the tests that failed at the start and fail no more; else those that still do. */
static GPtrArray *list_tests(const BodySource *source, bool mended)
{
	const State *state = source->goal->state;
	GPtrArray *items = g_ptr_array_new_with_free_func(free_item);
	EACH (const Predicate, predicate, state->contract->predicates) {
		const PredicateState *check = state_predicate(state, predicate);
		const FailingTests *now = &check->evidence.failing;
		bool all_are_named = now->count <= (int64_t)strings_count(now->names);
		if (predicate->hidden || (mended && !all_are_named))
			continue;
		EACH_STRING (name, mended ? check->baseline.failing.names : now->names)
			if (!mended || !strings_contain(now->names, name))
				put_name(add_item(items), source, name);
	}
	return items;
}

static GPtrArray *list_checks(const BodySource *source)
{
	const State *state = source->goal->state;
	GPtrArray *items = g_ptr_array_new_with_free_func(free_item);
	EACH (const Predicate, predicate, state->contract->predicates) {
		const PredicateState *check = state_predicate(state, predicate);
		const Measure *measure = &check->evidence.measure;
		GString *item = add_item(items);
		g_autofree char *line = text_shell_line(predicate->command);
		g_autofree char *command = without_local_folders(source, line);
		if (predicate->hidden)
			g_string_append(item, "a check that was hidden from the agent");
		else
			markdown_code(item, command);
		if (measure->tests_run)
			g_string_append_printf(item, ": %" PRId64 " of %" PRId64 " tests pass", measure->tests_passed,
			                       measure->tests_run);
		if (check->baseline.taken)
			g_string_append(item,
			                check->baseline.failed ? " (it failed before)" : " (it passed before too)");
	}
	return items;
}

static GPtrArray *list_doubts(const BodySource *source, const GPtrArray *doubts)
{
	GPtrArray *items = g_ptr_array_new_with_free_func(free_item);
	EACH (const Doubt, doubt, doubts) {
		GString *item = add_item(items);
		g_autofree char *reason = without_local_folders(source, doubt->reason);
		put_name(item, source, doubt->path ? doubt->path : doubt->check);
		g_string_append(item, ": ");
		markdown_text(item, reason);
	}
	return items;
}

static const char *describe_review(const Status *status, const State *state)
{
	if (!status->reviewed)
		return "No agent reviewed this change.";
	if (state->gates.ever_rejected)
		return "A reviewing agent approved this change, after it had rejected an earlier one.";
	return "A reviewing agent approved this change.";
}

static Status *typed_status(Goal *goal)
{
	json_auto_t *status = goal_status(goal);
	return status_from_json(status);
}

char *pull_body(Goal *goal, const char *intro, const char *commit, const char *checkout, GError **error)
{
	const State *state = goal->state;
	g_autoptr(GPtrArray) diffs = tree_diff(goal_tree(goal), state->baseline, goal_scan(goal), NULL, error);
	g_autoptr(GPtrArray) doubts = diffs ? goal_doubts(goal, error) : NULL;
	if (!doubts)
		return NULL;
	BodySource source = { goal, checkout };
	g_autoptr(Status) status = typed_status(goal);
	g_autofree char *spend = wording_spend(status);
	json_auto_t *values = json_object();
	json_set_text(values, "intro", intro);
	json_set_text(values, "commit", commit);
	json_set_text(values, "clean", state->contract->gates.clean ? "yes" : "");
	json_set_text(values, "review", describe_review(status, state));
	json_set_text(values, "spend", spend);
	json_set_text(values, "version", RAPHAEL_VERSION);
	set_list(values, "files", list_files(&source, diffs));
	set_list(values, "mended", list_tests(&source, true));
	set_list(values, "checks", list_checks(&source));
	set_list(values, "known", list_tests(&source, false));
	set_list(values, "doubts", list_doubts(&source, doubts));
	return asset_render("assets/report/pull-request.md", values);
}

char *pull_status_line(Goal *goal)
{
	g_autoptr(Status) status = typed_status(goal);
	g_autofree char *checks = wording_plural((int64_t)record_list_count(status->predicates), "check");
	g_autofree char *doubts = wording_plural((int64_t)record_list_count(status->suspects), "doubt");
	return g_strdup_printf("%s passed, with %s; %s", checks, doubts,
	                       status->reviewed ? "an agent reviewed it" : "no agent reviewed it");
}
