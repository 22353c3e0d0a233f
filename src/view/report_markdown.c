#include "base/assets.h"
#include "base/text.h"
#include "view/assurance.h"
#include "view/markup.h"
#include "view/patch.h"
#include "view/remarks.h"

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

typedef void ItemWriter(GString *out, const Report *report, const json_t *item);

static void put_list(GString *out, const Report *report, const json_t *list, ItemWriter *put_item)
{
	for (size_t i = 0; i < MIN(json_array_size(list), LISTED_ITEMS); i++) {
		g_string_append(out, "- ");
		put_item(out, report, json_array_get(list, i));
		g_string_append_c(out, '\n');
	}
	count_the_rest(out, "", json_array_size(list));
}

static void put_by_urgency(GString *out, const Report *report, const char *key, ItemWriter *put_item)
{
	const json_t *list = json_object_get(report->status, key);
	json_auto_t *sorted = digest_by_urgency(list);
	put_list(out, report, json_array_size(list) > LISTED_ITEMS ? sorted : list, put_item);
}

static void put_check(GString *out, const Report *report, const json_t *predicate)
{
	g_autofree char *evidence = digest_evidence(report->status, predicate);
	g_string_append_printf(out, "%s **%s** ", digest_check(report->status, predicate).mark,
	                       json_get_string(predicate, "id"));
	put_code_preview(out, json_get_string(predicate, "command"));
	g_string_append(out, " — ");
	put_preview(out, evidence, ITEM_BYTES);
}

static void put_task(GString *out, const Report *report, const json_t *task)
{
	Standing standing = digest_task(report->status, task);
	g_string_append_printf(out, "%s **%s** %s — ", standing.mark, json_get_string(task, "id"), standing.word);
	put_preview(out, digest_task_detail(task), ITEM_BYTES);
}

static void put_file(GString *out, G_GNUC_UNUSED const Report *report, const json_t *file)
{
	put_code_preview(out, json_get_string(file, "path"));
	g_string_append_printf(out, " %s", json_get_string(file, "kind"));
	if (!json_get_bool(file, "binary"))
		g_string_append_printf(out, ", +%" PRId64 " -%" PRId64, json_get_integer(file, "added_lines"),
		                       json_get_integer(file, "removed_lines"));
}

static void put_finding(GString *out, G_GNUC_UNUSED const Report *report, const json_t *finding)
{
	put_preview(out, json_get_string(finding, "message"), ITEM_BYTES);
}

static void put_verdict(GString *out, const Report *report)
{
	Standing standing = digest_goal(report->status);
	g_string_append_printf(out, "%s %s — %s", standing.mark, standing.word,
	                       json_get_string(report->status, "goal_id"));
}

static void put_objective(GString *out, const Report *report)
{
	put_preview(out, json_get_string(report->status, "objective"), PARAGRAPH_BYTES);
}

static void put_reason(GString *out, const Report *report)
{
	put_preview(out, digest_reason(report->status), PARAGRAPH_BYTES);
}

static void put_grounds(GString *out, const Report *report)
{
	g_autoptr(GPtrArray) grounds = grounds_of(report);
	EACH (Ground, ground, grounds) {
		g_string_append_printf(out, "- %s **%s:** ", ground_mark(ground), ground->subject);
		put_preview(out, ground->text, ITEM_BYTES);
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
	const json_t *next = json_object_get(report->status, "next");
	put_preview(out, json_get_string(next, "message"), PARAGRAPH_BYTES);
	g_string_append_c(out, ' ');
	markdown_code(out, json_get_string(next, "command"));
}

static void put_spend(GString *out, const Report *report)
{
	g_autofree char *spend = digest_spend(report->status);
	markdown_text(out, spend);
}

static void put_checks(GString *out, const Report *report)
{
	put_by_urgency(out, report, "predicates", put_check);
}

static void put_tasks(GString *out, const Report *report)
{
	put_by_urgency(out, report, "tasks", put_task);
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
		{ "verdict", put_verdict },
		{ "objective", put_objective },
		{ "reason", put_reason },
		{ "grounds", put_grounds },
		{ "remarks", put_remarks },
		{ "next", put_next },
		{ "spend", put_spend },
		{ "checks", put_checks },
		{ "tasks", put_tasks },
		{ "files", put_files },
		{ "findings", put_findings },
		{ "caveats", put_caveats },
		{ 0 },
	};
	return report_fill("assets/report/summary.md", PARTS, report);
}
