#include "view/timeline.h"

#include "base/clock.h"
#include "base/text.h"

#include <inttypes.h>

enum {
	NAMED_ITEMS = 8,
	LOG_LINE_BYTES = 2000,
};

/*
 * In `words`, {name} is a placeholder from the tables below, and [...] is kept only if the placeholder in it has a
 * value. An event without words is upkeep.
 */
typedef struct {
	EventType type;
	Tone tone;
	const char *words;
	/* Where one of these is set, the phrase is only for an event that has the same value. */
	Result result;
	EvidenceStatus evidence;
	HoldKind hold;
	Outcome outcome;
	const char *needs; /* or only for one in which this placeholder has a value */
} Phrase;

/* The first that fits an event describes it. */
static const Phrase PHRASES[] = {
	{ EVENT_CREATED, TONE_STRONG, "goal {contract} begins" },
	{ EVENT_AMENDED, TONE_WARN, "the contract is amended[: {text}]" },
	{ EVENT_TASK_RESET, TONE_DIM, "task {task} was altered, and starts again" },
	{ EVENT_PREDICATE_RESET, TONE_DIM, "check {predicate} was altered, and its evidence is dropped" },
	{ EVENT_EVIDENCE_DROPPED, TONE_DIM, "check {predicate} has other known failures, and has to run again" },
	{ EVENT_DOUBTED, TONE_WARN, "a doubt about {paths}: {text}" },
	{ EVENT_REVIEW_WAIVED, TONE_WARN, "the goal goes without a second opinion: {text}" },
	{ EVENT_PROOF, TONE_GOOD, "the {gate} proof holds: {text}", .result = RESULT_APPROVE },
	{ EVENT_PROOF, TONE_BAD, "the {gate} proof fails: {text}" },
	{ EVENT_CLAIMED, TONE_PLAIN, "{owner} claims {task}" },
	{ EVENT_RENEWED },
	{ EVENT_INTENT, TONE_WARN, "task {task} is about to have a side effect: {text}" },
	{ EVENT_RELEASED, TONE_DIM, "task {task} is released[: {text}]" },
	{ EVENT_CALL_STARTED, TONE_DIM, "the {role}[ {agent}] starts[ on {task}] (call {call})" },
	{ EVENT_CALL_ENDED, TONE_DIM,
	  "the {role}[ {agent}] ends[ after {duration_ms}][, {usage}][: {text}][; it was denied {items}]" },
	{ EVENT_AGENT_UNAVAILABLE, TONE_WARN, "{agent} is left out until {hold.until_ms}[: {hold.reason}]" },
	{ EVENT_HANDED_OVER, TONE_WARN, "task {task} goes from {agent} to the next agent[: {text}]" },
	{ EVENT_BEST, TONE_DIM, "this is the best tree so far: {text}", .needs = "count" },
	{ EVENT_BEST },
	{ EVENT_DISCARDED, TONE_WARN, "the attempt is discarded: {text}" },
	{ EVENT_SWITCHED, TONE_WARN, "the tree stays as it was: {text}", .needs = "text" },
	{ EVENT_SWITCHED, TONE_WARN, "left as someone changed it: {paths}", .needs = "paths" },
	{ EVENT_SWITCHED },
	{ EVENT_ROUND_BEGAN },
	{ EVENT_WITHDRAWN, TONE_DIM, "an attempt at {task} is not counted[: {text}]" },
	{ EVENT_MERGED, TONE_PLAIN, "the work on {task} is merged" },
	{ EVENT_CONFLICTED, TONE_WARN, "the work on {task} is not merged: {text}" },
	{ EVENT_TAKEN_OUT, TONE_WARN, "the work on {task} is taken out[: {text}]" },
	{ EVENT_ROUND_ENDED, TONE_DIM, "the work of iteration {count} stays", .needs = "count" },
	{ EVENT_ROUND_ENDED },
	{ EVENT_RECORDED, TONE_PLAIN, "{task} is delivered[, {usage}][: {text}]", .result = RESULT_PROGRESS },
	{ EVENT_RECORDED, TONE_WARN, "no progress on {task}[, {usage}][: {text}]", .result = RESULT_NO_PROGRESS },
	{ EVENT_RECORDED, TONE_WARN, "the attempt at {task} is interrupted[, {usage}][: {text}]",
	  .result = RESULT_INTERRUPTED },
	{ EVENT_RECORDED, TONE_BAD, "the attempt at {task} fails[ with {signature}][, {usage}][: {text}]" },
	{ EVENT_EVIDENCE, TONE_GOOD, "check {evidence.predicate} passes[ ({evidence.measure})]",
	  .evidence = EVIDENCE_PASSED },
	{ EVENT_EVIDENCE, TONE_BAD, "check {evidence.predicate} fails[ ({evidence.measure})][: {evidence.note}]",
	  .evidence = EVIDENCE_FAILED },
	{ EVENT_EVIDENCE, TONE_WARN, "check {evidence.predicate} is unknown[: {evidence.note}]" },
	{ EVENT_PROGRESSED, TONE_DIM, "progress: {text}" },
	{ EVENT_STALLED, TONE_WARN, "a stall[: {text}]" },
	{ EVENT_DELIVERY_FAILED, TONE_WARN, "{task} is better, but still fails", .result = RESULT_PROGRESS },
	{ EVENT_DELIVERY_FAILED, TONE_BAD, "{task} still fails[: {signature}]" },
	{ EVENT_FAILED, TONE_BAD, "task {task} has failed[: {signature}]" },
	{ EVENT_VERIFIED, TONE_GOOD, "task {task} is verified, and kept as a checkpoint" },
	{ EVENT_RETRIED, TONE_WARN, "task {task} is retried[: {text}]" },
	{ EVENT_BLOCKED, TONE_BAD, "task {task} is blocked[: {text}][ (it needs {paths})]" },
	{ EVENT_REOPENED, TONE_WARN, "task {task} is reopened[: {text}]" },
	{ EVENT_SIGNOFF, TONE_BAD, "{owner} rejects[ {task}] at the {gate} gate[, with a score of {count}][: {items}]",
	  .result = RESULT_REJECT },
	{ EVENT_SIGNOFF, TONE_GOOD,
	  "{owner} signs off the {gate} gate[ for {task}][, with a score of {count}][: {items}]" },
	{ EVENT_GATE_SKIPPED, TONE_WARN, "the {gate} that was asked for is left undone" },
	{ EVENT_APPROVED, TONE_GOOD, "the approval gate {gate} is opened" },
	{ EVENT_ADOPTED, TONE_WARN, "adopted into the baseline: {paths}" },
	{ EVENT_RESTORED, TONE_WARN, "restored: {paths}[ (what was replaced is in {text})]" },
	{ EVENT_HELD, TONE_WARN, "a question for a person: {hold.reason}", .hold = HOLD_ASK },
	{ EVENT_HELD, TONE_WARN, "paused[: {hold.reason}]", .hold = HOLD_PAUSE },
	{ EVENT_HELD, TONE_WARN, "waiting[ until {hold.until_ms}][ for {hold.file}][: {hold.reason}]" },
	{ EVENT_LIFTED, TONE_PLAIN, "the hold ends[: {text}]" },
	{ EVENT_STEERED, TONE_LIVE, "a message[ for {task}]: {text}" },
	{ EVENT_MESSAGE_READ, TONE_DIM, "an agent is given the message" },
	{ EVENT_NOTED, TONE_PLAIN, "note: {text}" },
	{ EVENT_PHASE, TONE_DIM, "the phase is set to {phase}" },
	{ EVENT_WINDOW, TONE_DIM, "the iteration window grows to {count}" },
	{ EVENT_RUNNER_STARTED, TONE_DIM, "a runner starts" },
	{ EVENT_RUNNER_STOPPED, TONE_DIM, "the runner stops[: {text}]" },
	{ EVENT_VIOLATIONS, TONE_DIM, "violations that stand: {paths}" },
	{ EVENT_ENDED, TONE_GOOD, "the goal has succeeded[: {text}]", .outcome = OUTCOME_SUCCEEDED },
	{ EVENT_ENDED, TONE_BAD, "the goal is {outcome}[: {text}]" },
	{ EVENT_SESSION_STARTED, TONE_DIM, "a session starts[ in {text}]" },
	{ EVENT_SESSION_ENDED, TONE_DIM, "the session ends[: {text}]" },
	{ EVENT_ATTACH_OFFERED },
	{ EVENT_ATTACHED, TONE_DIM, "session {owner} now owns the goal" },
	{ EVENT_SUBAGENT_ACTIVE, TONE_DIM, "sub-agent {key}[ ({text})] is at work" },
	{ EVENT_SUBAGENT_STOPPED, TONE_DIM, "sub-agent {key} stops[, {usage}]" },
	{ EVENT_TURN_ENDED, TONE_DIM, "a turn ends[, {usage}][: {text}]" },
	{ EVENT_TURN_SETTLED },
	{ EVENT_NUDGED, TONE_WARN, "the watcher nudges the session[: {text}]" },
	{ EVENT_ATTEMPT_BEGAN, TONE_DIM, "the {role} begins an attempt" },
	{ EVENT_ATTEMPT_VOID, TONE_WARN, "the {role}'s answer does not count[: {text}]" },
	{ EVENT_COMMITTED, TONE_WARN, "the commit[ of task {task}] fails: {text}", .needs = "text" },
	{ EVENT_COMMITTED, TONE_GOOD, "commit {key} is made[ for task {task}]", .needs = "key" },
	{ EVENT_COMMITTED, TONE_DIM, "nothing is committed[ for task {task}]" },
	{ EVENT_COMMIT_REWRITTEN, TONE_WARN, "files change while git's hooks run, so the commit waits for the checks" },
	{ EVENT_COMMIT_REFUSED, TONE_WARN, "{text}" },
	{ EVENT_UNCOMMITTED, TONE_WARN, "not committed: {paths}", .needs = "paths" },
	{ EVENT_UNCOMMITTED },
	{ EVENT_HEAD_SEEN },
	{ EVENT_QUIET_BEGAN },
	{ EVENT_QUIET_ENDED },
	{ EVENT_IGNORED_NOTED },
	{ EVENT_KEPT, TONE_WARN, "copies are kept of {paths}" },
	{ EVENT_LIST_READ, TONE_DIM, "the task list is compared with the baseline's" },
	{ EVENT_SET_ASIDE, TONE_WARN,
	  "the changes of task {task} are set aside[ in {key}][, but that failed: {text}]" },
	{ EVENT_TICKED, TONE_DIM, "task {task} is ticked in the list[, but that failed: {text}]" },
	{ EVENT_UNTICKED, TONE_DIM, "the tick of task {task} is taken back[, but that failed: {text}]" },
	{ EVENT_RESTORE_FAILED, TONE_BAD, "the violations could not be put back[: {text}]" },
	{ EVENT_MOVED, TONE_WARN, "the project has moved to {text}" },
};

static const Phrase UNKNOWN_PHRASE = { EVENT_NONE, TONE_DIM,
	                               "{type}[ {task}][ {owner}][ {key}][: {text}][ ({items})][, {usage}]" };

typedef enum {
	SHOW_TEXT,     /* const char * */
	SHOW_TEXTS,    /* GStrv */
	SHOW_NUMBER,   /* int64_t */
	SHOW_DURATION, /* int64_t, in milliseconds */
	SHOW_TIME,     /* int64_t, in milliseconds since the epoch */
	SHOW_ENUM,
	SHOW_USAGE,
	SHOW_MEASURE,
	SHOW_GOAL_ID, /* of a contract's JSON */
} Show;

/* A member of Event that a phrase can name. A NULL, an empty list and a 0 are no value. */
typedef struct {
	const char *name;
	size_t offset;
	Show show;
	const char *const *names; /* for SHOW_ENUM */
} Placeholder;

/* clang-format off */
#define PLACEHOLDER(member, ...) { #member, offsetof(Event, member), __VA_ARGS__ }

static const Placeholder PLACEHOLDERS[] = {
	PLACEHOLDER(task, SHOW_TEXT),
	PLACEHOLDER(text, SHOW_TEXT),
	PLACEHOLDER(agent, SHOW_TEXT),
	PLACEHOLDER(owner, SHOW_TEXT),
	PLACEHOLDER(predicate, SHOW_TEXT),
	PLACEHOLDER(gate, SHOW_TEXT),
	PLACEHOLDER(key, SHOW_TEXT),
	PLACEHOLDER(signature, SHOW_TEXT),
	PLACEHOLDER(paths, SHOW_TEXTS),
	PLACEHOLDER(items, SHOW_TEXTS),
	PLACEHOLDER(call, SHOW_NUMBER),
	PLACEHOLDER(count, SHOW_NUMBER),
	PLACEHOLDER(duration_ms, SHOW_DURATION),
	PLACEHOLDER(role, SHOW_ENUM, ROLE_NAMES),
	PLACEHOLDER(phase, SHOW_ENUM, PHASE_NAMES),
	PLACEHOLDER(outcome, SHOW_ENUM, OUTCOME_NAMES),
	PLACEHOLDER(usage, SHOW_USAGE),
	PLACEHOLDER(contract, SHOW_GOAL_ID),
	PLACEHOLDER(evidence.predicate, SHOW_TEXT),
	PLACEHOLDER(evidence.note, SHOW_TEXT),
	PLACEHOLDER(evidence.measure, SHOW_MEASURE),
	PLACEHOLDER(hold.reason, SHOW_TEXT),
	PLACEHOLDER(hold.file, SHOW_TEXT),
	PLACEHOLDER(hold.until_ms, SHOW_TIME),
};
/* clang-format on */

static char *usage_words(const Usage *usage)
{
	GString *words = g_string_new(NULL);
	if (usage->tokens) {
		g_autofree char *tokens = wording_plural(usage->tokens, "token");
		g_string_append(words, tokens);
	}
	if (usage->cost_micros) {
		g_autofree char *cost = wording_cost((double)usage->cost_micros / MICROS);
		g_string_append_printf(words, "%scost %s", words->len ? ", " : "", cost);
	}
	return g_string_free(words, false);
}

static char *measure_words(const Measure *measure)
{
	double value = (double)measure->micros / MICROS;
	if (measure->by_metric && measure->known)
		return g_strdup_printf("measure %.15g", value);
	if (measure->tests_run)
		return g_strdup_printf("%" PRId64 " of %" PRId64 " tests pass", measure->tests_passed,
		                       measure->tests_run);
	if (measure->micros)
		return g_strdup_printf("%.15g failing", value);
	return NULL;
}

static char *number_words(Show show, int64_t number)
{
	if (!number)
		return NULL;
	if (show == SHOW_DURATION)
		return clock_format_duration(number);
	if (show == SHOW_TIME)
		return wording_time(number, "%F %T");
	return g_strdup_printf("%" PRId64, number);
}

static char *goal_id_of(json_t *canonical)
{
	g_autoptr(Contract) contract = canonical ? contract_from_stored(canonical, NULL) : NULL;
	return contract ? g_strdup(contract->goal_id) : NULL;
}

static char *member_words(const Placeholder *placeholder, const Event *event)
{
	const void *member = (const char *)event + placeholder->offset;
	switch (placeholder->show) {
	case SHOW_TEXT:
		return g_strdup(*(char *const *)member);
	case SHOW_TEXTS:
		return strings_summary(*(const GStrv *)member, NAMED_ITEMS);
	case SHOW_NUMBER:
	case SHOW_DURATION:
	case SHOW_TIME:
		return number_words(placeholder->show, *(const int64_t *)member);
	case SHOW_ENUM:
		return g_strdup(placeholder->names[*(const int *)member]);
	case SHOW_USAGE:
		return usage_words(member);
	case SHOW_MEASURE:
		return measure_words(member);
	case SHOW_GOAL_ID:
		return goal_id_of(*(json_t *const *)member);
	}
	g_assert_not_reached();
}

static char *placeholder_words(const char *name, const LoggedEvent *logged)
{
	if (g_str_equal(name, "type"))
		return g_strdup(logged->unknown_type ? logged->unknown_type : EVENT_NAMES[logged->event.type]);
	for (size_t i = 0; i < G_N_ELEMENTS(PLACEHOLDERS); i++)
		if (g_str_equal(name, PLACEHOLDERS[i].name))
			return member_words(&PLACEHOLDERS[i], &logged->event);
	g_error("a phrase names {%s}, which is no placeholder", name);
}

static void fill_in(GString *line, const char *words, const LoggedEvent *logged)
{
	size_t optional_from = 0;
	bool has_value = false;
	for (const char *at = words; *at; at++) {
		if (*at == '[') {
			optional_from = line->len;
		} else if (*at == ']') {
			if (!has_value)
				g_string_truncate(line, optional_from);
		} else if (*at == '{') {
			g_autofree char *name = g_strndup(at + 1, strcspn(at + 1, "}"));
			g_autofree char *value = placeholder_words(name, logged);
			has_value = !text_is_empty(value);
			g_string_append(line, has_value ? value : "none");
			at += strlen(name) + 1;
		} else {
			g_string_append_c(line, *at);
		}
	}
}

static bool phrase_fits(const Phrase *phrase, const LoggedEvent *logged)
{
	const Event *event = &logged->event;
	if (phrase->type != event->type)
		return false;
	if (phrase->result)
		return phrase->result == event->result;
	if (phrase->evidence)
		return phrase->evidence == event->evidence.status;
	if (phrase->hold)
		return phrase->hold == event->hold.kind;
	if (phrase->outcome)
		return phrase->outcome == event->outcome;
	if (phrase->needs) {
		g_autofree char *value = placeholder_words(phrase->needs, logged);
		return !text_is_empty(value);
	}
	return true;
}

static const Phrase *phrase_for(const LoggedEvent *logged)
{
	for (size_t i = 0; i < G_N_ELEMENTS(PHRASES); i++)
		if (phrase_fits(&PHRASES[i], logged))
			return &PHRASES[i];
	return &UNKNOWN_PHRASE;
}

bool timeline_is_upkeep(const LoggedEvent *logged)
{
	return !phrase_for(logged)->words;
}

char *timeline_describe(const LoggedEvent *logged, size_t max_bytes, Tone *tone)
{
	const Phrase *phrase = phrase_for(logged);
	*tone = phrase->tone;
	if (!phrase->words)
		return NULL;
	g_autoptr(GString) line = g_string_new(logged->event.person ? "by a person: " : NULL);
	fill_in(line, phrase->words, logged);
	return text_preview(line->str, max_bytes);
}

void timeline_clear(Timeline *timeline)
{
	history_free(timeline->history);
	g_free(timeline->day);
}

static void put_event(Printer *printer, Timeline *timeline, const LoggedEvent *logged)
{
	int64_t iteration = history_add(timeline->history, &logged->event);
	int64_t at_ms = logged->event.at_ms;
	Tone tone = TONE_PLAIN;
	g_autofree char *words = timeline_describe(logged, LOG_LINE_BYTES, &tone);
	g_autofree char *day = wording_time(at_ms, "%F %Z");
	g_autofree char *time = wording_time(at_ms, "%T");
	if (!words)
		return;
	if (!text_equal(day, timeline->day))
		printer_unbroken(printer, TONE_STRONG, day);
	text_set(&timeline->day, day);
	printer_printf(printer, TONE_DIM, "%s  #%-3" PRId64 " ", time, iteration);
	printer_wrap(printer, tone, words);
}

void view_timeline(Printer *printer, Timeline *timeline, const GPtrArray *events)
{
	EACH (LoggedEvent, logged, events)
		put_event(printer, timeline, logged);
}

void view_document(Printer *printer, const char *heading, const char *text)
{
	g_autofree char *printable = text_printable(text, -1);
	printer_unbroken(printer, TONE_STRONG, heading);
	g_string_append(printer->out, printable);
	if (*printable && !g_str_has_suffix(printable, "\n"))
		g_string_append_c(printer->out, '\n');
}
