#include "view/summary.h"

#include "base/clock.h"
#include "base/text.h"
#include "view/attempts.h"
#include "view/blocks.h"

enum {
	OBJECTIVE_BYTES = 300,
	SCREEN_TASKS = 7,
	SCREEN_CHECKS = 6,
	SCREEN_ITEMS = 4,
	SUMMARY_LINES = 12,
	SUMMARY_ITEMS = 50,
	LIST_OBJECTIVE_BYTES = 160,
};

static void put_best(Printer *printer, const Status *status)
{
	g_autofree char *best = attempts_name_best(status);
	block_field(printer, "Best", best);
}

void view_summary(const json_t *status_json, bool colour, int columns, GString *out)
{
	g_autoptr(Status) status = status_from_json(status_json);
	Printer printer = { out, colour, columns };
	g_autofree char *changes = wording_changes(status, SUMMARY_LINES);
	g_autofree char *spend = wording_spend(status);
	block_headline(&printer, status);
	printer_end_line(&printer);
	block_reason(&printer, status);
	block_checks(&printer, status, SUMMARY_LINES);
	put_best(&printer, status);
	if (record_list_count(status->tasks) > 1 || status_count_tasks(status, ITEM_BLOCKED))
		block_tasks(&printer, status, SUMMARY_LINES);
	if (status->fingerprint)
		block_field(&printer, "Changes", changes);
	block_field(&printer, "Spend", spend);
	block_remarks(&printer, status, SUMMARY_ITEMS);
	block_next(&printer, status);
}

void view_status(const json_t *status_json, bool colour, int columns, GString *out)
{
	g_autoptr(Status) status = status_from_json(status_json);
	Printer printer = { out, colour, columns };
	g_autofree char *objective = text_preview(status->objective, OBJECTIVE_BYTES);
	g_autofree char *changes = wording_changes(status, SCREEN_ITEMS);
	block_headline(&printer, status);
	printer_end_line(&printer);
	block_label(&printer, "Goal");
	printer_put(&printer, TONE_PLAIN, objective);
	printer_end_line(&printer);
	block_reason(&printer, status);
	block_budgets(&printer, status, false);
	block_tasks(&printer, status, SCREEN_TASKS);
	block_checks(&printer, status, SCREEN_CHECKS);
	put_best(&printer, status);
	block_field(&printer, "Changes", changes);
	block_remarks(&printer, status, SCREEN_ITEMS);
	block_next(&printer, status);
}

void view_status_line(const json_t *status_json, bool colour, int columns, GString *out)
{
	g_autoptr(Status) status = status_from_json(status_json);
	Printer printer = { out, colour, columns };
	g_autoptr(GPtrArray) budgets = budget_uses(status);
	const BudgetUse *iterations = budgets->pdata[0];
	block_headline(&printer, status);
	printer_printf(&printer, TONE_PLAIN, " · iteration %s/%s · tasks %zu/%zu · last checks %zu/%zu",
	               iterations->used, iterations->limit, status_count_tasks(status, ITEM_VERIFIED),
	               record_list_count(status->tasks), status_count_checks(status, ITEM_PASSED),
	               record_list_count(status->predicates));
	printer_end_line(&printer);
}

static Badge listed_badge(const ListedGoal *goal)
{
	if (goal->moved)
		return (Badge){ "moved", "!", TONE_WARN };
	if (goal->damage)
		return (Badge){ "damaged", "✗", TONE_BAD };
	return badge_of_goal(goal->status);
}

static void put_listed(Printer *printer, const ListedGoal *goal, int badge_width, int name_width)
{
	Badge badge = listed_badge(goal);
	int64_t created_ms = 0;
	printer_printf(printer, badge.tone, "%s %-*s  ", badge.mark, badge_width, badge.word);
	int name_column = printer->column;
	printer_cell(printer, TONE_STRONG, name_width + 2, goal->name);
	if (goal->damage || !clock_parse(goal->status->created_at, &created_ms)) {
		printer_wrap(printer, TONE_PLAIN, goal->damage);
		return;
	}
	g_autofree char *created = wording_time(created_ms, "%F %R");
	g_autofree char *objective = text_preview(goal->status->objective, LIST_OBJECTIVE_BYTES);
	printer_printf(printer, TONE_DIM, "%s  ", created);
	printer_put(printer, TONE_PLAIN, objective);
	printer_end_line(printer);
	if (goal->worktree) {
		printer_move_to(printer, name_column);
		printer_put(printer, TONE_DIM, "in ");
		printer_unbroken(printer, TONE_DIM, goal->worktree);
	}
}

void view_goals(const json_t *goals_json, bool colour, int columns, GString *out)
{
	g_autoptr(GPtrArray) goals = listed_goals_from_json(goals_json);
	Printer printer = { out, colour, columns };
	int badge_width = 0, name_width = 0;
	EACH (ListedGoal, goal, goals) {
		badge_width = MAX(badge_width, printer_width(listed_badge(goal).word));
		name_width = MAX(name_width, printer_width(goal->name));
	}
	EACH (ListedGoal, goal, goals)
		put_listed(&printer, goal, badge_width, name_width);
	if (!goals->len)
		printer_wrap(&printer, TONE_PLAIN, "There is no goal here yet. Start one with `raphael run`.");
}
