#include "base/assets.h"
#include "base/text.h"
#include "view/attempts.h"
#include "view/graph.h"
#include "view/html_timeline.h"
#include "view/markup.h"
#include "view/patch.h"
#include "view/plot.h"
#include "view/remarks.h"
#include "view/report.h"

enum {
	LIST_BYTES = 400 * 1024, /* of markup, for the tasks and for the checks */
	CONTRACT_BYTES = 100 * 1024,
	OBJECTIVE_BYTES = 400,
	ITEM_BYTES = 500,
	LISTED_ITEMS = 20,
	UNFOLDED_ROWS = 8,
	/* For the changed files. */
	MOST_FILES = 300,
	PATH_BYTES = 200,
	PATCH_LINE_BYTES = 1000,
	FILE_BYTES = 100 * 1024,
	DIFF_BYTES = 1200 * 1024,
	LISTED_FILES = 12,
	UNFOLDED_FILES = 4,
	UNFOLDED_LINES = 60,
};

static void put_style(GString *out, G_GNUC_UNUSED const Report *report)
{
	g_string_append(out, asset_text("assets/report/style.css"));
}

static void put_title(GString *out, const Report *report)
{
	html_put(out, "%s: %s", report->status->goal_id, badge_of_goal(report->status).word);
}

static void put_verdict(GString *out, const Report *report)
{
	const Status *status = report->status;
	Badge badge = badge_of_goal(status);
	g_auto(GStrv) paragraphs = g_strsplit(status->objective, "\n\n", 2);
	g_autofree char *objective = text_preview(*paragraphs, OBJECTIVE_BYTES);
	html_put(out, "<header class=\"%s\"><p class=\"id\">%s</p>\n<h1><b>%s</b> <span>%s</span></h1>\n",
	         html_class(report->findings->len ? TONE_WARN : badge.tone), status->goal_id, badge.mark, badge.word);
	html_put(out, "<p class=\"objective\">%s</p>\n<p class=\"reason\">%s</p></header>", objective,
	         wording_reason(status));
}

static void put_assurances(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) assurances = report_assurances(report);
	EACH (Assurance, assurance, assurances)
		html_put(out, "<li class=\"%s\"><b>%s</b><strong>%s</strong><span>%s</span></li>\n",
		         html_class(assurance->tone), assurance->mark, assurance->subject, assurance->text);
}

static void put_next(GString *out, const Report *report)
{
	const StatusNext *next = &report->status->next;
	g_autofree char *line = status_next_line(report->status);
	html_put(out, "<p>");
	html_prose(out, next->message);
	html_put(out, "</p><pre class=\"command\">%s</pre>", line);
}

static void put_budgets(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) budgets = budget_uses(report->status);
	EACH (BudgetUse, budget, budgets) {
		html_put(out, "<div class=\"%s\"><h3>%s</h3><p><b>%s</b>", html_class(budget_use_tone(budget)),
		         budget->name, budget->used);
		if (budget->limit)
			html_put(out, " of %s</p><div class=\"bar\"><i style=\"width:%f%%\"></i></div>", budget->limit,
			         MIN(budget->share, 1) * 100);
		else
			html_put(out, "</p><small>no limit</small>");
		html_put(out, "<small>%s</small></div>\n", budget->note);
	}
}

static void put_items(GString *out, char *const *items)
{
	size_t count = strings_count(items);
	html_put(out, "<ul>");
	for (size_t i = 0; i < MIN(count, LISTED_ITEMS); i++) {
		g_autofree char *item = text_preview(items[i], ITEM_BYTES);
		html_put(out, "<li>%s</li>", item);
	}
	if (count > LISTED_ITEMS)
		html_put(out, "<li>and %d more</li>", (int)count - LISTED_ITEMS);
	html_put(out, "</ul>");
}

static void put_remarks(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) remarks = remarks_of(report->status);
	EACH (Remark, remark, remarks) {
		html_put(out, "<div class=\"remark %s\"><p>%s</p>", html_class(remark->tone), remark->text);
		put_items(out, remark->items);
		if (remark->command)
			html_put(out, "<pre class=\"command\">%s</pre>", remark->command);
		html_put(out, "</div>\n");
	}
}

typedef void RowWriter(GString *out, const Report *report, const void *item, size_t place);

/* A short list is shown in its own order. A long one begins with the most urgent; the rest is folded or left out. */
static void put_rows(GString *out, const Report *report, const GPtrArray *all, const GPtrArray *by_urgency,
                     RowWriter *put_row)
{
	size_t count = all->len, limit = out->len + LIST_BYTES, shown = 0;
	bool folds = count > UNFOLDED_ROWS + 1;
	for (; shown < count && out->len < limit; shown++) {
		if (folds && shown == UNFOLDED_ROWS)
			html_put(out, "<details class=\"more\"><summary>%d more</summary>\n", (int)(count - shown));
		put_row(out, report, folds ? by_urgency->pdata[shown] : all->pdata[shown], shown);
	}
	if (shown < count)
		html_put(out, "<p class=\"note\">%d are left out. <code>raphael status --json</code> lists them.</p>",
		         (int)(count - shown));
	if (folds && shown > UNFOLDED_ROWS)
		html_put(out, "</details>");
}

/* Nothing, if the text is empty. */
static void put_term(GString *out, const char *term, const char *text)
{
	g_autofree char *preview = text_preview(text, 2 * (size_t)ITEM_BYTES);
	if (*preview)
		html_put(out, "<dt>%s</dt><dd>%s</dd>", term, preview);
}

static void put_term_list(GString *out, const char *term, char *const *items)
{
	g_autofree char *text = strings_summary(items, LISTED_ITEMS);
	put_term(out, term, text);
}

static void put_task(GString *out, const Report *report, const void *item, G_GNUC_UNUSED size_t place)
{
	const StatusTask *task = item;
	Badge badge = badge_of_task(report->status, task);
	g_autofree char *detail = text_preview(wording_task_detail(task), ITEM_BYTES);
	html_put(out,
	         "<details class=\"row %s\"><summary><b>%s</b><span><code>%s</code> %s</span><em>%s</em></summary><dl>",
	         html_class(badge.tone), badge.mark, task->id, detail, badge.word);
	put_term(out, "Deliverable", task->deliverable);
	put_term_list(out, "After", task->depends_on);
	put_term_list(out, "Checks", task->predicate_ids);
	put_term(out, "Owner", task->owner);
	put_term(out, "Last failure", task->failure_signature);
	put_term_list(out, "Artifacts", task->artifacts);
	html_put(out, "</dl></details>\n");
}

static void put_tasks(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) by_urgency = status_tasks_by_urgency(report->status);
	graph_put(out, report->status);
	put_rows(out, report, report->status->tasks, by_urgency, put_task);
}

static void put_task_count(GString *out, const Report *report)
{
	html_put(out, "%d of %d verified", (int)status_count_tasks(report->status, ITEM_VERIFIED),
	         (int)report->status->tasks->len);
}

static void put_excerpt(GString *out, const char *id, const char *excerpt)
{
	if (!excerpt)
		html_put(out, "<p class=\"note\">Its log is missing or was altered, so it proves nothing.</p>");
	else if (!*excerpt)
		html_put(out, "<p class=\"note\">It printed nothing.</p>");
	else
		html_put(out,
		         "<pre>%s</pre><p class=\"note\">The whole log: <code>raphael log --predicate %s</code></p>",
		         excerpt, id);
}

static void put_check(GString *out, const Report *report, const void *item, size_t place)
{
	const StatusCheck *check = item;
	const StatusEvidence *evidence = &check->evidence;
	Badge badge = badge_of_check(report->status, check);
	g_autofree char *words = wording_evidence(report->status, check);
	size_t count = report->status->predicates->len;
	bool open = count == 1 || (badge.tone == TONE_BAD && (count <= UNFOLDED_ROWS || place == 0));
	html_put(out,
	         "<details class=\"row %s\"%s><summary><b>%s</b><span><code>%s</code> "
	         "%s</span><em>%s</em></summary><dl class=\"exact\">",
	         html_class(badge.tone), open ? " open" : "", badge.mark, check->id, words, badge.word);
	put_term(out, "Command", check->command);
	put_term(out, "Ended", evidence->ended_at);
	put_term(out, "Signature", evidence->failure_signature);
	put_term(out, "On the tree", evidence->fingerprint);
	put_term(out, "Log SHA-256", evidence->log_sha256);
	html_put(out, "</dl>");
	if (evidence->summary)
		put_excerpt(out, check->id, g_hash_table_lookup(report->excerpts, check->id));
	html_put(out, "</details>\n");
}

static void put_checks(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) by_urgency = status_checks_by_urgency(report->status);
	put_rows(out, report, report->status->predicates, by_urgency, put_check);
}

typedef struct {
	GString *out;
	size_t limit; /* for its length */
	int left_out;
} PatchListing;

static void put_patch_line(const char *line, Tone tone, void *data)
{
	PatchListing *listing = data;
	/* The row already names the file, so of git's header only a change of mode is news. */
	if (tone == TONE_STRONG && !strstr(line, " mode "))
		return;
	if (listing->out->len >= listing->limit) {
		listing->left_out++;
		return;
	}
	g_autofree char *clipped = text_clip(line, PATCH_LINE_BYTES);
	html_put(listing->out, "<span class=\"%s\">%s\n</span>", html_class(tone), clipped);
}

/* `flag` is the badge of a violation or a suspect change, or NULL. */
static void put_file(GString *out, const FileDiff *file, const Badge *flag, bool open, size_t limit)
{
	int added = (int)file->added_lines, removed = (int)file->removed_lines;
	g_autofree char *path = text_preview(file->path, PATH_BYTES);
	html_put(out, "<details class=\"row\"%s><summary><span><code>%s</code> <i>%s</i>",
	         open && added + removed <= UNFOLDED_LINES ? " open" : "", path, CHANGE_KIND_NAMES[file->kind]);
	if (flag)
		html_put(out, " <em class=\"%s\">%s</em>", html_class(flag->tone), flag->word);
	html_put(out, "</span><small><ins>+%d</ins> <del>−%d</del></small></summary>", added, removed);
	if (file->binary) {
		html_put(out, "<p class=\"note\">It is binary, or too large to show.</p></details>\n");
		return;
	}
	PatchListing listing = { out, MIN(limit, out->len + FILE_BYTES) };
	html_put(out, "<pre class=\"patch\"><code>");
	patch_each_line(file->patch, put_patch_line, &listing);
	html_put(out, "</code></pre>");
	if (listing.left_out)
		html_put(out, "<p class=\"note\">%d lines are left out. <code>raphael diff</code> shows them.</p>",
		         listing.left_out);
	html_put(out, "</details>\n");
}

/* Badge, by path. */
static GHashTable *flags_by_path(const Status *status)
{
	static const Badge SUSPECT = { "suspect", "!", TONE_WARN }, VIOLATION = { "violation", "✗", TONE_BAD };
	GHashTable *flags = g_hash_table_new(g_str_hash, g_str_equal);
	EACH (StatusSuspect, suspect, status->suspects)
		if (suspect->path)
			g_hash_table_insert(flags, suspect->path, (void *)&SUSPECT);
	EACH_STRING (path, status->violations)
		g_hash_table_insert(flags, (void *)path, (void *)&VIOLATION);
	return flags;
}

/* Violations and suspect changes come first, so that they are the last to be left out. */
static void put_diff(GString *out, const Report *report)
{
	g_autoptr(GHashTable) flags = flags_by_path(report->status);
	g_autoptr(GPtrArray) files = g_ptr_array_new();
	EACH (FileDiff, file, report->files)
		if (g_hash_table_contains(flags, file->path))
			g_ptr_array_add(files, file);
	EACH (FileDiff, file, report->files)
		if (!g_hash_table_contains(flags, file->path))
			g_ptr_array_add(files, file);

	size_t count = files->len, shown = MIN(count, MOST_FILES), limit = out->len + DIFF_BYTES;
	for (size_t i = 0; i < shown; i++) {
		const FileDiff *file = files->pdata[i];
		const Badge *flag = g_hash_table_lookup(flags, file->path);
		bool open = i < UNFOLDED_FILES && (flag || count <= UNFOLDED_FILES);
		if (i == LISTED_FILES)
			html_put(out, "<details class=\"more\"><summary>%d more</summary>\n", (int)(count - i));
		put_file(out, file, flag, open, limit);
	}
	if (!count)
		html_put(out, "<p class=\"note\">Nothing differs from the baseline.</p>");
	if (shown < count)
		html_put(out, "<p class=\"note\">%d more files are left out. <code>raphael diff</code> shows them.</p>",
		         (int)(count - shown));
	if (shown > LISTED_FILES)
		html_put(out, "</details>");
}

/* The members of one of the contract's objects as it was written, "name value", less those that are false. */
static void put_settings(GString *out, const char *term, const Contract *contract, const char *section)
{
	json_t *object = json_object_get(contract->canonical, section);
	g_auto(GStrv) settings = NULL;
	const char *name = NULL;
	json_t *value = NULL;
	json_object_foreach (object, name, value) {
		if (json_is_true(value)) {
			strings_add(&settings, name);
		} else if (!json_is_false(value)) {
			g_autofree char *text =
			        json_is_string(value) ? g_strdup(json_string_value(value)) : json_format(value, 0);
			g_autofree char *setting = g_strconcat(name, " ", text, NULL);
			strings_add(&settings, setting);
		}
	}
	put_term_list(out, term, settings);
}

static void put_contract(GString *out, const Report *report)
{
	const Scope *scope = &report->contract->scope;
	g_autofree char *json = json_format(report->contract->canonical, JSON_INDENT(2));
	g_autofree char *clipped = text_clip(json, CONTRACT_BYTES);
	html_put(out, "<dl><dt>Objective</dt><dd class=\"prose\">%s</dd>", report->status->objective);
	put_term_list(out, "May change", scope->allowed);
	put_term_list(out, "Prohibited", scope->prohibited);
	put_term_list(out, "Frozen", scope->frozen);
	put_term_list(out, "Guarded", scope->guarded);
	put_term_list(out, "Ignored", scope->ignore);
	put_settings(out, "Limits", report->contract, "limits");
	put_settings(out, "Gates", report->contract, "gates");
	html_put(out, "<dt>Revision</dt><dd>%d</dd><dt>Hash</dt><dd><code>%s</code></dd></dl>\n",
	         (int)report->status->revision, report->status->contract_hash);
	html_put(out, "<details class=\"more\"><summary>As JSON</summary><pre>%s</pre></details>", clipped);
}

static void put_audit(GString *out, const Report *report)
{
	g_auto(GStrv) messages = NULL;
	EACH (ReportFinding, finding, report->findings)
		strings_add(&messages, finding->message);
	if (!messages) {
		html_put(out,
		         "<p>No finding. The journal's %d events replay to the stored state, and each check's log "
		         "matches its hash.</p>",
		         (int)record_list_count(report->events));
		return;
	}
	html_put(
	        out,
	        "<div class=\"remark bad\"><p>What is stored is damaged. <code>raphael audit</code> lists it all.</p>");
	put_items(out, messages);
	html_put(out, "</div>");
}

static void put_caveats(GString *out, G_GNUC_UNUSED const Report *report)
{
	g_autofree char *text = g_strchomp(g_strdup(asset_text(REPORT_CAVEATS)));
	g_auto(GStrv) caveats = g_strsplit(text, "\n", -1);
	put_items(out, caveats);
}

char *report_html(const Report *report)
{
	static const ReportPart PARTS[] = {
		{ "style", put_style },
		{ "title", put_title },
		{ "verdict", put_verdict },
		{ "assurances", put_assurances },
		{ "next", put_next },
		{ "budgets", put_budgets },
		{ "remarks", put_remarks },
		{ "plots", plots_put },
		{ "tasks", put_tasks },
		{ "task_count", put_task_count },
		{ "checks", put_checks },
		{ "diff", put_diff },
		{ "timeline", html_timeline },
		{ "approvals", html_approvals },
		{ "contract", put_contract },
		{ "audit", put_audit },
		{ "attempts", attempts_put_html },
		{ "caveats", put_caveats },
		{ 0 },
	};
	return report_fill("assets/report/page.html", PARTS, report);
}
