#include "view/hud.h"

#include "base/clock.h"
#include "base/text.h"
#include "view/blocks.h"
#include "view/timeline.h"

#include <inttypes.h>

enum {
	LINE_BYTES = 1000,
	SPARKLINE_WIDTH = 32,
	BRIEF_SPARKLINE_WIDTH = 12,
	PAIRED_BUDGETS_COLUMNS = 80,
	FEWEST_ITEM_LINES = 2,
	BRIEF_ROWS = 4,
};

#define SEPARATOR " · "

static void put_sparkline(Printer *printer, const Hud *hud, guint width)
{
	static const char *const LEVELS[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	const Series *series = hud->history->latest;
	guint count = MIN(series->points->len, width);
	const Point *points = &g_array_index(series->points, Point, series->points->len - count);
	double low = points->value, high = low;
	for (guint i = 0; i < count; i++) {
		low = MIN(low, points[i].value);
		high = MAX(high, points[i].value);
	}
	for (guint i = 0; i < count; i++) {
		double height = high > low ? (points[i].value - low) / (high - low) : 0;
		printer_put(printer, TONE_LIVE, LEVELS[(int)(height * 7 + 0.5)]);
	}
	printer_printf(printer, TONE_PLAIN, " %s ", series->by_metric ? "measure" : "failures");
	if (high > low)
		printer_printf(printer, TONE_PLAIN, "%.6g → ", points->value);
	printer_printf(printer, TONE_PLAIN, "%.6g", points[count - 1].value);
	printer_printf(printer, TONE_DIM, " (%s)", series->predicate);
}

static char *age_words(int64_t age_ms)
{
	if (age_ms < MINUTE_MS)
		return g_strdup_printf("%" PRId64 " s", MAX(age_ms, 0) / SECOND_MS);
	if (age_ms < HOUR_MS)
		return g_strdup_printf("%" PRId64 " min", age_ms / MINUTE_MS);
	return clock_format_duration(age_ms);
}

/* The last event, or what an agent last did, whichever is newer. */
static void put_activity(Printer *printer, const Hud *hud)
{
	int64_t at_ms = hud->activity->at_ms;
	Tone tone = TONE_PLAIN;
	g_autofree char *words = NULL;
	if (hud->last_event && hud->last_event->event.at_ms >= at_ms) {
		at_ms = hud->last_event->event.at_ms;
		words = timeline_describe(hud->last_event, LINE_BYTES, &tone);
	} else {
		words = g_strdup(hud->activity->text);
	}
	g_autofree char *age = age_words(hud->now_ms - at_ms);
	printer_printf(printer, TONE_DIM, "%s ago  ", age);
	printer_put(printer, tone == TONE_DIM ? TONE_PLAIN : tone, words);
	printer_end_line(printer);
}

static char *call_words(const StatusCall *call)
{
	if (call->task)
		return g_strdup_printf("%s on %s", ROLE_NAMES[call->role], call->task);
	return g_strdup(ROLE_NAMES[call->role]);
}

static char *agent_words(const Status *status)
{
	g_auto(GStrv) agents = NULL;
	if (status->runner == STATUS_RUNNER_ALIVE) {
		EACH (StatusCall, call, status->calls) {
			g_autofree char *words = call_words(call);
			strings_add(&agents, words);
		}
	}
	EACH (StatusSubagent, subagent, status->subagents) {
		g_autofree char *words =
		        g_strconcat("sub-agent ", subagent->type ? subagent->type : subagent->id, NULL);
		strings_add(&agents, words);
	}
	return strings_summary(agents, SIZE_MAX);
}

/*
 * Each agent program has its own shape for a quota, so all its strings and numbers are listed: "a: b 1, c 2; d: e 3".
 * `*separator` is what goes before the next of them.
 */
static void add_quota_words(GString *words, const json_t *quota, const char **separator)
{
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)quota, key, value) {
		g_autofree char *name = g_strdelimit(g_strdup(key), "_", ' ');
		if (json_is_object(value)) {
			g_string_append_printf(words, "%s%s:", words->len ? "; " : "", name);
			*separator = " ";
			add_quota_words(words, value, separator);
		} else if (json_is_number(value) || json_is_string(value)) {
			g_autofree char *text =
			        json_is_string(value) ? g_strdup(json_string_value(value)) : json_format(value, 0);
			g_string_append_printf(words, "%s%s %s", *separator, name, text);
			*separator = ", ";
		}
	}
}

static void put_top(Printer *printer, const Hud *hud)
{
	g_autofree char *objective = text_preview(hud->status->objective, LINE_BYTES);
	block_headline(printer, hud->status);
	printer_end_line(printer);
	block_field(printer, "Goal", objective);
	block_reason(printer, hud->status);
	block_budgets(printer, hud->status, printer->columns >= PAIRED_BUDGETS_COLUMNS);
}

static void put_bottom(Printer *printer, const Hud *hud)
{
	g_autofree char *agents = agent_words(hud->status);
	g_autofree char *violated = strings_summary(hud->status->violations, BRIEF_ROWS);
	g_autoptr(GString) quota = g_string_new(NULL);
	const char *separator = "";
	add_quota_words(quota, hud->activity->quota, &separator);
	if (hud->history->latest) {
		block_label(printer, "Measure");
		put_sparkline(printer, hud, SPARKLINE_WIDTH);
		printer_end_line(printer);
	}
	block_field(printer, "Agents", agents);
	block_field(printer, "Quota", quota->str);
	if (strings_count(hud->status->violations)) {
		block_label(printer, "Scope");
		printer_printf(printer, TONE_BAD, "violations: %s", violated);
		printer_end_line(printer);
	}
	block_label(printer, "Last");
	put_activity(printer, hud);
	block_next(printer, hud->status);
}

static size_t count_lines(const GString *text)
{
	size_t count = 0;
	for (const char *at = text->str; (at = strchr(at, '\n')); at++)
		count++;
	return count;
}

/* False, with nothing written, if it does not fit. */
static bool put_full(Printer *printer, const Hud *hud, size_t rows)
{
	g_autoptr(GString) top = g_string_new(NULL);
	g_autoptr(GString) bottom = g_string_new(NULL);
	put_top(&(Printer){ top, printer->colour, printer->columns, .cuts_lines = true }, hud);
	put_bottom(&(Printer){ bottom, printer->colour, printer->columns, .cuts_lines = true }, hud);
	size_t tasks = record_list_count(hud->status->tasks);
	size_t checks = record_list_count(hud->status->predicates);
	size_t taken = count_lines(top) + count_lines(bottom);
	if (taken + MIN(tasks, FEWEST_ITEM_LINES) + MIN(checks, FEWEST_ITEM_LINES) > rows)
		return false;
	size_t left = rows - taken, task_share = MIN(tasks, MAX(left * 2 / 3, FEWEST_ITEM_LINES));
	size_t check_lines = MIN(checks, MAX(left - task_share, FEWEST_ITEM_LINES));
	g_string_append(printer->out, top->str);
	block_tasks(printer, hud->status, left - check_lines);
	block_checks(printer, hud->status, check_lines);
	g_string_append(printer->out, bottom->str);
	return true;
}

static void put_brief_spend(Printer *printer, const Status *status)
{
	g_autoptr(GPtrArray) budgets = budget_uses(status);
	EACH (BudgetUse, budget, budgets) {
		Tone tone = budget_use_tone(budget);
		g_autofree char *amount =
		        budget->limit ? g_strconcat(budget->used, "/", budget->limit, NULL) : g_strdup(budget->used);
		printer_printf(printer, tone == TONE_LIVE ? TONE_PLAIN : tone, "%s%s %s",
		               printer->column ? SEPARATOR : "", budget->name, amount);
	}
	printer_end_line(printer);
}

static void put_brief_headline(Printer *printer, const Status *status)
{
	size_t subagents = record_list_count(status->subagents);
	block_headline(printer, status);
	printer_printf(printer, TONE_PLAIN, SEPARATOR "tasks %zu/%zu", status_count_tasks(status, ITEM_VERIFIED),
	               record_list_count(status->tasks));
	if (subagents)
		printer_printf(printer, TONE_LIVE, SEPARATOR "sub-agents %zu", subagents);
	EACH (StatusTask, task, status->tasks)
		if (task->owner && status->active)
			printer_printf(printer, TONE_LIVE, SEPARATOR "%s (%s)", task->id, task->owner);
	printer_end_line(printer);
}

static void put_brief_checks(Printer *printer, const Hud *hud)
{
	size_t all = record_list_count(hud->status->predicates);
	size_t passed = status_count_checks(hud->status, ITEM_PASSED);
	printer_printf(printer, passed == all ? TONE_GOOD : TONE_PLAIN, "last checks %zu/%zu", passed, all);
	if (hud->history->latest) {
		printer_put(printer, TONE_PLAIN, SEPARATOR);
		put_sparkline(printer, hud, BRIEF_SPARKLINE_WIDTH);
	}
	printer_end_line(printer);
}

static void put_brief(Printer *printer, const Hud *hud, int rows)
{
	const char *reason = wording_reason(hud->status);
	put_brief_headline(printer, hud->status);
	if (rows >= BRIEF_ROWS - 1)
		put_brief_spend(printer, hud->status);
	if (rows >= BRIEF_ROWS)
		put_brief_checks(printer, hud);
	if (rows > 1 && *reason)
		printer_unbroken(printer, badge_of_goal(hud->status).tone, reason);
	if (rows > (*reason ? BRIEF_ROWS : 1))
		put_activity(printer, hud);
}

void view_hud(const Hud *hud, bool colour, int rows, int columns, GString *out)
{
	Printer printer = { out, colour, columns, .cuts_lines = true };
	if (!put_full(&printer, hud, (size_t)rows))
		put_brief(&printer, hud, rows);
}
