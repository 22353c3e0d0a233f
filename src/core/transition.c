#include "core/transition.h"

#include "core/budget.h"
#include "output/secrets.h"

/* Masks a string that `object` holds under `key`, or each in a list. */
static void mask_member(const GPtrArray *secrets, json_t *object, const char *key)
{
	json_t *member = json_object_get(object, key);
	size_t count = json_is_array(member) ? json_array_size(member) : 1;
	for (size_t i = 0; i < count; i++) {
		json_t *string = json_is_array(member) ? json_array_get(member, i) : member;
		g_autofree char *masked = secrets_mask(secrets, json_string_value(string));
		if (masked)
			json_string_set(string, masked);
	}
}

/* A folder, a host or a branch. Later rules compare it with the real one, which a masked name would never equal. */
static bool text_is_a_name(EventType type)
{
	switch (type) {
	case EVENT_CREATED:
	case EVENT_MOVED:
	case EVENT_RESTORED:
	case EVENT_SESSION_STARTED:
	case EVENT_HEAD_SEEN:
	case EVENT_QUIET_BEGAN:
		return true;
	default:
		return false;
	}
}

/* The ids of tasks, or the labels of agents. */
static bool items_are_names(EventType type)
{
	return type == EVENT_PROGRESSED || type == EVENT_RUNNER_STARTED;
}

/* Whatever an agent wrote reaches the journal, the views and later prompts through one of these fields. */
static void mask_secrets(const GPtrArray *secrets, EventType type, json_t *event)
{
	if (!text_is_a_name(type))
		mask_member(secrets, event, "text");
	if (!items_are_names(type))
		mask_member(secrets, event, "items");
	mask_member(secrets, event, "signature");
	mask_member(secrets, json_object_get(event, "hold"), "reason");
	mask_member(secrets, json_object_get(event, "evidence"), "note");
	mask_member(secrets, json_object_get(event, "evidence"), "signature");
}

void transition_emit(Transition *transition, const Event *event)
{
	State *state = transition->state;
	Event stamped = *event;
	stamped.seq = state->seq + 1;
	stamped.at_ms = transition->facts.now_ms;
	stamped.elapsed_ms = state->seq ? budget_elapsed_ms(state, &transition->facts) : 0;
	if (stamped.phase == state->phase && stamped.type != EVENT_PHASE)
		stamped.phase = PHASE_UNCHANGED;

	/* What is applied is what a replay will read; it also cannot point into the state that it changes. */
	json_t *object = event_to_json(&stamped);
	mask_secrets(transition->facts.secrets, event->type, object);
	g_auto(Event) stored = { 0 };
	if (!event_from_json(&stored, object) || !event_apply(state, &stored))
		g_error("a %s event does not fit the state", EVENT_NAMES[event->type]);
	json_array_append_new(transition->events, object);
}

bool transition_require_open(const Transition *transition, GError **error)
{
	const State *state = transition->state;
	if (state->outcome == OUTCOME_RUNNING)
		return true;
	bool amendable = state->outcome == OUTCOME_EXHAUSTED || state->outcome == OUTCOME_BLOCKED;
	return fail(error, EXIT_REFUSED, "goal-ended", "goal %s has ended (%s: %s). %s", state->contract->goal_id,
	            OUTCOME_NAMES[state->outcome], state->reason,
	            amendable ? "A person can reopen it with `raphael amend`." : "Start a new goal for further work.");
}

bool transition_require_text(const char *text, const char *what, size_t max_bytes, GError **error)
{
	if (!text || !text[strspn(text, " \t\r\n")])
		return fail(error, EXIT_USAGE, "empty-text", "%s is empty. Give it some text.", what);
	if (strlen(text) <= max_bytes)
		return true;
	return fail(error, EXIT_USAGE, "text-too-long",
	            "%s is longer than %zu bytes. Shorten it, or put it in a file and name the file.", what, max_bytes);
}
