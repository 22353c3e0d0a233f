#include "store/migration.h"

#include "state/event.h"

#include <inttypes.h>

static bool apply_event(json_t *object, void *data, GError **error)
{
	State *state = data;
	g_auto(Event) event = { 0 };
	if (event_from_json(&event, object) && event_apply(state, &event))
		return true;
	return fail(error, EXIT_STATE, "bad-event", "event %" PRId64 " cannot follow the events before it",
	            state->seq + 1);
}

/* What format 1 kept, and format 2 has as attempts or in another form. */
static void drop_replaced_fields(json_t *stored)
{
	json_object_del(stored, "calls");
	json_object_del(stored, "turn");
	json_object_del(stored, "run_options");
	const char *id = NULL;
	json_t *task = NULL;
	json_object_foreach (json_object_get(stored, "tasks"), id, task)
		json_object_del(task, "fingerprint");
}

/* Whether `whole` says all that `part` does. It may have further fields, at any depth. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the records of the state are
static bool agrees(json_t *part, const json_t *whole)
{
	if (!json_is_object(part))
		return json_equal(part, whole);
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach (part, key, value)
		if (!agrees(value, json_object_get(whole, key)))
			return false;
	return true;
}

bool migration_replay(const char *journal_path, const JournalHead *head, json_t *stored, State *state, GError **error)
{
	g_autoptr(State) replayed = state_new();
	JournalHead start = { 0 };
	if (!journal_read(journal_path, &start, head, apply_event, replayed, error))
		return false;
	json_auto_t *present = replayed->contract ? state_to_json(replayed) : NULL;
	drop_replaced_fields(stored);
	if (!present || !agrees(stored, present) || !state_load(state, present))
		return fail(
		        error, EXIT_STATE, "replay-differs",
		        "%s replays to another state than the goal has stored. Put the goal's folder back from a copy, "
		        "or start anew with --fresh.",
		        journal_path);
	return true;
}
