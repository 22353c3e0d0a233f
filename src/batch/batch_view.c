#include "batch/batch_view.h"

#include "base/clock.h"
#include "base/text.h"
#include "view/wording.h"

#include <inttypes.h>

enum {
	TABLE_ROWS = 16,
	ID_MAX_COLUMNS = 40,
	OUTCOME_COLUMNS = 13,
	DURATION_COLUMNS = 12,
};

static const Badge BADGES[BATCH_OUTCOME_COUNT] = {
	[BATCH_PENDING] = { "pending", "·", TONE_DIM },      [BATCH_RUNNING] = { "running", "▸", TONE_LIVE },
	[BATCH_SUCCEEDED] = { "succeeded", "✓", TONE_GOOD }, [BATCH_EXHAUSTED] = { "exhausted", "✗", TONE_BAD },
	[BATCH_BLOCKED] = { "blocked", "✗", TONE_BAD },      [BATCH_CANCELLED] = { "cancelled", "·", TONE_DIM },
	[BATCH_PAUSED] = { "paused", "!", TONE_WARN },       [BATCH_OUT_OF_TOTAL] = { "out of total", "!", TONE_WARN },
	[BATCH_FAILED] = { "failed", "✗", TONE_BAD },
};

static double cost_of(Spend spend)
{
	return (double)spend.cost_micros / MICROS;
}

static char *describe_counts(const GPtrArray *goals)
{
	g_auto(GStrv) parts = NULL;
	for (BatchOutcome outcome = 0; outcome < BATCH_OUTCOME_COUNT; outcome++) {
		size_t count = schedule_count(goals, outcome);
		g_autofree char *part = g_strdup_printf("%zu %s", count, BADGES[outcome].word);
		if (count)
			strings_add(&parts, part);
	}
	g_autofree char *all = wording_plural(goals->len, "goal");
	g_autofree char *joined = parts ? g_strjoinv(", ", parts) : NULL;
	return g_strjoin(": ", all, joined, NULL);
}

static char *describe_spend(const Batch *batch)
{
	const Total *total = &batch->total;
	int64_t unreported_cost = 0, unreported_tokens = 0;
	EACH (const BatchGoal, goal, batch->goals) {
		unreported_cost += goal->result.unreported_cost;
		unreported_tokens += goal->result.unreported_tokens;
	}
	g_autofree char *cost = wording_cost(cost_of(total->spent)), *cost_limit = wording_cost(cost_of(total->limit));
	GString *line = g_string_new("cost ");
	if (unreported_cost && !total->spent.cost_micros)
		g_string_append(line, "unknown");
	else
		g_string_append_printf(line, "%s%s", unreported_cost ? "at least " : "", cost);
	if (total->limit.cost_micros)
		g_string_append_printf(line, " of %s", cost_limit);
	if (unreported_tokens && !total->spent.tokens)
		g_string_append(line, ", tokens unknown");
	else
		g_string_append_printf(line, ", tokens %s%" PRId64, unreported_tokens ? "at least " : "",
		                       total->spent.tokens);
	if (total->limit.tokens)
		g_string_append_printf(line, " of %" PRId64, total->limit.tokens);
	return g_string_free(line, false);
}

void batch_view_table(const Batch *batch, Printer *printer)
{
	g_autofree char *counts = describe_counts(batch->goals), *spend = describe_spend(batch);
	printer_printf(printer, TONE_STRONG, "%s; %s", counts, spend);
	printer_end_line(printer);
	int id_columns = 0, rows = 0;
	EACH (const BatchGoal, goal, batch->goals)
		id_columns = MAX(id_columns, MIN(printer_width(goal->id), ID_MAX_COLUMNS));
	EACH (const BatchGoal, goal, batch->goals) {
		if (goal->result.outcome != BATCH_RUNNING || ++rows > TABLE_ROWS)
			continue;
		int64_t seconds = MAX((clock_monotonic_ms() - goal->started_ms) / SECOND_MS, 1);
		g_autofree char *duration = clock_format_duration(seconds * SECOND_MS);
		printer_printf(printer, TONE_LIVE, "  %s ", BADGES[BATCH_RUNNING].mark);
		printer_cell(printer, TONE_PLAIN, id_columns + 2, goal->id);
		printer_cell(printer, TONE_DIM, DURATION_COLUMNS, duration);
		printer_put(printer, TONE_DIM, goal->activity);
		printer_end_line(printer);
	}
	if (rows > TABLE_ROWS) {
		printer_printf(printer, TONE_DIM, "    and %d more", rows - TABLE_ROWS);
		printer_end_line(printer);
	}
}

static json_t *spend_json(Spend spend)
{
	return json_pack("{sI so}", "tokens", (json_int_t)spend.tokens, "cost", json_amount(cost_of(spend)));
}

static json_t *goal_json(const Batch *batch, const BatchGoal *goal)
{
	const BatchResult *result = &goal->result;
	bool has_ended = result->outcome != BATCH_PENDING && result->outcome != BATCH_RUNNING;
	g_autofree char *log = batch_log_path(batch, goal);
	json_t *object = json_object();
	json_set_text(object, "goal_id", goal->id);
	json_set_text(object, "outcome", BATCH_OUTCOME_NAMES[result->outcome]);
	json_set_text(object, "branch", result->branch);
	json_set_text(object, "reason", has_ended ? result->reason : NULL);
	json_set_text(object, "next", has_ended && result->outcome != BATCH_SUCCEEDED ? result->next : NULL);
	json_set_text(object, "pull_request", result->pull_request);
	json_set_text(object, "worktree", result->worktree);
	json_set_text(object, "job", result->job);
	json_set_text(object, "log", g_file_test(log, G_FILE_TEST_EXISTS) ? log : NULL);
	json_set_integer(object, "iterations", result->iterations);
	json_set_integer(object, "elapsed_ms", result->elapsed_ms);
	json_set_integer(object, "doubts", result->doubts);
	json_object_update_new(object, spend_json(result->spend));
	return object;
}

/* NULL if there is nothing to add to what the goals' own lines say. */
static const char *advice_for(const Batch *batch)
{
	if (schedule_exit_status(batch->goals, &batch->total) == EXIT_EXHAUSTED)
		return "The total ran out. The same command goes on with a higher one, or with --new-total.";
	if (schedule_count(batch->goals, BATCH_RUNNING))
		return "The Jobs run on, each within its share. The same command attaches to them again.";
	if (schedule_count(batch->goals, BATCH_SUCCEEDED) + schedule_count(batch->goals, BATCH_CANCELLED) <
	    batch->goals->len)
		return "The same command takes up the goals that can go on, and repeats none that is finished.";
	return NULL;
}

json_t *batch_view_json(const Batch *batch)
{
	json_t *goals = json_array();
	EACH (const BatchGoal, goal, batch->goals)
		json_array_append_new(goals, goal_json(batch, goal));
	g_autofree char *counts = describe_counts(batch->goals), *spend = describe_spend(batch);
	g_autofree char *summary = g_strconcat(counts, "; ", spend, NULL);
	return json_pack("{so so so ss so ss}", "goals", goals, "spent", spend_json(batch->total.spent), "total",
	                 spend_json(batch->total.limit), "summary", summary, "advice", json_text(advice_for(batch)),
	                 "logs", batch->folder);
}

static void put_figures(Printer *printer, const json_t *goal)
{
	int64_t iterations = json_get_integer(goal, "iterations"), doubts = json_get_integer(goal, "doubts");
	g_autofree char *attempts = wording_plural(iterations, "iteration");
	g_autofree char *duration = clock_format_duration(json_get_integer(goal, "elapsed_ms"));
	g_autofree char *cost = wording_cost(json_get_number(goal, "cost"));
	g_autofree char *doubt_count = wording_plural(doubts, "doubt");
	if (iterations)
		printer_printf(printer, TONE_DIM, "%s, %s", attempts, duration);
	if (iterations && json_get_number(goal, "cost") > 0)
		printer_printf(printer, TONE_DIM, ", cost %s", cost);
	if (doubts)
		printer_printf(printer, TONE_WARN, "%s%s", iterations ? ", " : "", doubt_count);
}

static void put_detail(Printer *printer, const char *label, const char *text,
                       void (*put)(Printer *printer, Tone tone, const char *text))
{
	if (text_is_empty(text))
		return;
	printer_printf(printer, TONE_DIM, "    %-8s", label);
	put(printer, TONE_PLAIN, text);
}

static void put_goal(Printer *printer, const json_t *goal, BatchOutcome outcome, int id_columns)
{
	Badge badge = BADGES[outcome];
	const char *pull_request = json_get_string(goal, "pull_request");
	printer_printf(printer, badge.tone, "%s ", badge.mark);
	printer_cell(printer, TONE_STRONG, id_columns + 2, json_get_string(goal, "goal_id"));
	if (json_get_integer(goal, "iterations") || json_get_integer(goal, "doubts"))
		printer_cell(printer, badge.tone, OUTCOME_COLUMNS + 1, badge.word);
	else
		printer_put(printer, badge.tone, badge.word);
	put_figures(printer, goal);
	printer_end_line(printer);
	if (pull_request)
		put_detail(printer, "Review", pull_request, printer_unbroken);
	else
		put_detail(printer, "Branch", json_get_string(goal, "branch"), printer_unbroken);
	if (outcome != BATCH_SUCCEEDED && outcome != BATCH_OUT_OF_TOTAL)
		put_detail(printer, "Why", json_get_string(goal, "reason"), printer_wrap);
	put_detail(printer, "Next", json_get_string(goal, "next"), printer_unbroken);
}

void batch_view_report(const json_t *answer, Printer *printer)
{
	static const BatchOutcome ORDER[] = {
		BATCH_SUCCEEDED, BATCH_CANCELLED, BATCH_PENDING, BATCH_RUNNING, BATCH_OUT_OF_TOTAL,
		BATCH_EXHAUSTED, BATCH_BLOCKED,   BATCH_FAILED,  BATCH_PAUSED,
	};
	const json_t *goals = json_object_get(answer, "goals");
	int id_columns = 0;
	EACH_JSON (goal, goals)
		id_columns = MAX(id_columns, printer_width(json_get_string(goal, "goal_id")));
	for (size_t i = 0; i < G_N_ELEMENTS(ORDER); i++)
		EACH_JSON (goal, goals)
			if (text_equal(json_get_string(goal, "outcome"), BATCH_OUTCOME_NAMES[ORDER[i]]))
				put_goal(printer, goal, ORDER[i], id_columns);
	printer_end_line(printer);
	printer_wrap(printer, TONE_STRONG, json_get_string(answer, "summary"));
	if (json_get_string(answer, "advice"))
		printer_wrap(printer, TONE_PLAIN, json_get_string(answer, "advice"));
	printer_put(printer, TONE_DIM, "Each goal's log is in ");
	printer_unbroken(printer, TONE_DIM, json_get_string(answer, "logs"));
}
