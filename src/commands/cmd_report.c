#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "commands/open.h"
#include "goal/status.h"
#include "output/output.h"
#include "store/audit.h"
#include "store/logs.h"
#include "view/report.h"

#include <errno.h>
#include <unistd.h>

enum {
	EXCERPT_BYTES = 4000,
};

static GHashTable *excerpts_of(const Goal *goal)
{
	GHashTable *excerpts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	EACH (Predicate, predicate, goal->state->contract->predicates) {
		const Evidence *evidence = &state_predicate(goal->state, predicate)->evidence;
		if (evidence->status == EVIDENCE_NONE || goal_conceals(goal, predicate))
			continue;
		g_autoptr(GString) log = logs_read(goal->store->folder, evidence);
		if (log)
			g_hash_table_insert(excerpts, predicate->id,
			                    output_failing_part(log->str, log->len, EXCERPT_BYTES));
	}
	return excerpts;
}

/* Unlike `status`, a report lists the suspect changes of a goal that is still at work. */
static Status *status_with_suspects(Goal *goal, GError **error)
{
	json_t *suspects = status_of_suspects(goal, error);
	if (!suspects)
		return NULL;
	json_auto_t *status = goal_status(goal);
	json_object_set_new(status, "suspects", suspects);
	return status_from_json(status);
}

static GPtrArray *changed_files(Goal *goal, bool with_patches, GError **error)
{
	g_autoptr(GPtrArray) diffs = tree_diff(goal_tree(goal), goal->state->baseline, goal_scan(goal), NULL, error);
	if (!diffs)
		return NULL;
	json_auto_t *files = status_of_diffs(diffs, with_patches);
	return diffs_from_json(files);
}

/* Damage that leaves the state readable is no error here: the audit finds it, and the report says so. */
static GPtrArray *audit_findings(const Goal *goal, GError **error)
{
	g_autoptr(Store) store = store_new(goal->store->folder);
	json_auto_t *findings = audit_store(store, error);
	return findings ? findings_from_json(findings) : NULL;
}

/* NULL if the journal cannot be read. */
static GPtrArray *all_events(const Goal *goal)
{
	json_auto_t *events = goal_events(goal, &(JournalHead){ 0 }, NULL);
	return events ? logged_events_from_json(events) : NULL;
}

static char *compose(Goal *goal, bool markdown, GError **error)
{
	g_autoptr(GPtrArray) files = changed_files(goal, !markdown, error);
	if (!files)
		return NULL;
	g_autoptr(Status) status = status_with_suspects(goal, error);
	if (!status)
		return NULL;
	g_autoptr(GPtrArray) findings = audit_findings(goal, error);
	if (!findings)
		return NULL;
	g_autoptr(GPtrArray) events = all_events(goal);
	json_auto_t *shown = goal_shown_contract(goal);
	g_autoptr(Contract) contract = contract_from_stored(shown, error);
	if (!contract)
		return NULL;
	Report report = { status, contract, events, files, findings, .now_ms = clock_now_ms() };
	if (markdown)
		return report_markdown(&report);
	g_autoptr(GHashTable) excerpts = excerpts_of(goal);
	report.excerpts = excerpts;
	return report_html(&report);
}

/* NULL for stdout. A page is of no use on a terminal, and in the work tree it would count as a change. */
static char *choose_path(const Invocation *invocation, const Goal *goal, const char *format)
{
	const char *output = json_get_string(invocation->args, "output");
	if (output)
		return g_str_equal(output, "-") ? NULL : g_canonicalize_filename(output, NULL);
	bool is_page = g_str_equal(format, "html");
	return is_page && !invocation->json && isatty(STDOUT_FILENO) ? goal_path(goal, "report.html") : NULL;
}

static bool save(const Goal *goal, const char *path, const char *text, GError **error)
{
	g_autofree char *resolved = path_resolve(path, "/");
	g_autofree char *inside = path_relative_to(resolved, goal->root);
	g_autofree char *name = g_path_get_basename(resolved);
	if (inside && path_is_reserved(inside) && !g_str_has_prefix(name, "report"))
		return fail(error, EXIT_USAGE, "reserved-path",
		            "%s lies among the files of git or of a goal. Give -o another folder, or a name that "
		            "begins with \"report\".",
		            path);
	if (!file_write(path, text, strlen(text), NULL))
		return fail(error, EXIT_USAGE, "unwritable-file", "cannot write %s: %s. Give -o another path.", path,
		            g_strerror(errno));
	return true;
}

static bool counts_as_change(Goal *goal, const char *path)
{
	g_autofree char *resolved = path_resolve(path, "/");
	g_autofree char *inside = path_relative_to(resolved, goal->root);
	if (inside && goal_look(goal, TREE_CACHED, NULL))
		EACH (TreeChange, change, goal_scan(goal)->changes)
			if (g_str_equal(change->path, inside))
				return true;
	return false;
}

static const char *choose_format(const json_t *args)
{
	const char *format = json_get_string(args, "format"), *output = json_get_string(args, "output");
	if (format)
		return format;
	if (output && g_str_has_suffix(output, ".md"))
		return "markdown";
	if (output && g_str_has_suffix(output, ".patch"))
		return "patch";
	return "html";
}

static char *compose_patch(Goal *goal, const char *path, GError **error)
{
	if (!path) {
		error_set(error, EXIT_USAGE, "needs-file",
		          "a patch holds the files' own bytes, so it needs -o FILE. `raphael diff` shows the changes.");
		return NULL;
	}
	GString *patch = tree_patch(goal_tree(goal), goal_scan(goal), PATCH_FOR_OTHERS, error);
	return patch ? g_string_free(patch, false) : NULL;
}

static json_t *report_run(Invocation *invocation, GError **error)
{
	const char *format = choose_format(invocation->args);
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	if (!goal || !goal_look(goal, TREE_CACHED, error))
		return NULL;
	g_autofree char *path = choose_path(invocation, goal, format);
	g_autofree char *text = g_str_equal(format, "patch") ? compose_patch(goal, path, error)
	                                                     : compose(goal, g_str_equal(format, "markdown"), error);
	if (!text || (path && !save(goal, path, text, error)))
		return NULL;
	return json_pack("{ss so so sb}", "format", format, "path", json_text(path), "text",
	                 json_text(path ? NULL : text), "changes_tree", path && counts_as_change(goal, path));
}

static void report_render(G_GNUC_UNUSED const Invocation *invocation, const json_t *result, GString *out)
{
	const char *path = json_get_string(result, "path");
	if (path)
		g_string_append_printf(out, "Wrote %s\n", path);
	else
		g_string_append(out, json_get_string(result, "text"));
	if (json_get_bool(result, "changes_tree"))
		g_string_append(out, "It lies in the work tree, where it counts as a change and makes the evidence "
		                     "stale. Move it out when you have read it.\n");
}

static const Param REPORT_PARAMS[] = {
	{ "output", PARAM_PATH, 0, "FILE", "Where to write it; - is the standard output", .letter = 'o' },
	{ "format", PARAM_TEXT, 0, "FORMAT",
	  "A patch is the goal's changes, for `git apply`. Default: by FILE's ending, .md or .patch, else html",
	  (const char *const[]){ "html", "markdown", "patch", NULL } },
	{ 0 },
};

const Command REPORT_COMMANDS[] = {
	{
	        .name = "report",
	        .section = SECTION_VIEW,
	        .flags = COMMAND_ON_GOAL | COMMAND_READ_ONLY,
	        .summary = "Write the goal's report: one HTML page, or Markdown for a pull request",
	        .description = "Without -o it goes to the standard output; but if that is a terminal, a page is "
	                       "written to report.html in the goal's folder. It holds the goal's diff and parts of its "
	                       "checks' logs, so read it before you share it.",
	        .params = { REPORT_PARAMS },
	        .run = report_run,
	        .render = report_render,
	},
	{ 0 },
};
