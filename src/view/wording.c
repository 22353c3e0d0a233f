#include "view/wording.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>

#define NEARLY_USED_UP 0.8

/* clang-format off */
static const Badge ITEM_BADGES[] = {
	[ITEM_UNKNOWN] = { "unknown", "?", TONE_WARN },
	[ITEM_ACTIVE] = { "active", "▶", TONE_LIVE },
	[ITEM_BLOCKED] = { "blocked", "■", TONE_BAD },
	[ITEM_FAILED] = { "failed", "✗", TONE_BAD },
	[ITEM_RUNNABLE] = { "runnable", "○", TONE_PLAIN },
	[ITEM_PENDING] = { "pending", "·", TONE_DIM },
	[ITEM_VERIFIED] = { "verified", "✓", TONE_GOOD },
	[ITEM_PASSED] = { "passed", "✓", TONE_GOOD },
};

static const Badge HOLD_BADGES[] = {
	[STATUS_HOLD_WAIT] = { "waiting", "○", TONE_WARN },
	[STATUS_HOLD_ASK] = { "needs an answer", "?", TONE_WARN },
	[STATUS_HOLD_PAUSE] = { "paused", "■", TONE_WARN },
	[STATUS_HOLD_APPROVAL] = { "needs approval", "?", TONE_WARN },
};
/* clang-format on */

static Badge badge_of_phase(Phase phase)
{
	switch (phase) {
	case PHASE_STARTING:
		return (Badge){ "running: starting", "▶", TONE_LIVE };
	case PHASE_EXECUTING:
		return (Badge){ "running: executing", "▶", TONE_LIVE };
	case PHASE_VERIFYING:
		return (Badge){ "running: verifying", "▶", TONE_LIVE };
	case PHASE_FIXING:
		return (Badge){ "running: fixing", "▶", TONE_LIVE };
	default:
		return (Badge){ PHASE_NAMES[phase], "?", TONE_WARN };
	}
}

static bool runner_died(const Status *status)
{
	return status->active && status->runner == STATUS_RUNNER_DEAD && status->hold.kind == STATUS_HOLD_NONE;
}

Badge badge_of_goal(const Status *status)
{
	switch (status->outcome) {
	case OUTCOME_SUCCEEDED:
		return (Badge){ "succeeded", "✓", TONE_GOOD };
	case OUTCOME_EXHAUSTED:
		return (Badge){ "exhausted", "✗", TONE_BAD };
	case OUTCOME_BLOCKED:
		return (Badge){ "blocked", "■", TONE_BAD };
	case OUTCOME_CANCELLED:
		return (Badge){ "cancelled", "✗", TONE_WARN };
	case OUTCOME_RUNNING:
		break;
	}
	if (runner_died(status))
		return (Badge){ "interrupted", "■", TONE_WARN };
	if (status->hold.kind != STATUS_HOLD_NONE)
		return HOLD_BADGES[status->hold.kind];
	return badge_of_phase(status->phase);
}

Badge badge_of_task(const Status *status, const StatusTask *task)
{
	if (status->outcome == OUTCOME_SUCCEEDED && task->status != ITEM_VERIFIED)
		return (Badge){ "not needed", "·", TONE_DIM };
	if (!status->active && task->status == ITEM_ACTIVE)
		return (Badge){ "unfinished", "○", TONE_WARN };
	return ITEM_BADGES[task->status];
}

Badge badge_of_check(const Status *status, const StatusCheck *check)
{
	return ITEM_BADGES[status_check_result(status, check)];
}

const char *wording_reason(const Status *status)
{
	if (runner_died(status))
		return "its runner died before an outcome";
	if (!text_is_empty(status->reason))
		return status->reason;
	return status->hold.reason ? status->hold.reason : "";
}

const char *wording_task_detail(const StatusTask *task)
{
	if (task->status == ITEM_BLOCKED && task->reason)
		return task->reason;
	if (task->status == ITEM_FAILED && task->failure_signature)
		return task->failure_signature;
	return task->deliverable;
}

char *wording_evidence(const Status *status, const StatusCheck *check)
{
	const StatusEvidence *evidence = &check->evidence;
	if (!evidence->summary)
		return g_strdup("not run yet");
	if (!status->fingerprint)
		return g_strdup_printf("last %s", evidence->summary);
	if (check->fresh)
		return g_strdup_printf("%s on the present tree", evidence->summary);
	if (text_equal(status->fingerprint, evidence->fingerprint))
		return g_strdup_printf("unknown, its evidence cannot be relied on; it had %s", evidence->summary);
	if (evidence->status == ITEM_UNKNOWN)
		return g_strdup_printf("stale, the tree has changed since it was %s", evidence->summary);
	return g_strdup_printf("stale, the tree has changed since it %s", evidence->summary);
}

/* 1,234,567. */
static char *with_commas(int64_t number)
{
	g_autofree char *digits = g_strdup_printf("%" PRId64, number);
	GString *text = g_string_new(digits);
	gssize first_digit = number < 0 ? 1 : 0;
	for (gssize at = (gssize)text->len - 3; at > first_digit; at -= 3)
		g_string_insert_c(text, at, ',');
	return g_string_free(text, false);
}

char *wording_cost(double cost)
{
	if (cost <= 0 || cost >= 0.01)
		return g_strdup_printf("%.2f", cost);
	if (cost >= 0.0001)
		return g_strdup_printf("%.4f", cost);
	return g_strdup_printf("%.6f", cost);
}

char *wording_plural(int64_t count, const char *noun)
{
	g_autofree char *number = with_commas(count);
	return g_strdup_printf("%s %s%s", number, noun, count == 1 ? "" : "s");
}

char *wording_time(int64_t epoch_ms, const char *format)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(epoch_ms / SECOND_MS);
	char *text = time ? g_date_time_format(time, format) : NULL;
	return text ? text : g_strdup("?");
}

static char *format_count(double count)
{
	return with_commas(count < 9e18 ? (int64_t)count : INT64_MAX);
}

/* A limit is mostly round, so it is "30 min" and not "30 min 0 s". */
static char *format_minutes(double minutes)
{
	int64_t duration_ms = (int64_t)(MIN(minutes, 1e10) * (double)MINUTE_MS);
	if (duration_ms >= HOUR_MS && duration_ms % HOUR_MS < MINUTE_MS)
		return g_strdup_printf("%" PRId64 " h", duration_ms / HOUR_MS);
	if (duration_ms >= MINUTE_MS && duration_ms < HOUR_MS && duration_ms % MINUTE_MS < SECOND_MS)
		return g_strdup_printf("%" PRId64 " min", duration_ms / MINUTE_MS);
	return clock_format_duration(duration_ms);
}

static void budget_use_free(void *data)
{
	BudgetUse *budget = data;
	g_free(budget->used);
	g_free(budget->limit);
	g_free(budget->note);
	g_free(budget);
}

static BudgetUse *add_budget(GPtrArray *budgets, const char *name, double used, double limit, char *(*format)(double))
{
	BudgetUse *budget = g_new0(BudgetUse, 1);
	budget->name = name;
	budget->used = format(used);
	if (limit > 0) {
		budget->limit = format(limit);
		budget->share = used / limit;
	}
	g_ptr_array_add(budgets, budget);
	return budget;
}

/* Usage that an agent did not report must not read as 0. */
static void note_unreported(BudgetUse *budget, int64_t calls, bool any_reported)
{
	if (!calls)
		return;
	g_autofree char *reported = budget->used;
	g_autofree char *count = wording_plural(calls, "call");
	budget->unknown = !any_reported;
	budget->used = any_reported ? g_strconcat("at least ", reported, NULL) : g_strdup("unknown");
	budget->note = g_strdup_printf("%s reported none", count);
}

GPtrArray *budget_uses(const Status *status)
{
	const StatusCounters *used = &status->counters;
	const StatusLimits *limits = &status->limits;
	GPtrArray *budgets = g_ptr_array_new_with_free_func(budget_use_free);

	BudgetUse *iterations =
	        add_budget(budgets, "iterations", (double)used->iterations, limits->max_iterations, format_count);
	if ((double)status->iteration_limit < limits->max_iterations)
		iterations->note = g_strdup_printf("past %" PRId64 " only with progress", status->iteration_limit);

	BudgetUse *time = add_budget(budgets, "time", used->minutes, limits->max_minutes, format_minutes);
	if (limits->deadline)
		time->note = g_strconcat("deadline ", limits->deadline, NULL);

	BudgetUse *tokens = add_budget(budgets, "tokens", (double)used->tokens, limits->max_tokens, format_count);
	note_unreported(tokens, used->unreported_tokens, used->tokens > 0);
	if (!tokens->note && used->cache_read_tokens) {
		g_autofree char *cache_reads = with_commas(used->cache_read_tokens);
		tokens->note = g_strdup_printf("and %s read from the cache", cache_reads);
	}

	BudgetUse *cost = add_budget(budgets, "cost", used->cost, limits->max_cost, wording_cost);
	note_unreported(cost, used->unreported_cost, used->cost > 0);

	if (used->stalls)
		add_budget(budgets, "stalls", (double)used->stalls, limits->max_stalls, format_count);
	if (used->recoveries)
		add_budget(budgets, "recoveries", (double)used->recoveries, limits->max_recoveries, format_count);
	return budgets;
}

Tone budget_use_tone(const BudgetUse *budget)
{
	if (budget->share >= 1)
		return TONE_BAD;
	return budget->share >= NEARLY_USED_UP ? TONE_WARN : TONE_LIVE;
}

char *wording_spend(const Status *status)
{
	g_autoptr(GPtrArray) budgets = budget_uses(status);
	GString *text = g_string_new(NULL);
	EACH (BudgetUse, budget, budgets) {
		g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", budget->name, budget->used);
		if (budget->limit)
			g_string_append_printf(text, " of %s", budget->limit);
		if (budget->note && !budget->unknown)
			g_string_append_printf(text, " (%s)", budget->note);
	}
	return g_string_free(text, false);
}

char *wording_changes(const Status *status, size_t named)
{
	size_t count = record_list_count(status->changes);
	if (!count)
		return g_strdup("none");
	g_autofree char *files = wording_plural((int64_t)count, "file");
	GString *text = g_string_new(files);
	for (size_t i = 0; i < count && i < named; i++) {
		const StatusChange *change = status->changes->pdata[i];
		g_string_append_printf(text, "%s%s", i ? ", " : ": ", change->path);
		if (change->kind != FILE_MODIFIED)
			g_string_append_printf(text, " (%s)", CHANGE_KIND_NAMES[change->kind]);
	}
	if (named && count > named)
		g_string_append_printf(text, " and %zu more", count - named);
	return g_string_free(text, false);
}
