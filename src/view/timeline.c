#include "view/timeline.h"

#include "base/clock.h"
#include "base/text.h"
#include "view/digest.h"

#include <inttypes.h>

enum {
	NAMED_ITEMS = 8,
	LOG_LINE_BYTES = 2000,
};

/*
 * The first row with the event's type, and with `when` as its result if the row has one, describes it. In the
 * words, {key} is a field, {a.b} a field's field, and [...] is kept only if the field in it has a value.
 */
static const struct {
	const char *type, *when;
	Tone tone;
	const char *words;
} PHRASES[] = {
	{ "created", NULL, TONE_STRONG, "goal {contract.goal_id} begins" },
	{ "amended", NULL, TONE_WARN, "the contract is amended[: {text}]" },
	{ "task-reset", NULL, TONE_DIM, "task {task} was altered, and starts again" },
	{ "predicate-reset", NULL, TONE_DIM, "check {predicate} was altered, and its evidence is dropped" },
	{ "claimed", NULL, TONE_PLAIN, "{owner} claims {task}" },
	{ "renewed" },
	{ "intent", NULL, TONE_WARN, "task {task} is about to have a side effect: {text}" },
	{ "released", NULL, TONE_DIM, "task {task} is released[: {text}]" },
	{ "call-started", NULL, TONE_DIM, "the {role} starts[ on {task}] (call {call})" },
	{ "call-ended", NULL, TONE_DIM, "the {role} ends[ after {duration_ms}][, {usage}][: {text}]" },
	{ "recorded", "progress", TONE_PLAIN, "{task} is delivered[, {usage}][: {text}]" },
	{ "recorded", "no-progress", TONE_WARN, "no progress on {task}[, {usage}][: {text}]" },
	{ "recorded", "interrupted", TONE_WARN, "the attempt at {task} is interrupted[, {usage}][: {text}]" },
	{ "recorded", NULL, TONE_BAD, "the attempt at {task} fails[ with {signature}][, {usage}][: {text}]" },
	{ "evidence", "passed", TONE_GOOD, "check {evidence.predicate} passes[ ({evidence.measure})]" },
	{ "evidence", "failed", TONE_BAD,
	  "check {evidence.predicate} fails[ ({evidence.measure})][: {evidence.note}]" },
	{ "evidence", NULL, TONE_WARN, "check {evidence.predicate} is unknown[: {evidence.note}]" },
	{ "progressed", NULL, TONE_DIM, "progress: {text}" },
	{ "stalled", NULL, TONE_WARN, "a stall[: {text}]" },
	{ "delivery-failed", "progress", TONE_WARN, "{task} is better, but still fails" },
	{ "delivery-failed", NULL, TONE_BAD, "{task} still fails[: {signature}]" },
	{ "failed", NULL, TONE_BAD, "task {task} has failed[: {signature}]" },
	{ "verified", NULL, TONE_GOOD, "task {task} is verified, and kept as a checkpoint" },
	{ "retried", NULL, TONE_WARN, "task {task} is retried[: {text}]" },
	{ "blocked", NULL, TONE_BAD, "task {task} is blocked[: {text}][ (it needs {paths})]" },
	{ "reopened", NULL, TONE_WARN, "task {task} is reopened[: {text}]" },
	{ "signoff", "reject", TONE_BAD,
	  "{owner} rejects[ {task}] at the {gate} gate[, with a score of {count}][: {items}]" },
	{ "signoff", NULL, TONE_GOOD,
	  "{owner} signs off the {gate} gate[ for {task}][, with a score of {count}][: {items}]" },
	{ "gate-skipped", NULL, TONE_WARN, "the {gate} that was asked for is left undone" },
	{ "approved", NULL, TONE_GOOD, "the approval gate {gate} is opened" },
	{ "adopted", NULL, TONE_WARN, "adopted into the baseline: {paths}" },
	{ "restored", NULL, TONE_WARN, "restored: {paths}[ (what was replaced is in {text})]" },
	{ "held", "ask", TONE_WARN, "a question for a person: {hold.reason}" },
	{ "held", "pause", TONE_WARN, "paused[: {hold.reason}]" },
	{ "held", NULL, TONE_WARN, "waiting[ until {hold.until_ms}][ for {hold.file}][: {hold.reason}]" },
	{ "lifted", NULL, TONE_PLAIN, "the hold ends[: {text}]" },
	{ "steered", NULL, TONE_LIVE, "a message[ for {task}]: {text}" },
	{ "message-read", NULL, TONE_DIM, "an agent is given the message" },
	{ "noted", NULL, TONE_PLAIN, "note: {text}" },
	{ "phase", NULL, TONE_DIM, "the phase is set to {phase}" },
	{ "window", NULL, TONE_DIM, "the iteration window grows to {count}" },
	{ "runner-started", NULL, TONE_DIM, "a runner starts" },
	{ "runner-stopped", NULL, TONE_DIM, "the runner stops[: {text}]" },
	{ "violations", NULL, TONE_DIM, "violations that stand: {paths}" },
	{ "ended", "succeeded", TONE_GOOD, "the goal has succeeded[: {text}]" },
	{ "ended", NULL, TONE_BAD, "the goal is {outcome}[: {text}]" },
	{ "session-started", NULL, TONE_DIM, "a session starts[ in {text}]" },
	{ "session-ended", NULL, TONE_DIM, "the session ends[: {text}]" },
	{ "attach-offered" },
	{ "attached", NULL, TONE_DIM, "session {owner} now owns the goal" },
	{ "subagent-active", NULL, TONE_DIM, "sub-agent {key}[ ({text})] is at work" },
	{ "subagent-stopped", NULL, TONE_DIM, "sub-agent {key} stops[, {usage}]" },
	{ "turn-ended", NULL, TONE_DIM, "a turn ends[, {usage}][: {text}]" },
	{ "turn-settled" },
	{ "nudged", NULL, TONE_WARN, "the watcher nudges the session[: {text}]" },
};

#define UNKNOWN_WORDS "{type}[ {task}][ {owner}][ {key}][: {text}][ ({items})][, {usage}]"

char *timeline_time(int64_t epoch_ms, const char *format)
{
	g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(epoch_ms / SECOND_MS);
	char *text = time ? g_date_time_format(time, format) : NULL;
	return text ? text : g_strdup("?");
}

static const json_t *field(const json_t *event, const char *path)
{
	const char *dot = strchr(path, '.');
	g_autofree char *outer = dot ? g_strndup(path, (size_t)(dot - path)) : NULL;
	return dot ? json_object_get(json_object_get(event, outer), dot + 1) : json_object_get(event, path);
}

static char *usage_words(const json_t *usage)
{
	g_autofree char *tokens = digest_plural(json_get_integer(usage, "tokens"), "token");
	g_autofree char *cost = digest_cost(history_amount(usage, "cost_micros"));
	bool has_tokens = json_object_get(usage, "tokens"), has_cost = json_object_get(usage, "cost_micros");
	return g_strconcat(has_tokens ? tokens : "", has_tokens && has_cost ? ", " : "", has_cost ? "cost " : NULL,
	                   cost, NULL);
}

static char *measure_words(const json_t *measure)
{
	if (json_get_bool(measure, "by_metric") && json_get_bool(measure, "known"))
		return g_strdup_printf("measure %.15g", history_amount(measure, "micros"));
	if (json_get_integer(measure, "tests_run"))
		return g_strdup_printf("%" PRId64 " of %" PRId64 " tests pass",
		                       json_get_integer(measure, "tests_passed"),
		                       json_get_integer(measure, "tests_run"));
	return json_get_integer(measure, "micros") ? g_strdup_printf("%.15g failing", history_amount(measure, "micros"))
	                                           : NULL;
}

static char *field_words(const json_t *event, const char *path)
{
	const json_t *value = field(event, path);
	if (!value || json_is_string(value))
		return g_strdup(json_string_value(value));
	if (json_is_array(value)) {
		g_auto(GStrv) items = json_to_strings(value);
		return strings_summary(items, NAMED_ITEMS);
	}
	if (json_is_object(value))
		return g_str_equal(path, "usage") ? usage_words(value) : measure_words(value);
	if (g_str_equal(path, "duration_ms"))
		return clock_format_duration(json_integer_value(value));
	if (g_str_has_suffix(path, "_ms"))
		return timeline_time(json_integer_value(value), "%F %T");
	return json_format(value, 0);
}

static void fill_in(GString *line, const char *words, const json_t *event)
{
	size_t optional_from = 0;
	bool has_value = false;
	for (const char *at = words; *at; at++) {
		if (*at == '[') {
			optional_from = line->len;
		} else if (*at == ']') {
			g_string_truncate(line, has_value ? line->len : optional_from);
		} else if (*at == '{') {
			g_autofree char *path = g_strndup(at + 1, strcspn(at + 1, "}"));
			g_autofree char *value = field_words(event, path);
			has_value = !text_is_empty(value);
			g_string_append(line, has_value ? value : "none");
			at += strlen(path) + 1;
		} else {
			g_string_append_c(line, *at);
		}
	}
}

static const char *result_of(const json_t *event)
{
	static const char *const PATHS[] = { "result", "outcome", "evidence.status", "hold.kind", NULL };
	EACH_STRING (path, PATHS)
		if (field(event, path))
			return json_string_value(field(event, path));
	return NULL;
}

static const char *choose_words(const json_t *event, Tone *tone)
{
	const char *type = json_get_string(event, "type"), *result = result_of(event);
	for (size_t i = 0; i < G_N_ELEMENTS(PHRASES); i++)
		if (text_equal(PHRASES[i].type, type) && (!PHRASES[i].when || text_equal(PHRASES[i].when, result))) {
			*tone = PHRASES[i].tone;
			return PHRASES[i].words;
		}
	*tone = TONE_DIM;
	return UNKNOWN_WORDS;
}

bool timeline_is_upkeep(const json_t *event)
{
	Tone tone = TONE_PLAIN;
	return !choose_words(event, &tone);
}

char *timeline_describe(const json_t *event, size_t max_bytes, Tone *tone)
{
	const char *words = choose_words(event, tone);
	if (!words)
		return NULL;
	g_autoptr(GString) line = g_string_new(json_get_string(event, "person") ? "by a person: " : NULL);
	fill_in(line, words, event);
	return text_preview(line->str, max_bytes);
}

void timeline_clear(Timeline *timeline)
{
	history_free(timeline->history);
	g_free(timeline->day);
}

static void put_event(Pen *pen, Timeline *timeline, const json_t *event)
{
	int64_t iteration = history_add(timeline->history, event), at_ms = json_get_integer(event, "at_ms");
	Tone tone = TONE_PLAIN;
	g_autofree char *words = timeline_describe(event, LOG_LINE_BYTES, &tone);
	g_autofree char *day = timeline_time(at_ms, "%F %Z");
	g_autofree char *time = timeline_time(at_ms, "%T");
	if (!words)
		return;
	if (!text_equal(day, timeline->day))
		pen_whole(pen, TONE_STRONG, day);
	text_set(&timeline->day, day);
	pen_printf(pen, TONE_DIM, "%s  #%-3" PRId64 " ", time, iteration);
	pen_wrap(pen, tone, words);
}

void view_timeline(Pen *pen, Timeline *timeline, const json_t *events)
{
	EACH_JSON (event, events)
		put_event(pen, timeline, event);
}

void view_document(Pen *pen, const char *heading, const char *text)
{
	g_autofree char *printable = text_printable(text, -1);
	pen_whole(pen, TONE_STRONG, heading);
	g_string_append(pen->out, printable);
	if (*printable && !g_str_has_suffix(printable, "\n"))
		g_string_append_c(pen->out, '\n');
}
