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

/* As much of batch_view_json() as the report shows. */
typedef struct {
	char *goal_id, *branch, *pull_request, *reason, *next;
	BatchOutcome outcome;
	int64_t iterations, elapsed_ms, doubts;
	double cost;
} ReportedGoal;

typedef struct {
	GPtrArray *goals; /* ReportedGoal */
	char *summary, *advice, *logs;
} BatchReport;

/* clang-format off */
static const RecordType REPORTED_GOAL_RECORD = RECORD(ReportedGoal,
	FIELD(ReportedGoal, goal_id, FIELD_TEXT),
	FIELD(ReportedGoal, branch, FIELD_TEXT),
	FIELD(ReportedGoal, pull_request, FIELD_TEXT),
	FIELD(ReportedGoal, reason, FIELD_TEXT),
	FIELD(ReportedGoal, next, FIELD_TEXT),
	FIELD(ReportedGoal, outcome, FIELD_ENUM, .names = BATCH_OUTCOME_NAMES),
	FIELD(ReportedGoal, iterations, FIELD_INTEGER),
	FIELD(ReportedGoal, elapsed_ms, FIELD_INTEGER),
	FIELD(ReportedGoal, doubts, FIELD_INTEGER),
	FIELD(ReportedGoal, cost, FIELD_NUMBER));

static const RecordType BATCH_REPORT_RECORD = RECORD(BatchReport,
	FIELD(BatchReport, goals, FIELD_LIST, .type = &REPORTED_GOAL_RECORD),
	FIELD(BatchReport, summary, FIELD_TEXT),
	FIELD(BatchReport, advice, FIELD_TEXT),
	FIELD(BatchReport, logs, FIELD_TEXT));
/* clang-format on */

static void put_figures(Printer *printer, const ReportedGoal *goal)
{
	g_autofree char *iterations = wording_plural(goal->iterations, "iteration");
	g_autofree char *duration = clock_format_duration(goal->elapsed_ms);
	g_autofree char *cost = wording_cost(goal->cost);
	g_autofree char *doubts = wording_plural(goal->doubts, "doubt");
	if (goal->iterations)
		printer_printf(printer, TONE_DIM, "%s, %s", iterations, duration);
	if (goal->iterations && goal->cost > 0)
		printer_printf(printer, TONE_DIM, ", cost %s", cost);
	if (goal->doubts)
		printer_printf(printer, TONE_WARN, "%s%s", goal->iterations ? ", " : "", doubts);
}

static void put_detail(Printer *printer, const char *label, const char *text,
                       void (*put)(Printer *printer, Tone tone, const char *text))
{
	if (text_is_empty(text))
		return;
	printer_printf(printer, TONE_DIM, "    %-8s", label);
	put(printer, TONE_PLAIN, text);
}

static void put_goal(Printer *printer, const ReportedGoal *goal, int id_columns)
{
	Badge badge = BADGES[goal->outcome];
	printer_printf(printer, badge.tone, "%s ", badge.mark);
	printer_cell(printer, TONE_STRONG, id_columns + 2, goal->goal_id);
	if (goal->iterations || goal->doubts)
		printer_cell(printer, badge.tone, OUTCOME_COLUMNS + 1, badge.word);
	else
		printer_put(printer, badge.tone, badge.word);
	put_figures(printer, goal);
	printer_end_line(printer);
	if (goal->pull_request)
		put_detail(printer, "Review", goal->pull_request, printer_unbroken);
	else
		put_detail(printer, "Branch", goal->branch, printer_unbroken);
	if (goal->outcome != BATCH_SUCCEEDED && goal->outcome != BATCH_OUT_OF_TOTAL)
		put_detail(printer, "Why", goal->reason, printer_wrap);
	put_detail(printer, "Next", goal->next, printer_unbroken);
}

void batch_view_report(const json_t *answer, Printer *printer)
{
	static const BatchOutcome ORDER[] = {
		BATCH_SUCCEEDED, BATCH_CANCELLED, BATCH_PENDING, BATCH_RUNNING, BATCH_OUT_OF_TOTAL,
		BATCH_EXHAUSTED, BATCH_BLOCKED,   BATCH_FAILED,  BATCH_PAUSED,
	};
	BatchReport report = { 0 };
	if (!record_from_json(&BATCH_REPORT_RECORD, &report, answer))
		g_error("a table in batch/batch_view.c does not fit its own JSON");
	int id_columns = 0;
	EACH (const ReportedGoal, goal, report.goals)
		id_columns = MAX(id_columns, printer_width(goal->goal_id));
	for (size_t i = 0; i < G_N_ELEMENTS(ORDER); i++)
		EACH (const ReportedGoal, goal, report.goals)
			if (goal->outcome == ORDER[i])
				put_goal(printer, goal, id_columns);
	printer_end_line(printer);
	printer_wrap(printer, TONE_STRONG, report.summary);
	if (report.advice)
		printer_wrap(printer, TONE_PLAIN, report.advice);
	printer_put(printer, TONE_DIM, "Each goal's log is in ");
	printer_unbroken(printer, TONE_DIM, report.logs);
	record_clear(&BATCH_REPORT_RECORD, &report);
}
