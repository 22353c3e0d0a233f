#include "view/blocks.h"

#include "base/text.h"
#include "view/digest.h"
#include "view/remarks.h"

enum {
	MARGIN = 9,
	BUDGET_NAME_WIDTH = 11,
	BAR_WIDTH = 20,
	PAIRED_BAR_WIDTH = 8,
	WIDEST_ID = 28,
	WIDEST_OWNER = 16,
	STANDING_WIDTH = 10,
	GAP = 2,
};

void block_label(Pen *pen, const char *label)
{
	pen_cell(pen, TONE_STRONG, MARGIN, label);
}

void block_field(Pen *pen, const char *label, const char *text)
{
	if (text_is_empty(text))
		return;
	block_label(pen, label);
	pen_wrap(pen, TONE_PLAIN, text);
}

void block_reason(Pen *pen, const json_t *status)
{
	bool asks = text_equal(json_get_string(json_object_get(status, "hold"), "kind"), "ask");
	block_field(pen, asks ? "Question" : "Why", digest_reason(status));
}

void block_headline(Pen *pen, const json_t *status)
{
	Standing standing = digest_goal(status);
	pen_printf(pen, standing.tone, "%s %s  ", standing.mark, standing.word);
	pen_put(pen, TONE_STRONG, json_get_string(status, "goal_id"));
}

static void put_budget(Pen *pen, const Budget *budget, bool brief)
{
	pen_cell(pen, TONE_PLAIN, BUDGET_NAME_WIDTH, budget->name);
	if (budget->limit) {
		pen_bar(pen, digest_budget_tone(budget), brief ? PAIRED_BAR_WIDTH : BAR_WIDTH, budget->share);
		pen_printf(pen, TONE_PLAIN, " %s of %s", budget->used, budget->limit);
	} else {
		pen_put(pen, TONE_PLAIN, budget->used);
	}
	if (budget->note && !brief)
		pen_printf(pen, TONE_DIM, " (%s)", budget->note);
}

void block_budgets(Pen *pen, const json_t *status, bool paired)
{
	g_autoptr(GPtrArray) budgets = digest_budgets(status);
	for (guint i = 0; i < budgets->len; i++) {
		if (pen->column)
			pen_move_to(pen, MAX((pen->columns + MARGIN) / 2, pen->column + GAP));
		else
			block_label(pen, i ? NULL : "Budget");
		put_budget(pen, budgets->pdata[i], paired);
		if (!paired || i % 2 || i + 1 == budgets->len)
			pen_end(pen);
	}
}

/* All of the list in its own order if it fits, else the most urgent, leaving a line to count the rest. */
static json_t *those_that_fit(const json_t *list, size_t lines)
{
	if (json_array_size(list) <= lines)
		return json_incref((json_t *)list);
	json_auto_t *sorted = digest_by_urgency(list);
	json_t *kept = json_array();
	for (size_t i = 0; i + 1 < lines; i++)
		json_array_append(kept, json_array_get(sorted, i));
	return kept;
}

static int column_width(const json_t *list, const char *key, int most)
{
	int width = 0;
	EACH_JSON (item, list)
		width = MAX(width, pen_width(json_get_string(item, key)));
	return MIN(width, most);
}

static void put_cell(Pen *pen, Tone tone, int width, const char *text)
{
	pen_cell(pen, tone, width, text);
	pen_move_to(pen, pen->column + (width ? GAP : 0));
}

static void begin_item(Pen *pen, const char *label, Standing standing, const json_t *shown, const json_t *item)
{
	block_label(pen, item == json_array_get(shown, 0) ? label : NULL);
	pen_printf(pen, standing.tone, "%s ", standing.mark);
	put_cell(pen, TONE_PLAIN, column_width(shown, "id", pen->columns ? WIDEST_ID : G_MAXINT),
	         json_get_string(item, "id"));
}

static void count_the_rest(Pen *pen, const json_t *all, const json_t *shown, const char *done)
{
	if (json_array_size(shown) == json_array_size(all))
		return;
	block_label(pen, NULL);
	pen_printf(pen, TONE_DIM, "and %zu more; %zu of %zu %s", json_array_size(all) - json_array_size(shown),
	           digest_count(all, done), json_array_size(all), done);
	pen_end(pen);
}

void block_tasks(Pen *pen, const json_t *status, size_t lines)
{
	const json_t *tasks = json_object_get(status, "tasks");
	json_auto_t *shown = those_that_fit(tasks, MAX(lines, 2));
	int owner_width = column_width(shown, "owner", WIDEST_OWNER);
	EACH_JSON (task, shown) {
		Standing standing = digest_task(status, task);
		begin_item(pen, "Tasks", standing, shown, task);
		pen_cell(pen, standing.tone, STANDING_WIDTH + 1, standing.word);
		put_cell(pen, TONE_PLAIN, owner_width, json_get_string(task, "owner"));
		pen_put(pen, TONE_DIM, digest_task_detail(task));
		pen_end(pen);
	}
	count_the_rest(pen, tasks, shown, "verified");
}

void block_checks(Pen *pen, const json_t *status, size_t lines)
{
	json_auto_t *predicates = digest_checks(status);
	json_auto_t *shown = those_that_fit(predicates, MAX(lines, 2));
	EACH_JSON (predicate, shown) {
		Standing standing = digest_check(status, predicate);
		g_autofree char *evidence = digest_evidence(status, predicate);
		begin_item(pen, "Checks", standing, shown, predicate);
		pen_wrap(pen, standing.tone, evidence);
	}
	count_the_rest(pen, predicates, shown, "passed");
}

static void put_remark(Pen *pen, const Remark *remark, size_t items)
{
	size_t count = strings_count(remark->items);
	block_label(pen, remark->label);
	pen_wrap(pen, remark->tone, remark->text);
	for (size_t i = 0; i < count && i < items; i++) {
		pen_move_to(pen, MARGIN);
		pen_put(pen, TONE_DIM, "- ");
		pen_wrap(pen, TONE_PLAIN, remark->items[i]);
	}
	if (count > items) {
		pen_move_to(pen, MARGIN);
		pen_printf(pen, TONE_DIM, "and %zu more, which `raphael status --json` lists", count - items);
		pen_end(pen);
	}
	if (remark->command) {
		pen_move_to(pen, MARGIN);
		pen_whole(pen, TONE_LIVE, remark->command);
	}
}

void block_remarks(Pen *pen, const json_t *status, size_t items)
{
	g_autoptr(GPtrArray) remarks = remarks_of(status);
	EACH (Remark, remark, remarks)
		put_remark(pen, remark, items);
}

void block_next(Pen *pen, const json_t *status)
{
	const json_t *next = json_object_get(status, "next");
	if (!json_is_object(next))
		return;
	block_label(pen, "Next");
	pen_wrap(pen, TONE_PLAIN, json_get_string(next, "message"));
	pen_move_to(pen, MARGIN);
	pen_whole(pen, TONE_LIVE, json_get_string(next, "command"));
}
