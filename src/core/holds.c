#include "core/holds.h"

#include "base/text.h"
#include "core/budget.h"
#include "core/progress.h"
#include "core/scope.h"

enum {
	INBOX_CAPACITY = 100,
};

const char *holds_continuation(const State *state)
{
	if (state->outcome != OUTCOME_RUNNING)
		return state->outcome == OUTCOME_SUCCEEDED ? "phase-complete" : "needs-human";
	if (state->hold.kind == HOLD_WAIT)
		return "waiting";
	return state->hold.kind != HOLD_NONE || state_awaited_gate(state) ? "needs-human" : "continue";
}

bool holds_require_none(const State *state, GError **error)
{
	const Hold *hold = &state->hold;
	if (hold->kind == HOLD_NONE)
		return true;
	return fail(error, EXIT_REFUSED, "on-hold", "the goal is on hold (%s: %s). %s", HOLD_NAMES[hold->kind],
	            hold->reason,
	            hold->kind == HOLD_WAIT ? "It goes on by itself, or after `raphael resume`."
	                                    : "A person lifts that with `raphael resume`.");
}

/* How long the goal has waited in all, with the wait that stands. */
static int64_t waited_ms(const Transition *transition)
{
	const Hold *hold = &transition->state->hold;
	int64_t end_ms = hold->until_ms ? MIN(hold->until_ms, transition->facts.now_ms) : transition->facts.now_ms;
	return transition->state->waited_ms + (hold->kind == HOLD_WAIT ? MAX(end_ms - hold->since_ms, 0) : 0);
}

bool holds_begin(Transition *transition, const Hold *hold, GError **error)
{
	const Hold *present = &transition->state->hold;
	if (!transition_require_text(hold->reason, hold->kind == HOLD_ASK ? "the question" : "the reason",
	                             TEXT_MAX_BYTES, error) ||
	    !transition_require_open(transition, error))
		return false;
	if (hold->kind == HOLD_WAIT && present->kind > HOLD_WAIT)
		return holds_require_none(transition->state, error);
	if (hold->kind == HOLD_PAUSE && present->kind > HOLD_WAIT)
		return true;
	if (present->kind == HOLD_WAIT)
		EMIT(transition, EVENT_LIFTED, .text = "another hold takes its place",
		     .duration_ms = waited_ms(transition));

	Hold begun = *hold;
	begun.since_ms = transition->facts.now_ms;
	g_autofree char *both = present->kind == HOLD_ASK ? g_strjoin("\n", present->reason, hold->reason, NULL) : NULL;
	if (both && !text_equal(present->reason, hold->reason) && strlen(both) <= TEXT_MAX_BYTES)
		begun.reason = both; /* a second question does not erase the first */
	EMIT(transition, EVENT_HELD, .hold = begun);
	return true;
}

/* A path that the goal had changed already stays the goal's: adopting it would hide the agent's part. */
GStrv holds_changes_by_person(const State *state, const Facts *facts)
{
	return state->hold.adopts ? scope_changes(facts, state->hold.changed_before) : g_new0(char *, 1);
}

static char *describe_use(const char *command, const char *text)
{
	g_autofree char *preview = text ? text_preview(text, LINE_MAX_BYTES) : NULL;
	return g_strjoin(": ", command, preview, NULL);
}

bool holds_resume(Transition *transition, const char *answer, GError **error)
{
	const State *state = transition->state;
	if ((answer && !transition_require_text(answer, "the answer", TEXT_MAX_BYTES, error)) ||
	    !transition_require_open(transition, error))
		return false;
	bool asked = state->hold.kind == HOLD_ASK;
	g_autofree char *use = describe_use("resume", answer);
	if (answer) {
		g_autofree char *question = asked ? text_clip(state->hold.reason, LINE_MAX_BYTES) : NULL;
		g_autofree char *message =
		        asked ? g_strdup_printf("Question: %s\nAnswer: %s", question, answer) : g_strdup(answer);
		EMIT(transition, EVENT_STEERED, .text = message, .person = state->hold.kind == HOLD_NONE ? use : NULL);
	}
	if (state->hold.kind != HOLD_NONE) {
		int64_t waited = waited_ms(transition);
		EMIT(transition, EVENT_LIFTED, .text = "resumed by a person", .person = use,
		     .duration_ms = waited < MAX_WAITED_MS ? waited : 0);
	}
	if (asked)
		progress_by_person(transition, "a person answered a question");
	return true;
}

/* Once the clock is set back to before a wait began, its end means nothing, and could be years away. */
static bool its_time_has_come(const Hold *hold, int64_t now_ms)
{
	return hold->until_ms && (now_ms >= hold->until_ms || now_ms + MINUTE_MS < hold->since_ms);
}

void holds_upkeep(Transition *transition)
{
	const Hold *hold = &transition->state->hold;
	const Facts *facts = &transition->facts;
	if (hold->kind != HOLD_WAIT)
		return;
	int64_t waited = waited_ms(transition);
	bool file_came = hold->file && facts->awaited_file_exists; /* perhaps long before anyone looked */
	bool too_long = waited >= MAX_WAITED_MS && !file_came;
	if (!too_long && !file_came && !its_time_has_come(hold, facts->now_ms))
		return;
	g_autofree char *question = g_strdup_printf(
	        "The goal has waited for 24 hours in all, last for this: %s. Should it go on?", hold->reason);
	EMIT(transition, EVENT_LIFTED, .text = "the wait is over", .duration_ms = waited);
	if (too_long)
		EMIT(transition, EVENT_HELD,
		     .hold = { .kind = HOLD_ASK, .reason = question, .since_ms = facts->now_ms });
}

bool holds_approve_gate(Transition *transition, const char *gate, GError **error)
{
	const State *state = transition->state;
	g_auto(GStrv) declared = NULL;
	EACH (ApprovalGate, each, state->contract->approval_gates)
		strings_add(&declared, each->id);
	g_autofree char *named = strings_summary(declared, 10);
	if (!strings_contain(declared, gate))
		return fail(error, EXIT_USAGE, "unknown-gate",
		            "the contract has no approval gate \"%s\". It declares: %s.", gate,
		            declared ? named : "none");
	if (!transition_require_open(transition, error))
		return false;
	if (strings_contain(state->approved_gates, gate))
		return true;
	g_autofree char *use = describe_use("approve --gate", gate);
	EMIT(transition, EVENT_APPROVED, .gate = gate, .person = use);
	progress_made(transition, NULL, "a person opened an approval gate");
	return true;
}

bool holds_steer(Transition *transition, const char *text, const Task *task, GError **error)
{
	if (!transition_require_text(text, "the message", TEXT_MAX_BYTES, error) ||
	    !transition_require_open(transition, error))
		return false;
	if (record_list_count(transition->state->inbox) >= INBOX_CAPACITY)
		return fail(error, EXIT_REFUSED, "inbox-full",
		            "%d messages are still unread. Send this one after the next iteration.", INBOX_CAPACITY);
	g_autofree char *use = describe_use("steer", text);
	EMIT(transition, EVENT_STEERED, .text = text, .task = task ? task->id : NULL, .person = use);
	return true;
}

bool holds_note(Transition *transition, const char *text, GError **error)
{
	if (!transition_require_text(text, "the note", TEXT_MAX_BYTES, error) ||
	    !transition_require_open(transition, error))
		return false;
	EMIT(transition, EVENT_NOTED, .text = text);
	return true;
}

bool holds_pause(Transition *transition, const char *format, ...)
{
	if (transition->state->hold.kind > HOLD_WAIT)
		return false;
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *text = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *reason = text_preview(text, TEXT_MAX_BYTES);
	return holds_begin(transition, &(Hold){ HOLD_PAUSE, reason }, NULL);
}

bool holds_message_is_for(const Message *message, const Task *task)
{
	return !message->task || (task && text_equal(message->task, task->id));
}

void holds_mark_read(Transition *transition, const Task *task, int64_t inbox_seq)
{
	const State *state = transition->state;
	for (guint i = 0; i < record_list_count(state->inbox);) {
		const Message *message = state->inbox->pdata[i];
		if (message->seq <= inbox_seq && holds_message_is_for(message, task))
			EMIT(transition, EVENT_MESSAGE_READ, .count = message->seq);
		else
			i++;
	}
}

void holds_add_note(Transition *transition, const char *text)
{
	g_autofree char *clipped = text_clip(text, TEXT_MAX_BYTES);
	EMIT(transition, EVENT_NOTED, .text = clipped);
}
