#include "view/digest.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>

typedef struct {
	const char *name;
	Standing standing;
} Row;

/* By urgency. */
static const Row ITEMS[] = {
	{ "active", { "active", "▶", TONE_LIVE } },
	{ "blocked", { "blocked", "■", TONE_BAD } },
	{ "failed", { "failed", "✗", TONE_BAD } },
	{ "unknown", { "unknown", "?", TONE_WARN } },
	{ "runnable", { "runnable", "○", TONE_PLAIN } },
	{ "pending", { "pending", "·", TONE_DIM } },
	{ "verified", { "verified", "✓", TONE_GOOD } },
	{ "passed", { "passed", "✓", TONE_GOOD } },
	{ 0 },
};

static const Row OUTCOMES[] = {
	{ "succeeded", { "succeeded", "✓", TONE_GOOD } },
	{ "exhausted", { "exhausted", "✗", TONE_BAD } },
	{ "blocked", { "blocked", "■", TONE_BAD } },
	{ "cancelled", { "cancelled", "✗", TONE_WARN } },
	{ 0 },
};

static const Row HOLDS[] = {
	{ "wait", { "waiting", "○", TONE_WARN } },
	{ "ask", { "needs an answer", "?", TONE_WARN } },
	{ "pause", { "paused", "■", TONE_WARN } },
	{ "approval", { "needs approval", "?", TONE_WARN } },
	{ 0 },
};

static const Row PHASES[] = {
	{ "starting", { "running: starting", "▶", TONE_LIVE } },
	{ "executing", { "running: executing", "▶", TONE_LIVE } },
	{ "verifying", { "running: verifying", "▶", TONE_LIVE } },
	{ "fixing", { "running: fixing", "▶", TONE_LIVE } },
	{ 0 },
};

static Standing look_up(const Row *rows, const char *name)
{
	for (; rows->name; rows++)
		if (text_equal(rows->name, name))
			return rows->standing;
	return (Standing){ name ? name : "unknown", "?", TONE_WARN };
}

static bool runner_died(const json_t *status)
{
	return json_get_bool(status, "active") && text_equal(json_get_string(status, "runner"), "dead") &&
	       !json_is_object(json_object_get(status, "hold"));
}

Standing digest_goal(const json_t *status)
{
	const char *hold = json_get_string(json_object_get(status, "hold"), "kind");
	if (!json_get_bool(status, "active"))
		return look_up(OUTCOMES, json_get_string(status, "outcome"));
	if (runner_died(status))
		return (Standing){ "interrupted", "■", TONE_WARN };
	return hold ? look_up(HOLDS, hold) : look_up(PHASES, json_get_string(status, "phase"));
}

const char *digest_reason(const json_t *status)
{
	const char *reason = json_get_string(status, "reason");
	if (runner_died(status))
		return "its runner died before an outcome";
	if (text_is_empty(reason))
		reason = json_get_string(json_object_get(status, "hold"), "reason");
	return reason ? reason : "";
}

Standing digest_task(const json_t *status, const json_t *task)
{
	const char *name = json_get_string(task, "status");
	if (text_equal(json_get_string(status, "outcome"), "succeeded") && !text_equal(name, "verified"))
		return (Standing){ "not needed", "·", TONE_DIM };
	if (!json_get_bool(status, "active") && text_equal(name, "active"))
		return (Standing){ "unfinished", "○", TONE_WARN };
	return look_up(ITEMS, name);
}

const char *digest_task_detail(const json_t *task)
{
	const char *name = json_get_string(task, "status");
	const char *why = text_equal(name, "blocked")  ? json_get_string(task, "reason")
	                  : text_equal(name, "failed") ? json_get_string(task, "failure_signature")
	                                               : NULL;
	return why ? why : json_get_string(task, "deliverable");
}

size_t digest_count(const json_t *list, const char *item_status)
{
	size_t count = 0;
	EACH_JSON (item, list)
		count += text_equal(json_get_string(item, "status"), item_status);
	return count;
}

json_t *digest_by_urgency(const json_t *list)
{
	json_t *sorted = json_array();
	for (const Row *row = ITEMS; row->name; row++)
		EACH_JSON (item, list)
			if (text_equal(json_get_string(item, "status"), row->name))
				json_array_append(sorted, (json_t *)item);
	return sorted;
}

Standing digest_check(const json_t *status, const json_t *predicate)
{
	const json_t *source =
	        json_get_string(status, "fingerprint") ? predicate : json_object_get(predicate, "evidence");
	const char *name = json_get_string(source, "status");
	return look_up(ITEMS, name ? name : "unknown");
}

json_t *digest_checks(const json_t *status)
{
	json_t *checks = json_array();
	EACH_JSON (predicate, json_object_get(status, "predicates")) {
		json_t *check = json_copy((json_t *)predicate);
		json_set_text(check, "status", digest_check(status, predicate).word);
		json_array_append_new(checks, check);
	}
	return checks;
}

size_t digest_passed_checks(const json_t *status)
{
	json_auto_t *checks = digest_checks(status);
	return digest_count(checks, "passed");
}

char *digest_evidence(const json_t *status, const json_t *predicate)
{
	const json_t *evidence = json_object_get(predicate, "evidence");
	const char *summary = json_get_string(evidence, "summary"), *present = json_get_string(status, "fingerprint");
	if (!summary)
		return g_strdup("not run yet");
	if (!present)
		return g_strdup_printf("last %s", summary);
	if (json_get_bool(predicate, "fresh"))
		return g_strdup_printf("%s on the present tree", summary);
	if (text_equal(present, json_get_string(evidence, "fingerprint")))
		return g_strdup_printf("unknown, its evidence cannot be relied on; it had %s", summary);
	return g_strdup_printf("stale, the tree has changed since it %s%s",
	                       g_str_has_prefix(summary, "unknown") ? "was " : "", summary);
}

/* 1,234,567. */
static char *digest_number(int64_t number)
{
	g_autofree char *digits = g_strdup_printf("%" PRId64, number);
	GString *text = g_string_new(digits);
	for (gssize at = (gssize)text->len - 3; at > (number < 0); at -= 3)
		g_string_insert_c(text, at, ',');
	return g_string_free(text, false);
}

char *digest_cost(double cost)
{
	return g_strdup_printf("%.*f", cost <= 0 || cost >= 0.01 ? 2 : cost >= 0.0001 ? 4 : 6, cost);
}

char *digest_plural(int64_t count, const char *noun)
{
	g_autofree char *number = digest_number(count);
	return g_strdup_printf("%s %s%s", number, noun, count == 1 ? "" : "s");
}

static void budget_free(void *data)
{
	Budget *budget = data;
	g_free(budget->used);
	g_free(budget->limit);
	g_free(budget->note);
	g_free(budget);
}

static char *format_count(double count)
{
	return digest_number(count < 9e18 ? (int64_t)count : INT64_MAX);
}

static char *format_minutes(double minutes)
{
	int64_t duration_ms = (int64_t)(MIN(minutes, 1e10) * (double)MINUTE_MS);
	char *text = clock_format_duration(duration_ms);
	if (duration_ms >= MINUTE_MS && (g_str_has_suffix(text, " 0 s") || g_str_has_suffix(text, " 0 min")))
		*g_strrstr(text, " 0 ") = '\0';
	return text;
}

static Budget *budget_new(const json_t *status, const char *name, const char *counter, char *(*format)(double))
{
	g_autofree char *limit_key = g_strconcat("max_", counter, NULL);
	double used = json_get_number(json_object_get(status, "counters"), counter);
	double limit = json_get_number(json_object_get(status, "limits"), limit_key);
	Budget budget = { name, format(used), limit > 0 ? format(limit) : NULL, .share = limit > 0 ? used / limit : 0 };
	return g_memdup2(&budget, sizeof budget);
}

static Budget *usage_budget(const json_t *status, const char *counter, char *(*format)(double))
{
	const json_t *counters = json_object_get(status, "counters");
	g_autofree char *key = g_strconcat("unreported_", counter, NULL);
	int64_t unreported = json_get_integer(counters, key);
	Budget *budget = budget_new(status, counter, counter, format);
	if (!unreported)
		return budget;
	g_autofree char *reported = budget->used;
	g_autofree char *calls = digest_plural(unreported, "call");
	bool some = json_get_number(counters, counter) > 0;
	budget->used = some ? g_strconcat("at least ", reported, NULL) : g_strdup("unknown");
	budget->note = g_strdup_printf("%s reported none", calls);
	return budget;
}

GPtrArray *digest_budgets(const json_t *status)
{
	const json_t *counters = json_object_get(status, "counters"), *limits = json_object_get(status, "limits");
	Budget *iterations = budget_new(status, "iterations", "iterations", format_count);
	Budget *time = budget_new(status, "time", "minutes", format_minutes);
	Budget *tokens = usage_budget(status, "tokens", format_count);
	int64_t window = json_get_integer(status, "iteration_limit");
	g_autofree char *cache_reads = digest_number(json_get_integer(counters, "cache_read_tokens"));
	if (window < json_get_integer(limits, "max_iterations"))
		iterations->note = g_strdup_printf("past %" PRId64 " only with progress", window);
	if (json_get_string(limits, "deadline"))
		time->note = g_strconcat("deadline ", json_get_string(limits, "deadline"), NULL);
	if (!tokens->note && json_get_integer(counters, "cache_read_tokens"))
		tokens->note = g_strdup_printf("and %s read from the cache", cache_reads);

	GPtrArray *budgets = g_ptr_array_new_with_free_func(budget_free);
	g_ptr_array_add(budgets, iterations);
	g_ptr_array_add(budgets, time);
	g_ptr_array_add(budgets, tokens);
	g_ptr_array_add(budgets, usage_budget(status, "cost", digest_cost));
	if (json_get_integer(counters, "stalls"))
		g_ptr_array_add(budgets, budget_new(status, "stalls", "stalls", format_count));
	if (json_get_integer(counters, "recoveries"))
		g_ptr_array_add(budgets, budget_new(status, "recoveries", "recoveries", format_count));
	return budgets;
}

Tone digest_budget_tone(const Budget *budget)
{
	return budget->share >= 1 ? TONE_BAD : budget->share >= 0.8 ? TONE_WARN : TONE_LIVE;
}

char *digest_spend(const json_t *status)
{
	g_autoptr(GPtrArray) budgets = digest_budgets(status);
	GString *text = g_string_new(NULL);
	EACH (Budget, budget, budgets) {
		g_string_append_printf(text, "%s%s %s", text->len ? ", " : "", budget->name, budget->used);
		if (budget->limit)
			g_string_append_printf(text, " of %s", budget->limit);
		if (budget->note && !text_equal(budget->used, "unknown"))
			g_string_append_printf(text, " (%s)", budget->note);
	}
	return g_string_free(text, false);
}

char *digest_changes(const json_t *status, size_t named)
{
	const json_t *changes = json_object_get(status, "changes");
	size_t count = json_array_size(changes);
	if (!count)
		return g_strdup("none");
	g_autofree char *files = digest_plural((int64_t)count, "file");
	GString *text = g_string_new(files);
	for (size_t i = 0; i < count && i < named; i++) {
		const json_t *change = json_array_get(changes, i);
		const char *kind = json_get_string(change, "kind");
		g_string_append_printf(text, "%s%s", i ? ", " : ": ", json_get_string(change, "path"));
		if (!text_equal(kind, "modified"))
			g_string_append_printf(text, " (%s)", kind);
	}
	if (named && count > named)
		g_string_append_printf(text, " and %zu more", count - named);
	return g_string_free(text, false);
}
