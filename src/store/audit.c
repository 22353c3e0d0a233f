#include "store/audit.h"

#include "base/text.h"
#include "core/evidence.h"
#include "store/logs.h"

#include <inttypes.h>

typedef struct {
	const char *folder;
	State *replayed;
	GHashTable *logs_seen;
	json_t *findings;
} Audit;

void audit_add_finding(json_t *findings, const char *code, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	json_array_append_new(findings, json_pack("{ss so}", "code", code, "message", json_text(message)));
}

static void check_evidence(Audit *audit, const Event *event)
{
	const Evidence *evidence = &event->evidence;
	const Predicate *predicate = contract_predicate(audit->replayed->contract, evidence->predicate);
	if (!evidence_is_consistent(evidence) || evidence->required_passes < predicate->required_passes)
		audit_add_finding(audit->findings, "bad-quorum",
		                  "the runs of %s in event %" PRId64 " do not bear out its result", predicate->id,
		                  event->seq);
	bool first_sight = g_hash_table_add(audit->logs_seen, g_strdup(evidence->log ? evidence->log : ""));
	if (!first_sight || logs_intact(audit->folder, evidence))
		return;
	const char *log = evidence->log ? evidence->log : "evidence";
	g_autofree char *path = g_build_filename(audit->folder, log, NULL);
	audit_add_finding(audit->findings, "bad-evidence-log", "%s, the log of %s in event %" PRId64 ", %s", log,
	                  predicate->id, event->seq,
	                  file_is_forbidden(path) ? "is a file that you may not read" : "is missing or was altered");
}

static bool replay_event(json_t *object, void *data, GError **error)
{
	Audit *audit = data;
	g_auto(Event) event = { 0 };
	if (!event_from_json(&event, object) || !event_apply(audit->replayed, &event))
		return fail(error, EXIT_STATE, "bad-event", "event %" PRId64 " cannot follow the events before it",
		            audit->replayed->seq + 1);
	if (event.type == EVENT_EVIDENCE)
		check_evidence(audit, &event);
	return true;
}

static bool replay(Audit *audit, const Store *store, GError **error)
{
	JournalHead start = { 0 };
	if (!journal_read(store->journal_path, &start, &store->head, replay_event, audit, error))
		return false;
	json_auto_t *stored = state_to_json(store->state);
	json_auto_t *replayed = audit->replayed->contract ? state_to_json(audit->replayed) : NULL;
	if (json_equal(stored, replayed) && text_equal(audit->replayed->contract->hash, store->state->contract->hash))
		return true;
	return fail(error, EXIT_STATE, "replay-differs", "the journal replays to another state than %s holds",
	            store->state_path);
}

json_t *audit_store(Store *store, GError **error)
{
	g_autoptr(GError) fault = NULL;
	bool loaded = store_lock(store, LOCK_SHARED, &fault) && store_load(store, &fault);
	store_unlock(store);
	bool no_goal = !loaded && !g_file_test(store->journal_path, G_FILE_TEST_EXISTS) &&
	               !g_file_test(store->state_path, G_FILE_TEST_EXISTS);
	if (no_goal || (!loaded && text_equal(error_code(fault), "unknown-format"))) {
		g_propagate_error(error, g_steal_pointer(&fault));
		return NULL;
	}
	g_autoptr(State) replayed = state_new();
	g_autoptr(GHashTable) logs_seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Audit audit = { store->folder, replayed, logs_seen, json_array() };
	if (!loaded || !replay(&audit, store, &fault))
		audit_add_finding(audit.findings, error_code(fault), "%s", fault->message);
	return audit.findings;
}
