/*
 * A goal's files: the first line is state.json, and the rest is events.jsonl. They are read as they are, and
 * again with their hashes and their place made good, so that a change gets past the seals to the readers.
 */
#include "target.h"

#include "goal/status.h"
#include "store/audit.h"

#define GOAL_FOLDER ".raphael-loop/mend-parts"

/* Closes the object that `out` has held since `start` with its hash, which is returned. */
static char *seal(GString *out, size_t start, const char *link, const char *key)
{
	g_autoptr(GString) sealed =
	        g_string_append_len(g_string_new(link), out->str + start, (gssize)(out->len - start));
	char *hash = hash_bytes(sealed->str, sealed->len);
	g_string_append_printf(out, ",\"%s\":\"%s\"}\n", key, hash);
	return hash;
}

/* Makes the journal anew from the same lines, and returns its head. */
static json_t *reseal_journal(GString *journal)
{
	g_auto(GStrv) lines = g_strsplit(journal->str, "\n", -1);
	g_autofree char *link = g_strdup("");
	json_int_t count = 0;
	g_string_truncate(journal, 0);
	EACH_STRING (line, lines) {
		const char *end = g_strrstr(line, ",\"hash\":");
		if (!end)
			continue;
		size_t start = journal->len;
		g_autofree char *previous = link;
		link = seal(g_string_append_len(journal, line, end - line), start, previous, "hash");
		count++;
	}
	return json_pack("{sI sI ss}", "seq", count, "bytes", (json_int_t)journal->len, "hash", link);
}

static bool reseal(GString *state, GString *journal)
{
	json_auto_t *document = json_loadb(state->str, state->len, 0, NULL);
	json_t *contract = json_object_get(document, "contract"), *present = json_object_get(document, "state");
	if (!json_is_object(contract) || !json_is_object(present))
		return false;
	g_autofree char *canonical = json_format(contract, JSON_COMPACT | JSON_SORT_KEYS);
	g_autofree char *contract_hash = hash_bytes(canonical, strlen(canonical));
	json_t *head = reseal_journal(journal);
	json_object_set(present, "seq", json_object_get(head, "seq"));
	json_object_set_new(document, "journal", head);
	json_set_text(document, "contract_hash", contract_hash);
	json_set_text(document, "project_root", scratch_folder());
	json_set_text(present, "project_root", scratch_folder());
	json_object_del(document, "state_hash");
	g_autofree char *text = json_format(document, JSON_COMPACT);
	g_string_append_len(g_string_truncate(state, 0), text, (gssize)strlen(text) - 1);
	g_free(seal(state, 0, "", "state_hash"));
	return true;
}

static void open_goal(const GString *state, const GString *journal)
{
	g_autofree char *path = scratch_write(GOAL_FOLDER "/" STATE_FILE, state);
	g_autofree char *folder = g_path_get_dirname(path);
	g_free(scratch_write(GOAL_FOLDER "/events.jsonl", journal));
	g_autoptr(Goal) goal = goal_new(folder);
	g_autoptr(GError) error = NULL;
	json_auto_t *findings = audit_store(goal->store, &error);
	assert_answered(findings, error);
	if (!goal_read(goal, NULL))
		return;
	json_auto_t *status = goal_status(goal);
	g_assert_nonnull(status);

	g_autofree bool *trusted = g_new(bool, goal->state->contract->predicates->len);
	EACH (const Predicate, predicate, goal->state->contract->predicates)
		trusted[predicate->index] = true;
	const char *checked = goal->state->predicates[0].evidence.fingerprint;
	goal->transition.facts.tree.fingerprint = checked ? checked : "unchecked";
	goal->transition.facts.trusted = trusted;
	g_auto(Step) step = goal_next(goal);
	g_assert_nonnull(STEP_NAMES[step.kind]);
}

void feed_store(const GString *input)
{
	const char *newline = memchr(input->str, '\n', input->len);
	size_t split = newline ? (size_t)(newline + 1 - input->str) : input->len;
	g_autoptr(GString) state = g_string_new_len(input->str, (gssize)split);
	g_autoptr(GString) journal = g_string_new_len(input->str + split, (gssize)(input->len - split));
	open_goal(state, journal);
	if (reseal(state, journal))
		open_goal(state, journal);
}
