#include "base/assets.h"
#include "base/text.h"
#include "view/assurance.h"
#include "view/graph.h"
#include "view/markup.h"
#include "view/page_diff.h"
#include "view/page_history.h"
#include "view/remarks.h"

enum {
	LIST_BYTES = 400 * 1024, /* of markup, for the tasks and for the checks */
	CONTRACT_BYTES = 100 * 1024,
	OBJECTIVE_BYTES = 400,
	ITEM_BYTES = 500,
	LISTED_ITEMS = 20,
	UNFOLDED_ROWS = 8,
};

static void put_style(GString *out, G_GNUC_UNUSED const Report *report)
{
	g_string_append(out, asset_text("assets/report/style.css"));
}

static void put_title(GString *out, const Report *report)
{
	html_put(out, "%s: %s", json_get_string(report->status, "goal_id"), digest_goal(report->status).word);
}

static void put_verdict(GString *out, const Report *report)
{
	const json_t *status = report->status;
	Standing standing = digest_goal(status);
	g_auto(GStrv) paragraphs = g_strsplit(json_get_string(status, "objective"), "\n\n", 2);
	g_autofree char *objective = text_preview(*paragraphs, OBJECTIVE_BYTES);
	html_put(out, "<header class=\"%s\"><p class=\"id\">%s</p>\n<h1><b>%s</b> <span>%s</span></h1>\n",
	         html_class(json_array_size(report->findings) ? TONE_WARN : standing.tone),
	         json_get_string(status, "goal_id"), standing.mark, standing.word);
	html_put(out, "<p class=\"objective\">%s</p>\n<p class=\"reason\">%s</p></header>", objective,
	         digest_reason(status));
}

static void put_grounds(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) grounds = grounds_of(report);
	EACH (Ground, ground, grounds)
		html_put(out, "<li class=\"%s\"><b>%s</b><strong>%s</strong><span>%s</span></li>\n",
		         html_class(ground->tone), ground_mark(ground), ground->subject, ground->text);
}

static void put_next(GString *out, const Report *report)
{
	const json_t *next = json_object_get(report->status, "next");
	html_put(out, "<p>");
	html_prose(out, json_get_string(next, "message"));
	html_put(out, "</p><pre class=\"command\">%s</pre>", json_get_string(next, "command"));
}

static void put_budgets(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) budgets = digest_budgets(report->status);
	EACH (Budget, budget, budgets) {
		html_put(out, "<div class=\"%s\"><h3>%s</h3><p><b>%s</b>", html_class(digest_budget_tone(budget)),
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

typedef void RowWriter(GString *out, const Report *report, const json_t *item, size_t place);

/* A short list in its own order. Of a long one, the most urgent; the rest is folded away, or left out. */
static void put_rows(GString *out, const Report *report, const char *key, RowWriter *put_row)
{
	const json_t *all = json_object_get(report->status, key);
	json_auto_t *sorted = digest_by_urgency(all);
	size_t count = json_array_size(all), limit = out->len + LIST_BYTES, shown = 0;
	bool folds = count > UNFOLDED_ROWS + 1;
	for (; shown < count && out->len < limit; shown++) {
		if (folds && shown == UNFOLDED_ROWS)
			html_put(out, "<details class=\"more\"><summary>%d more</summary>\n", (int)(count - shown));
		put_row(out, report, json_array_get(folds ? sorted : all, shown), shown);
	}
	if (shown < count)
		html_put(out, "<p class=\"aside\">%d are left out. <code>raphael status --json</code> lists them.</p>",
		         (int)(count - shown));
	if (folds && shown > UNFOLDED_ROWS)
		html_put(out, "</details>");
}

/* A term with a string, or with the start of a list of them; nothing if there is none. */
static void put_term(GString *out, const char *term, const json_t *value)
{
	g_auto(GStrv) items = json_to_strings(value);
	g_autofree char *whole =
	        json_is_string(value) ? g_strdup(json_string_value(value)) : strings_summary(items, LISTED_ITEMS);
	g_autofree char *text = text_preview(whole, 2 * (size_t)ITEM_BYTES);
	if (*text)
		html_put(out, "<dt>%s</dt><dd>%s</dd>", term, text);
}

static void put_task(GString *out, const Report *report, const json_t *task, G_GNUC_UNUSED size_t place)
{
	Standing standing = digest_task(report->status, task);
	g_autofree char *detail = text_preview(digest_task_detail(task), ITEM_BYTES);
	html_put(out,
	         "<details class=\"row %s\"><summary><b>%s</b><span><code>%s</code> %s</span><em>%s</em></summary><dl>",
	         html_class(standing.tone), standing.mark, json_get_string(task, "id"), detail, standing.word);
	put_term(out, "Deliverable", json_object_get(task, "deliverable"));
	put_term(out, "After", json_object_get(task, "depends_on"));
	put_term(out, "Checks", json_object_get(task, "predicate_ids"));
	put_term(out, "Owner", json_object_get(task, "owner"));
	put_term(out, "Last failure", json_object_get(task, "failure_signature"));
	put_term(out, "Artifacts", json_object_get(task, "artifacts"));
	html_put(out, "</dl></details>\n");
}

static void put_tasks(GString *out, const Report *report)
{
	graph_put(out, report->status);
	put_rows(out, report, "tasks", put_task);
}

static void put_task_count(GString *out, const Report *report)
{
	const json_t *tasks = json_object_get(report->status, "tasks");
	html_put(out, "%d of %d verified", (int)digest_count(tasks, "verified"), (int)json_array_size(tasks));
}

static void put_excerpt(GString *out, const char *id, const char *excerpt)
{
	if (!excerpt)
		html_put(out, "<p class=\"aside\">Its log is missing or was altered, so it proves nothing.</p>");
	else if (!*excerpt)
		html_put(out, "<p class=\"aside\">It printed nothing.</p>");
	else
		html_put(out,
		         "<pre>%s</pre><p class=\"aside\">The whole log: <code>raphael log --predicate %s</code></p>",
		         excerpt, id);
}

static void put_check(GString *out, const Report *report, const json_t *predicate, size_t place)
{
	const json_t *evidence = json_object_get(predicate, "evidence");
	const char *id = json_get_string(predicate, "id");
	Standing standing = digest_check(report->status, predicate);
	g_autofree char *words = digest_evidence(report->status, predicate);
	size_t count = json_array_size(json_object_get(report->status, "predicates"));
	bool open = count == 1 || (standing.tone == TONE_BAD && (count <= UNFOLDED_ROWS || place == 0));
	html_put(out,
	         "<details class=\"row %s\"%s><summary><b>%s</b><span><code>%s</code> "
	         "%s</span><em>%s</em></summary><dl class=\"exact\">",
	         html_class(standing.tone), open ? " open" : "", standing.mark, id, words, standing.word);
	put_term(out, "Command", json_object_get(predicate, "command"));
	put_term(out, "Ended", json_object_get(evidence, "ended_at"));
	put_term(out, "Signature", json_object_get(evidence, "failure_signature"));
	put_term(out, "On the tree", json_object_get(evidence, "fingerprint"));
	put_term(out, "Log SHA-256", json_object_get(evidence, "log_sha256"));
	html_put(out, "</dl>");
	if (json_is_object(evidence))
		put_excerpt(out, id, json_get_string(report->excerpts, id));
	html_put(out, "</details>\n");
}

static void put_checks(GString *out, const Report *report)
{
	put_rows(out, report, "predicates", put_check);
}

/* An object's members as "name value", without those that are switched off. */
static void put_settings(GString *out, const char *term, const json_t *object)
{
	json_auto_t *settings = json_array();
	const char *name = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)object, name, value) {
		g_autofree char *text =
		        json_is_string(value) ? g_strdup(json_string_value(value)) : json_format(value, 0);
		if (!json_is_false(value))
			json_array_append_new(settings, json_is_true(value) ? json_string(name)
			                                                    : json_sprintf("%s %s", name, text));
	}
	put_term(out, term, settings);
}

static void put_contract(GString *out, const Report *report)
{
	const json_t *contract = report->contract, *scope = json_object_get(contract, "scope");
	g_autofree char *json = json_format(contract, JSON_INDENT(2));
	g_autofree char *clipped = text_clip(json, CONTRACT_BYTES);
	html_put(out, "<dl><dt>Objective</dt><dd class=\"prose\">%s</dd>",
	         json_get_string(report->status, "objective"));
	put_term(out, "May change", json_object_get(scope, "allowed"));
	put_term(out, "Prohibited", json_object_get(scope, "prohibited"));
	put_term(out, "Frozen", json_object_get(scope, "frozen"));
	put_term(out, "Ignored", json_object_get(scope, "ignore"));
	put_settings(out, "Limits", json_object_get(contract, "limits"));
	put_settings(out, "Gates", json_object_get(contract, "gates"));
	html_put(out, "<dt>Revision</dt><dd>%d</dd><dt>Hash</dt><dd><code>%s</code></dd></dl>\n",
	         (int)json_get_integer(report->status, "revision"), json_get_string(report->status, "contract_hash"));
	html_put(out, "<details class=\"more\"><summary>As JSON</summary><pre>%s</pre></details>", clipped);
}

static void put_audit(GString *out, const Report *report)
{
	g_auto(GStrv) messages = NULL;
	EACH_JSON (finding, report->findings)
		strings_add(&messages, json_get_string(finding, "message"));
	if (!messages) {
		html_put(out,
		         "<p>No finding. The journal's %d events replay to the stored state, and each check's log "
		         "matches its hash.</p>",
		         (int)json_array_size(report->events));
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
		{ "style", put_style },        { "title", put_title },
		{ "verdict", put_verdict },    { "grounds", put_grounds },
		{ "next", put_next },          { "budgets", put_budgets },
		{ "remarks", put_remarks },    { "plots", page_plots },
		{ "tasks", put_tasks },        { "task_count", put_task_count },
		{ "checks", put_checks },      { "diff", page_diff },
		{ "timeline", page_timeline }, { "approvals", page_approvals },
		{ "contract", put_contract },  { "audit", put_audit },
		{ "caveats", put_caveats },    { 0 },
	};
	return report_fill("assets/report/page.html", PARTS, report);
}
