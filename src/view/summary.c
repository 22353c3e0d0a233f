#include "view/summary.h"

#include "base/clock.h"
#include "base/text.h"
#include "view/blocks.h"
#include "view/digest.h"
#include "view/timeline.h"

enum {
	OBJECTIVE_BYTES = 300,
	SCREEN_TASKS = 7,
	SCREEN_CHECKS = 6,
	SCREEN_ITEMS = 4,
	SUMMARY_LINES = 12,
	SUMMARY_ITEMS = 50,
	LIST_OBJECTIVE_BYTES = 160,
};

void view_summary(const json_t *status, bool colour, int columns, GString *out)
{
	Pen pen = { out, colour, columns };
	const json_t *tasks = json_object_get(status, "tasks");
	g_autofree char *changes = digest_changes(status, SUMMARY_LINES);
	g_autofree char *spend = digest_spend(status);
	block_headline(&pen, status);
	pen_end(&pen);
	block_reason(&pen, status);
	block_checks(&pen, status, SUMMARY_LINES);
	if (json_array_size(tasks) > 1 || digest_count(tasks, "blocked"))
		block_tasks(&pen, status, SUMMARY_LINES);
	block_field(&pen, "Changes", json_get_string(status, "fingerprint") ? changes : NULL);
	block_field(&pen, "Spend", spend);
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
	block_reason(&pen, status);
	block_budgets(&pen, status, false);
	block_tasks(&pen, status, SCREEN_TASKS);
	block_checks(&pen, status, SCREEN_CHECKS);
	block_field(&pen, "Changes", changes);
	block_remarks(&pen, status, SCREEN_ITEMS);
	block_next(&pen, status);
}

void view_status_line(const json_t *status, bool colour, int columns, GString *out)
{
	Pen pen = { out, colour, columns };
	const json_t *tasks = json_object_get(status, "tasks"), *predicates = json_object_get(status, "predicates");
	g_autoptr(GPtrArray) budgets = digest_budgets(status);
	const Budget *iterations = budgets->pdata[0];
	block_headline(&pen, status);
	pen_printf(&pen, TONE_PLAIN, " · iteration %s/%s · tasks %zu/%zu · last checks %zu/%zu", iterations->used,
	           iterations->limit, digest_count(tasks, "verified"), json_array_size(tasks),
	           digest_passed_checks(status), json_array_size(predicates));
	pen_end(&pen);
}

static Standing listed_standing(const json_t *goal)
{
	return json_get_string(goal, "damage") ? (Standing){ "damaged", "✗", TONE_BAD } : digest_goal(goal);
}

static void put_listed(Pen *pen, const json_t *goal, int standing_width, int name_width)
{
	Standing standing = listed_standing(goal);
	int64_t created_ms = 0;
	pen_printf(pen, standing.tone, "%s %-*s  ", standing.mark, standing_width, standing.word);
	pen_cell(pen, TONE_STRONG, name_width + 2, json_get_string(goal, "name"));
	if (json_get_string(goal, "damage") || !clock_parse(json_get_string(goal, "created_at"), &created_ms)) {
		pen_wrap(pen, TONE_PLAIN, json_get_string(goal, "damage"));
		return;
	}
	g_autofree char *created = timeline_time(created_ms, "%F %R");
	g_autofree char *objective = text_preview(json_get_string(goal, "objective"), LIST_OBJECTIVE_BYTES);
	pen_printf(pen, TONE_DIM, "%s  ", created);
	pen_put(pen, TONE_PLAIN, objective);
	pen_end(pen);
}

void view_goals(const json_t *goals, bool colour, int columns, GString *out)
{
	Pen pen = { out, colour, columns };
	int standing_width = 0, name_width = 0;
	EACH_JSON (goal, goals) {
		standing_width = MAX(standing_width, pen_width(listed_standing(goal).word));
		name_width = MAX(name_width, pen_width(json_get_string(goal, "name")));
	}
	EACH_JSON (goal, goals)
		put_listed(&pen, goal, standing_width, name_width);
	if (!json_array_size(goals))
		pen_wrap(&pen, TONE_PLAIN, "There is no goal here yet. Start one with `raphael run`.");
}
