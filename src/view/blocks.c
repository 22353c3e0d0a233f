#include "view/blocks.h"

#include "base/text.h"
#include "view/remarks.h"

enum {
	MARGIN = 9,
	BUDGET_NAME_WIDTH = 11,
	BAR_WIDTH = 20,
	PAIRED_BAR_WIDTH = 8,
	WIDEST_ID = 28,
	WIDEST_OWNER = 16,
	BADGE_WIDTH = 10,
	GAP = 2,
};

void block_label(Printer *printer, const char *label)
{
	printer_cell(printer, TONE_STRONG, MARGIN, label);
}

void block_field(Printer *printer, const char *label, const char *text)
{
	if (text_is_empty(text))
		return;
	block_label(printer, label);
	printer_wrap(printer, TONE_PLAIN, text);
}

void block_reason(Printer *printer, const Status *status)
{
	bool asks = status->hold.kind == STATUS_HOLD_ASK;
	block_field(printer, asks ? "Question" : "Why", wording_reason(status));
}

void block_headline(Printer *printer, const Status *status)
{
	Badge badge = badge_of_goal(status);
	printer_printf(printer, badge.tone, "%s %s  ", badge.mark, badge.word);
	printer_put(printer, TONE_STRONG, status->goal_id);
}

static void put_budget(Printer *printer, const BudgetUse *budget, bool brief)
{
	printer_cell(printer, TONE_PLAIN, BUDGET_NAME_WIDTH, budget->name);
	if (budget->limit) {
		printer_bar(printer, budget_use_tone(budget), brief ? PAIRED_BAR_WIDTH : BAR_WIDTH, budget->share);
		printer_printf(printer, TONE_PLAIN, " %s of %s", budget->used, budget->limit);
	} else {
		printer_put(printer, TONE_PLAIN, budget->used);
	}
	if (budget->note && !brief)
		printer_printf(printer, TONE_DIM, " (%s)", budget->note);
}

void block_budgets(Printer *printer, const Status *status, bool paired)
{
	g_autoptr(GPtrArray) budgets = budget_uses(status);
	for (guint i = 0; i < budgets->len; i++) {
		if (printer->column)
			printer_move_to(printer, MAX((printer->columns + MARGIN) / 2, printer->column + GAP));
		else
			block_label(printer, i ? NULL : "Budget");
		put_budget(printer, budgets->pdata[i], paired);
		if (!paired || i % 2 || i + 1 == budgets->len)
			printer_end_line(printer);
	}
}

/* The whole list in its own order if it fits; otherwise the most urgent, leaving a line to count the rest. */
static GPtrArray *those_that_fit(const GPtrArray *all, const GPtrArray *by_urgency, size_t lines)
{
	GPtrArray *shown = g_ptr_array_new();
	lines = MAX(lines, 2);
	bool fits = record_list_count(all) <= lines;
	const GPtrArray *source = fits ? all : by_urgency;
	EACH (void, item, source)
		if (fits || shown->len + 1 < lines)
			g_ptr_array_add(shown, item);
	return shown;
}

/* A column of width 0 is left out, with its gap. */
static void put_cell(Printer *printer, int width, const char *text)
{
	printer_cell(printer, TONE_PLAIN, width, text);
	if (width)
		printer_move_to(printer, printer->column + GAP);
}

static void begin_item(Printer *printer, const char *label, Badge badge, int id_width, const char *id)
{
	block_label(printer, label);
	printer_printf(printer, badge.tone, "%s ", badge.mark);
	put_cell(printer, printer->columns ? MIN(id_width, WIDEST_ID) : id_width, id);
}

static void count_the_rest(Printer *printer, size_t all, size_t shown, size_t done, ItemStatus done_status)
{
	if (shown == all)
		return;
	block_label(printer, NULL);
	printer_printf(printer, TONE_DIM, "and %zu more; %zu of %zu %s", all - shown, done, all,
	               ITEM_STATUS_NAMES[done_status]);
	printer_end_line(printer);
}

void block_tasks(Printer *printer, const Status *status, size_t lines)
{
	g_autoptr(GPtrArray) by_urgency = status_tasks_by_urgency(status);
	g_autoptr(GPtrArray) shown = those_that_fit(status->tasks, by_urgency, lines);
	int id_width = 0, owner_width = 0;
	EACH (StatusTask, task, shown) {
		id_width = MAX(id_width, printer_width(task->id));
		owner_width = MAX(owner_width, printer_width(task->owner));
	}
	const char *label = "Tasks";
	EACH (StatusTask, task, shown) {
		Badge badge = badge_of_task(status, task);
		begin_item(printer, label, badge, id_width, task->id);
		printer_cell(printer, badge.tone, BADGE_WIDTH + 1, badge.word);
		put_cell(printer, MIN(owner_width, WIDEST_OWNER), task->owner);
		printer_put(printer, TONE_DIM, wording_task_detail(task));
		printer_end_line(printer);
		label = NULL;
	}
	count_the_rest(printer, by_urgency->len, shown->len, status_count_tasks(status, ITEM_VERIFIED), ITEM_VERIFIED);
}

void block_checks(Printer *printer, const Status *status, size_t lines)
{
	g_autoptr(GPtrArray) by_urgency = status_checks_by_urgency(status);
	g_autoptr(GPtrArray) shown = those_that_fit(status->predicates, by_urgency, lines);
	int id_width = 0;
	EACH (StatusCheck, check, shown)
		id_width = MAX(id_width, printer_width(check->id));
	const char *label = "Checks";
	EACH (StatusCheck, check, shown) {
		Badge badge = badge_of_check(status, check);
		g_autofree char *evidence = wording_evidence(status, check);
		begin_item(printer, label, badge, id_width, check->id);
		printer_wrap(printer, badge.tone, evidence);
		label = NULL;
	}
	count_the_rest(printer, by_urgency->len, shown->len, status_count_checks(status, ITEM_PASSED), ITEM_PASSED);
}

static void put_remark(Printer *printer, const Remark *remark, size_t items)
{
	size_t count = strings_count(remark->items);
	block_label(printer, remark->label);
	printer_wrap(printer, remark->tone, remark->text);
	for (size_t i = 0; i < count && i < items; i++) {
		printer_move_to(printer, MARGIN);
		printer_put(printer, TONE_DIM, "- ");
		printer_wrap(printer, TONE_PLAIN, remark->items[i]);
	}
	if (count > items) {
		printer_move_to(printer, MARGIN);
		printer_printf(printer, TONE_DIM, "and %zu more, which `raphael status --json` lists", count - items);
		printer_end_line(printer);
	}
	if (remark->command) {
		printer_move_to(printer, MARGIN);
		printer_unbroken(printer, TONE_LIVE, remark->command);
	}
}

void block_remarks(Printer *printer, const Status *status, size_t items)
{
	g_autoptr(GPtrArray) remarks = remarks_of(status);
	EACH (Remark, remark, remarks)
		put_remark(printer, remark, items);
}

void block_next(Printer *printer, const Status *status)
{
	if (!status->next.message)
		return;
	block_label(printer, "Next");
	printer_wrap(printer, TONE_PLAIN, status->next.message);
	printer_move_to(printer, MARGIN);
	g_autofree char *line = status_next_line(status);
	printer_unbroken(printer, TONE_LIVE, line);
}
