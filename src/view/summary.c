#include "view/summary.h"

#include "base/text.h"
#include "view/blocks.h"
#include "view/digest.h"

enum {
	OBJECTIVE_BYTES = 300,
	SCREEN_TASKS = 7,
	SCREEN_CHECKS = 6,
	SCREEN_ITEMS = 4,
	SUMMARY_LINES = 12,
	SUMMARY_ITEMS = 50,
};

static void put_field(Pen *pen, const char *label, const char *text)
{
	if (text_is_empty(text))
		return;
	block_label(pen, label);
	pen_wrap(pen, TONE_PLAIN, text);
}

static void put_reason(Pen *pen, const json_t *status)
{
	bool asks = text_equal(json_get_string(json_object_get(status, "hold"), "kind"), "ask");
	put_field(pen, asks ? "Question" : "Why", digest_reason(status));
}

void view_summary(const json_t *status, bool colour, int columns, GString *out)
{
	Pen pen = { out, colour, columns };
	const json_t *tasks = json_object_get(status, "tasks");
	g_autofree char *changes = digest_changes(status, SUMMARY_LINES);
	g_autofree char *spend = digest_spend(status);
	block_headline(&pen, status);
	pen_end(&pen);
	put_reason(&pen, status);
	block_checks(&pen, status, SUMMARY_LINES);
	if (json_array_size(tasks) > 1 || digest_count(tasks, "blocked"))
		block_tasks(&pen, status, SUMMARY_LINES);
	put_field(&pen, "Changes", json_get_string(status, "fingerprint") ? changes : NULL);
	put_field(&pen, "Spend", spend);
	block_remarks(&pen, status, SUMMARY_ITEMS);
	block_next(&pen, status);
}

void view_status(const json_t *status, bool colour, int columns, GString *out)
{
	Pen pen = { out, colour, columns };
	g_autofree char *objective = text_preview(json_get_string(status, "objective"), OBJECTIVE_BYTES);
	g_autofree char *changes = digest_changes(status, SCREEN_ITEMS);
	block_headline(&pen, status);
	pen_end(&pen);
	block_label(&pen, "Goal");
	pen_put(&pen, TONE_PLAIN, objective);
	pen_end(&pen);
	put_reason(&pen, status);
	block_budgets(&pen, status, false);
	block_tasks(&pen, status, SCREEN_TASKS);
	block_checks(&pen, status, SCREEN_CHECKS);
	put_field(&pen, "Changes", changes);
	block_remarks(&pen, status, SCREEN_ITEMS);
	block_next(&pen, status);
}

void view_status_line(const json_t *status, bool colour, int columns, GString *out)
{
	Pen pen = { out, colour, columns };
	const json_t *tasks = json_object_get(status, "tasks"), *predicates = json_object_get(status, "predicates");
	g_autoptr(GPtrArray) budgets = digest_budgets(status);
	const Budget *iterations = budgets->pdata[0];
	size_t passed = 0;
	EACH_JSON (predicate, predicates)
		passed += digest_check(status, predicate).tone == TONE_GOOD;
	block_headline(&pen, status);
	pen_printf(&pen, TONE_PLAIN, " · iteration %s/%s · tasks %zu/%zu · last checks %zu/%zu", iterations->used,
	           iterations->limit, digest_count(tasks, "verified"), json_array_size(tasks), passed,
	           json_array_size(predicates));
	pen_end(&pen);
}
