#include "batch/batch_goal.h"

#include "base/text.h"
#include "contract/contract.h"

enum {
	REASON_MAX_BYTES = 1000,
};

const char *const BATCH_OUTCOME_NAMES[] = {
	"pending",   "running", "succeeded",    "exhausted", "blocked",
	"cancelled", "paused",  "out-of-total", "failed",    NULL,
};

/* clang-format off */
const RecordType BATCH_RESULT_RECORD = RECORD(BatchResult,
	FIELD(BatchResult, request, FIELD_TEXT),
	FIELD(BatchResult, outcome, FIELD_ENUM, .names = BATCH_OUTCOME_NAMES),
	FIELD(BatchResult, reason, FIELD_TEXT),
	FIELD(BatchResult, next, FIELD_TEXT),
	FIELD(BatchResult, branch, FIELD_TEXT),
	FIELD(BatchResult, worktree, FIELD_TEXT),
	FIELD(BatchResult, pull_request, FIELD_TEXT),
	FIELD(BatchResult, total_key, FIELD_TEXT),
	FIELD(BatchResult, spend, FIELD_STRUCT, .type = &SPEND_RECORD),
	FIELD(BatchResult, iterations, FIELD_INTEGER),
	FIELD(BatchResult, elapsed_ms, FIELD_INTEGER),
	FIELD(BatchResult, doubts, FIELD_INTEGER),
	FIELD(BatchResult, unreported_tokens, FIELD_INTEGER),
	FIELD(BatchResult, unreported_cost, FIELD_INTEGER),
	FIELD(BatchResult, job, FIELD_TEXT),
	FIELD(BatchResult, job_made, FIELD_BOOL),
	FIELD(BatchResult, rounds, FIELD_INTEGER),
	FIELD(BatchResult, share, FIELD_STRUCT, .type = &SPEND_RECORD),
	FIELD(BatchResult, commit, FIELD_TEXT));
/* clang-format on */

BatchGoal *batch_goal_new(const char *id, const char *request)
{
	BatchGoal *goal = g_new0(BatchGoal, 1);
	goal->id = g_strdup(id);
	goal->request = g_strdup(request);
	batch_goal_reset(goal);
	return goal;
}

void batch_goal_reset(BatchGoal *goal)
{
	record_clear(&BATCH_RESULT_RECORD, &goal->result);
	goal->result = (BatchResult){ .request = g_strdup(goal->request) };
}

void batch_goal_free(BatchGoal *goal)
{
	g_free(goal->id);
	g_free(goal->contract);
	g_free(goal->request);
	g_free(goal->activity);
	record_clear(&BATCH_RESULT_RECORD, &goal->result);
	g_free(goal);
}

bool batch_goal_is_finished(const BatchGoal *goal)
{
	return goal->result.outcome == BATCH_SUCCEEDED || goal->result.outcome == BATCH_CANCELLED;
}

void batch_goal_fail(BatchGoal *goal, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *reason = text_preview(text, REASON_MAX_BYTES);
	goal->result.outcome = BATCH_FAILED;
	text_set(&goal->result.reason, reason);
	text_set(&goal->result.next, NULL);
}

static void take_counters(BatchResult *result, const json_t *status)
{
	const json_t *counters = json_object_get(status, "counters");
	const char *goal_id = json_get_string(status, "goal_id"), *created_at = json_get_string(status, "created_at");
	if (!counters || !goal_id || !created_at)
		return;
	g_autofree char *key = total_key(goal_id, created_at);
	text_set(&result->total_key, key);
	double micros = CLAMP(json_get_number(counters, "cost") * MICROS + 0.5, 0, 1e18);
	result->spend = (Spend){ json_get_integer(counters, "tokens"), (int64_t)micros };
	result->iterations = json_get_integer(counters, "iterations");
	result->elapsed_ms = json_get_integer(counters, "elapsed_ms");
	result->unreported_tokens = json_get_integer(counters, "unreported_tokens");
	result->unreported_cost = json_get_integer(counters, "unreported_cost");
	result->doubts = (int64_t)json_array_size(json_object_get(status, "suspects"));
}

/* The exit code decides, so that no answer can claim a success that `run` did not exit with. */
static BatchOutcome outcome_of(int exit_code)
{
	switch (exit_code) {
	case EXIT_DONE:
		return BATCH_SUCCEEDED;
	case EXIT_EXHAUSTED:
		return BATCH_EXHAUSTED;
	case EXIT_BLOCKED:
		return BATCH_BLOCKED;
	case EXIT_CANCELLED:
		return BATCH_CANCELLED;
	case EXIT_NEEDS_HUMAN:
		return BATCH_PAUSED;
	default:
		return exit_code > EXIT_SIGNALLED ? BATCH_PAUSED : BATCH_FAILED;
	}
}

void batch_goal_take_answer(BatchGoal *goal, const json_t *answer, int exit_code)
{
	BatchResult *result = &goal->result;
	if (json_get_string(answer, "outcome")) {
		g_autofree char *reason = text_preview(json_get_string(answer, "reason"), REASON_MAX_BYTES);
		take_counters(result, answer);
		result->outcome = outcome_of(exit_code);
		text_set(&result->reason, reason);
		text_set(&result->next, json_get_string(json_object_get(answer, "next"), "command"));
		text_set(&result->branch, json_get_string(answer, "branch"));
		text_set(&result->worktree, json_get_string(answer, "project_root"));
		text_set(&result->pull_request, json_get_string(json_object_get(answer, "pull_request"), "url"));
	}
	const char *message = json_get_string(json_object_get(answer, "error"), "message");
	if (message)
		batch_goal_fail(goal, "%s", message);
	else if (!json_get_string(answer, "outcome"))
		batch_goal_fail(goal, "its runner ended with exit %d and no answer. The same command resumes it.",
		                exit_code);
}
