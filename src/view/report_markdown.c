#include "base/assets.h"
#include "base/text.h"
#include "view/attempts.h"
#include "view/markup.h"
#include "view/patch.h"
#include "view/remarks.h"
#include "view/report.h"

#include <inttypes.h>

/* So that the whole fits a comment on a pull request. */
enum {
	LISTED_ITEMS = 12,
	ITEM_BYTES = 200,
	PARAGRAPH_BYTES = 1000,
};

static void put_preview(GString *out, const char *text, size_t max_bytes)
{
	g_autofree char *preview = text_preview(text, max_bytes);
	markdown_text(out, preview);
}

static void put_code_preview(GString *out, const char *text)
{
	g_autofree char *preview = text_preview(text, ITEM_BYTES);
	markdown_code(out, preview);
}

static void count_the_rest(GString *out, const char *indent, size_t count)
{
	if (count > LISTED_ITEMS)
		g_string_append_printf(out, "%s- and %zu more\n", indent, count - LISTED_ITEMS);
}

typedef void ItemWriter(GString *out, const Report *report, const void *item);

static void put_list(GString *out, const Report *report, const GPtrArray *list, ItemWriter *put_item)
{
	for (size_t i = 0; i < MIN(list->len, LISTED_ITEMS); i++) {
		g_string_append(out, "- ");
		put_item(out, report, list->pdata[i]);
		g_string_append_c(out, '\n');
	}
	count_the_rest(out, "", list->len);
}

/* The list in its own order if all of it is shown; otherwise the most urgent first. */
static void put_urgent_list(GString *out, const Report *report, const GPtrArray *list, const GPtrArray *by_urgency,
                            ItemWriter *put_item)
{
	put_list(out, report, list->len > LISTED_ITEMS ? by_urgency : list, put_item);
}

static void put_check(GString *out, const Report *report, const void *item)
{
	const StatusCheck *check = item;
	g_autofree char *evidence = wording_evidence(report->status, check);
	g_string_append_printf(out, "%s **%s** ", badge_of_check(report->status, check).mark, check->id);
	put_code_preview(out, check->command);
	g_string_append(out, " — ");
	put_preview(out, evidence, ITEM_BYTES);
}

static void put_task(GString *out, const Report *report, const void *item)
{
	const StatusTask *task = item;
	Badge badge = badge_of_task(report->status, task);
	g_string_append_printf(out, "%s **%s** %s — ", badge.mark, task->id, badge.word);
	put_preview(out, wording_task_detail(task), ITEM_BYTES);
}

static void put_file(GString *out, G_GNUC_UNUSED const Report *report, const void *item)
{
	const FileDiff *file = item;
	put_code_preview(out, file->path);
	g_string_append_printf(out, " %s", CHANGE_KIND_NAMES[file->kind]);
	if (!file->binary)
		g_string_append_printf(out, ", +%" PRId64 " -%" PRId64, file->added_lines, file->removed_lines);
}

static void put_finding(GString *out, G_GNUC_UNUSED const Report *report, const void *item)
{
	const ReportFinding *finding = item;
	put_preview(out, finding->message, ITEM_BYTES);
}

static void put_verdict(GString *out, const Report *report)
{
	Badge badge = badge_of_goal(report->status);
	g_string_append_printf(out, "%s %s — %s", badge.mark, badge.word, report->status->goal_id);
}

static void put_objective(GString *out, const Report *report)
{
	put_preview(out, report->status->objective, PARAGRAPH_BYTES);
}

static void put_reason(GString *out, const Report *report)
{
	put_preview(out, wording_reason(report->status), PARAGRAPH_BYTES);
}

static void put_assurances(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) assurances = report_assurances(report);
	EACH (Assurance, assurance, assurances) {
		g_string_append_printf(out, "- %s **%s:** ", assurance->mark, assurance->subject);
		put_preview(out, assurance->text, ITEM_BYTES);
		g_string_append_c(out, '\n');
	}
}

static void put_remarks(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) remarks = remarks_of(report->status);
	EACH (Remark, remark, remarks) {
		g_string_append_printf(out, "- **%s:** %s\n", remark->label, remark->text);
		for (size_t i = 0; i < MIN(strings_count(remark->items), LISTED_ITEMS); i++) {
			g_string_append(out, "  - ");
			put_preview(out, remark->items[i], ITEM_BYTES);
			g_string_append_c(out, '\n');
		}
		count_the_rest(out, "  ", strings_count(remark->items));
	}
}

static void put_next(GString *out, const Report *report)
{
	const StatusNext *next = &report->status->next;
	g_autofree char *line = status_next_line(report->status);
	put_preview(out, next->message, PARAGRAPH_BYTES);
	g_string_append_c(out, ' ');
	markdown_code(out, line);
}

static void put_spend(GString *out, const Report *report)
{
	g_autofree char *spend = wording_spend(report->status);
	markdown_text(out, spend);
}

static void put_checks(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) by_urgency = status_checks_by_urgency(report->status);
	put_urgent_list(out, report, report->status->predicates, by_urgency, put_check);
}

static void put_tasks(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) by_urgency = status_tasks_by_urgency(report->status);
	put_urgent_list(out, report, report->status->tasks, by_urgency, put_task);
}

static void put_files(GString *out, const Report *report)
{
	put_list(out, report, report->files, put_file);
}

static void put_findings(GString *out, const Report *report)
{
	put_list(out, report, report->findings, put_finding);
}

static void put_caveats(GString *out, G_GNUC_UNUSED const Report *report)
{
	g_auto(GStrv) caveats = g_strsplit(asset_text(REPORT_CAVEATS), "\n", -1);
	EACH_STRING (caveat, caveats)
		if (*caveat)
			g_string_append_printf(out, "- %s\n", caveat);
}

char *report_markdown(const Report *report)
{
	static const ReportPart PARTS[] = {
		{ "verdict", put_verdict },   { "objective", put_objective },
		{ "reason", put_reason },     { "assurances", put_assurances },
		{ "remarks", put_remarks },   { "next", put_next },
		{ "spend", put_spend },       { "checks", put_checks },
		{ "tasks", put_tasks },       { "files", put_files },
		{ "findings", put_findings }, { "attempts", attempts_put_markdown },
		{ "caveats", put_caveats },   { 0 },
	};
	return report_fill("assets/report/summary.md", PARTS, report);
}
