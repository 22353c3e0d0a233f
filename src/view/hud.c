#include "view/hud.h"

#include "base/clock.h"
#include "base/text.h"
#include "view/blocks.h"
#include "view/digest.h"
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

static void put_sparkline(Pen *pen, const Hud *hud, guint width)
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
	for (guint i = 0; i < count; i++)
		pen_put(pen, TONE_LIVE,
		        LEVELS[high > low ? (int)((points[i].value - low) / (high - low) * 7 + 0.5) : 0]);
	pen_printf(pen, TONE_PLAIN, " %s ", series->by_metric ? "measure" : "failures");
	if (high > low)
		pen_printf(pen, TONE_PLAIN, "%.6g → ", points->value);
	pen_printf(pen, TONE_PLAIN, "%.6g", points[count - 1].value);
	pen_printf(pen, TONE_DIM, " (%s)", series->predicate);
}

static char *age_words(int64_t age_ms)
{
	if (age_ms < MINUTE_MS)
		return g_strdup_printf("%" PRId64 " s", MAX(age_ms, 0) / SECOND_MS);
	return age_ms < HOUR_MS ? g_strdup_printf("%" PRId64 " min", age_ms / MINUTE_MS)
	                        : clock_format_duration(age_ms);
}

static void put_activity(Pen *pen, const Hud *hud)
{
	int64_t event_ms = json_get_integer(hud->last_event, "at_ms"),
	        noted_ms = json_get_integer(hud->activity, "at_ms");
	Tone tone = TONE_PLAIN;
	g_autofree char *age = age_words(hud->now_ms - MAX(event_ms, noted_ms));
	g_autofree char *words = noted_ms > event_ms ? g_strdup(json_get_string(hud->activity, "text"))
	                                             : timeline_describe(hud->last_event, LINE_BYTES, &tone);
	pen_printf(pen, TONE_DIM, "%s ago  ", age);
	pen_put(pen, tone == TONE_DIM ? TONE_PLAIN : tone, words);
	pen_end(pen);
}

static char *agent_words(const json_t *status)
{
	const json_t *subagents = json_object_get(status, "subagents");
	g_auto(GStrv) agents = NULL;
	EACH_JSON (call, json_object_get(status, "calls")) {
		const char *task = json_get_string(call, "task");
		g_autofree char *words = g_strconcat(json_get_string(call, "role"), task ? " on " : NULL, task, NULL);
		if (text_equal(json_get_string(status, "runner"), "alive"))
			strings_add(&agents, words);
	}
	EACH_JSON (subagent, subagents) {
		const char *type = json_get_string(subagent, "type");
		g_autofree char *words = g_strconcat("sub-agent ", type ? type : json_get_string(subagent, "id"), NULL);
		strings_add(&agents, words);
	}
	return strings_summary(agents, SIZE_MAX);
}

/* Each host has its own shape for it. */
static void add_quota_words(GString *words, const json_t *quota)
{
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)quota, key, value) {
		g_autofree char *name = g_strdelimit(g_strdup(key), "_", ' ');
		if (json_is_object(value)) {
			g_string_append_printf(words, "%s%s:", words->len ? "; " : "", name);
			add_quota_words(words, value);
		} else if (json_is_number(value) || json_is_string(value)) {
			g_autofree char *number = json_format(value, 0);
			g_string_append_printf(words, "%s%s %s",
			                       !words->len                         ? ""
			                       : g_str_has_suffix(words->str, ":") ? " "
			                                                           : ", ",
			                       name, json_is_string(value) ? json_string_value(value) : number);
		}
	}
}

static void put_top(Pen *pen, const Hud *hud)
{
	g_autofree char *objective = text_preview(json_get_string(hud->status, "objective"), LINE_BYTES);
	block_headline(pen, hud->status);
	pen_end(pen);
	block_field(pen, "Goal", objective);
	block_reason(pen, hud->status);
	block_budgets(pen, hud->status, pen->columns >= PAIRED_BUDGETS_COLUMNS);
}

static void put_bottom(Pen *pen, const Hud *hud)
{
	g_autofree char *agents = agent_words(hud->status);
	g_auto(GStrv) violations = json_to_strings(json_object_get(hud->status, "violations"));
	g_autofree char *violated = strings_summary(violations, BRIEF_ROWS);
	g_autoptr(GString) quota = g_string_new(NULL);
	add_quota_words(quota, json_object_get(hud->activity, "quota"));
	if (hud->history->latest) {
		block_label(pen, "Measure");
		put_sparkline(pen, hud, SPARKLINE_WIDTH);
		pen_end(pen);
	}
	block_field(pen, "Agents", agents);
	block_field(pen, "Quota", quota->str);
	if (*violations) {
		block_label(pen, "Scope");
		pen_printf(pen, TONE_BAD, "violations: %s", violated);
		pen_end(pen);
	}
	block_label(pen, "Last");
	put_activity(pen, hud);
	block_next(pen, hud->status);
}

static size_t count_lines(const GString *text)
{
	size_t count = 0;
	for (const char *at = text->str; (at = strchr(at, '\n')); at++)
		count++;
	return count;
}

static bool put_whole(Pen *pen, const Hud *hud, size_t rows)
{
	g_autoptr(GString) top = g_string_new(NULL);
	g_autoptr(GString) bottom = g_string_new(NULL);
	put_top(&(Pen){ top, pen->colour, pen->columns, .cuts = true }, hud);
	put_bottom(&(Pen){ bottom, pen->colour, pen->columns, .cuts = true }, hud);
	size_t tasks = json_array_size(json_object_get(hud->status, "tasks"));
	size_t checks = json_array_size(json_object_get(hud->status, "predicates"));
	size_t taken = count_lines(top) + count_lines(bottom);
	if (taken + MIN(tasks, FEWEST_ITEM_LINES) + MIN(checks, FEWEST_ITEM_LINES) > rows)
		return false;
	size_t left = rows - taken, task_share = MIN(tasks, MAX(left * 2 / 3, FEWEST_ITEM_LINES));
	size_t check_lines = MIN(checks, MAX(left - task_share, FEWEST_ITEM_LINES));
	g_string_append(pen->out, top->str);
	block_tasks(pen, hud->status, left - check_lines);
	block_checks(pen, hud->status, check_lines);
	g_string_append(pen->out, bottom->str);
	return true;
}

static void put_brief_spend(Pen *pen, const json_t *status)
{
	g_autoptr(GPtrArray) budgets = digest_budgets(status);
	EACH (Budget, budget, budgets)
		pen_printf(pen, budget->share >= 0.8 ? digest_budget_tone(budget) : TONE_PLAIN, "%s%s %s%s%s",
		           pen->column ? SEPARATOR : "", budget->name, budget->used, budget->limit ? "/" : "",
		           budget->limit ? budget->limit : "");
	pen_end(pen);
}

static void put_brief_headline(Pen *pen, const json_t *status)
{
	const json_t *tasks = json_object_get(status, "tasks");
	size_t subagents = json_array_size(json_object_get(status, "subagents"));
	block_headline(pen, status);
	pen_printf(pen, TONE_PLAIN, SEPARATOR "tasks %zu/%zu", digest_count(tasks, "verified"), json_array_size(tasks));
	if (subagents)
		pen_printf(pen, TONE_LIVE, SEPARATOR "sub-agents %zu", subagents);
	EACH_JSON (task, tasks)
		if (json_get_string(task, "owner") && json_get_bool(status, "active"))
			pen_printf(pen, TONE_LIVE, SEPARATOR "%s (%s)", json_get_string(task, "id"),
			           json_get_string(task, "owner"));
	pen_end(pen);
}

static void put_brief_checks(Pen *pen, const Hud *hud)
{
	const json_t *predicates = json_object_get(hud->status, "predicates");
	size_t passed = digest_passed_checks(hud->status);
	pen_printf(pen, passed == json_array_size(predicates) ? TONE_GOOD : TONE_PLAIN, "last checks %zu/%zu", passed,
	           json_array_size(predicates));
	if (hud->history->latest) {
		pen_put(pen, TONE_PLAIN, SEPARATOR);
		put_sparkline(pen, hud, BRIEF_SPARKLINE_WIDTH);
	}
	pen_end(pen);
}

static void put_brief(Pen *pen, const Hud *hud, int rows)
{
	const char *reason = digest_reason(hud->status);
	put_brief_headline(pen, hud->status);
	if (rows >= BRIEF_ROWS - 1)
		put_brief_spend(pen, hud->status);
	if (rows >= BRIEF_ROWS)
		put_brief_checks(pen, hud);
	if (rows > 1 && *reason)
		pen_whole(pen, digest_goal(hud->status).tone, reason);
	if (rows > (*reason ? BRIEF_ROWS : 1))
		put_activity(pen, hud);
}

void view_hud(const Hud *hud, bool colour, int rows, int columns, GString *out)
{
	Pen pen = { out, colour, columns, .cuts = true };
	if (!put_whole(&pen, hud, (size_t)rows))
		put_brief(&pen, hud, rows);
}
