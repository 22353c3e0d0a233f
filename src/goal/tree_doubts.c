#include "goal/tree_doubts.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "core/doubts.h"
#include "core/gates.h"
#include "suspect/suspect.h"

static void doubt_free(void *doubt)
{
	record_clear(&DOUBT_RECORD, doubt);
	g_free(doubt);
}

/* Empty if it cannot be read. */
static GString *read_file(const Goal *goal, const char *path)
{
	g_autofree char *absolute = g_build_filename(goal->root, path, NULL);
	GString *content = NULL;
	if (g_file_test(absolute, G_FILE_TEST_IS_REGULAR))
		content = file_read_input(absolute, 16 * MIB, NULL);
	return content ? content : g_string_new(NULL);
}

GStrv goal_guarded_writes(const Goal *goal, char *const *paths)
{
	GStrv writes = NULL;
	EACH_STRING (path, paths) {
		if (!doubts_guard_is_gentle(goal->state, path))
			continue;
		g_autoptr(GString) content = read_file(goal, path);
		g_autofree char *sha256 = hash_bytes(content->str, content->len);
		g_autofree char *write = g_strjoin(" ", sha256, path, NULL);
		strings_add(&writes, write);
	}
	return writes;
}

static const char *excuse_for_guarded(const Goal *goal, const TreeDiff *diff)
{
	if (diff->kind == TREE_ADDED || !doubts_guard_is_gentle(goal->state, diff->path))
		return NULL;
	g_autoptr(GString) content = read_file(goal, diff->path);
	g_autofree char *sha256 = hash_bytes(content->str, content->len);
	GuardedChange change = { diff->path, diff->whole_patch ? diff->whole_patch : diff->patch, content->str,
		                 sha256 };
	return doubts_about_guarded(goal->state, &change);
}

static bool links_out_of_project(const Goal *goal, const char *path)
{
	g_autofree char *link = g_build_filename(goal->root, path, NULL);
	g_autofree char *top = tree_find_root(goal->root);
	g_autofree char *target = path_resolve(link, goal->root);
	return !path_within(target, top);
}

/* suspect_reason(), kept for each diff: a long goal's diff is read after each task, and most of it is as it was. */
static char *judge_patch(const Goal *goal, const TreeDiff *diff, GHashTable *earlier)
{
	const Contract *contract = goal->state->contract;
	g_autofree char *hash = hash_bytes(diff->patch, strlen(diff->patch));
	char *key = g_strconcat(contract->hash, hash, NULL);
	void *known = NULL;
	char *reason = earlier && g_hash_table_lookup_extended(earlier, key, NULL, &known)
	                       ? g_strdup(known)
	                       : suspect_reason(contract, diff->path, diff->patch, NULL);
	g_hash_table_insert(goal->judged_patches, key, g_strdup(reason));
	return reason;
}

/* A reason quotes its line, so a line that is not shown gets a plain one. */
static char *why_suspect(const Goal *goal, const TreeDiff *diff, GHashTable *earlier)
{
	const Contract *contract = goal->state->contract;
	if (diff->is_link && links_out_of_project(goal, diff->path))
		return g_strdup("links to something outside the project, which is on this machine only");
	g_autoptr(GString) file = suspect_reads_content(diff->path) ? read_file(goal, diff->path) : NULL;
	const char *content = file ? file->str : NULL;
	char *reason =
	        content ? suspect_reason(contract, diff->path, diff->patch, content) : judge_patch(goal, diff, earlier);
	if (reason || !diff->whole_patch)
		return reason;
	g_autofree char *unshown = suspect_reason(contract, diff->path, diff->whole_patch, content);
	return unshown ? g_strdup("a line that is not shown could have weakened a check") : NULL;
}

static void read_diff(Goal *goal, const TreeDiff *diff, GHashTable *earlier)
{
	const char *excuse = excuse_for_guarded(goal, diff);
	g_autofree char *suspicion = why_suspect(goal, diff, earlier);
	g_autofree char *both = excuse && suspicion ? g_strjoin("; ", excuse, suspicion, NULL) : NULL;
	Doubt doubt = { diff->path, .reason = both };
	if (!both)
		doubt.reason = suspicion ? suspicion : (char *)excuse;
	if (excuse)
		strings_add(&goal->tolerated, diff->path);
	if (doubt.reason)
		record_list_add(&DOUBT_RECORD, &goal->diff_doubts, &doubt);
}

/* The diff is read once for each tree and each state of what it is judged by. */
static bool read_diffs(Goal *goal, GError **error)
{
	const State *state = goal->state;
	size_t baselines = 0;
	EACH (Predicate, predicate, state->contract->predicates)
		baselines += state_predicate(state, predicate)->baseline.taken;
	g_autofree char *subject =
	        g_strdup_printf("%s %s %s %zu %zu", state->baseline, goal_scan(goal)->fingerprint,
	                        state->contract->hash, baselines, strings_count(state->check_written));
	if (text_equal(subject, goal->diff_read_for))
		return true;
	g_autoptr(GPtrArray) diffs = tree_diff(goal_tree(goal), state->baseline, goal_scan(goal), NULL, error);
	if (!diffs)
		return false;
	record_list_clear(&DOUBT_RECORD, &goal->diff_doubts);
	g_clear_pointer(&goal->tolerated, g_strfreev);
	g_autoptr(GHashTable) earlier = goal->judged_patches;
	goal->judged_patches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	EACH (TreeDiff, diff, diffs)
		read_diff(goal, diff, earlier);
	text_set(&goal->diff_read_for, subject);
	return true;
}

GPtrArray *goal_doubts(Goal *goal, GError **error)
{
	Facts *facts = &goal->transition.facts;
	if (!read_diffs(goal, error))
		return NULL;
	facts->tolerated = goal->tolerated;
	GPtrArray *doubts = g_ptr_array_new_with_free_func(doubt_free);
	EACH (Doubt, doubt, goal->diff_doubts)
		record_list_add(&DOUBT_RECORD, &doubts, doubt);
	doubts_of_state(goal->state, facts, &doubts);
	return doubts;
}

bool goal_weigh_doubts(Goal *goal, GError **error)
{
	const State *state = goal->state;
	Facts *facts = &goal->transition.facts;
	facts->tolerated = NULL;
	facts->has_doubts = true; /* until it is known not to have any */
	bool needed = state->outcome == OUTCOME_RUNNING && gates_ask_about_doubts(state, facts);
	EACH_STRING (path, facts->tree.altered)
		needed = needed || doubts_guard_is_gentle(state, path);
	if (!needed)
		return true;
	g_autoptr(GPtrArray) doubts = goal_doubts(goal, error);
	if (!doubts)
		return false;
	facts->has_doubts = doubts->len > 0;
	return true;
}

bool goal_note_writer(Goal *goal, Writer writer, GError **error)
{
	g_auto(GStrv) changed =
	        tree_ignored_changes(goal->workspace->tree, goal_scan(goal), writer, goal->state->created_ms, error);
	if (!changed)
		return false;
	doubts_raise(&goal->transition, changed,
	             "the agent changed it, and git ignores it, so it is on this machine only");
	goal->transition.facts.has_doubts |= *changed != NULL;
	return true;
}
