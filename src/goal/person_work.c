#include "goal/person_work.h"

#include "base/path.h"
#include "base/text.h"
#include "core/doubts.h"
#include "core/lifecycle.h"
#include "core/list_rules.h"
#include "core/ownership.h"
#include "core/scope.h"
#include "goal/list_file.h"
#include "goal/tree_doubts.h"
#include "tree/authors.h"
#include "tree/person_edits.h"
#include "tree/pulled_edits.h"
#include "tree/sole_copy.h"

#include <inttypes.h>

enum {
	DEATH_MARGIN_MS = 2000, /* a runner's sign of life may be a tick old when it dies */
};

static bool commits(const Goal *goal)
{
	return goal->state->run_options.commit.value;
}

static HeadFacts describe_head(const Goal *goal, const GitHead *head, bool asks_operation)
{
	return (HeadFacts){
		.branch = head->branch,
		.commit = head->commit,
		.continues = git_commit_contains(goal->root, head->commit, goal->state->head.commit),
		.operation = asks_operation ? git_operation(goal->root) : NULL,
	};
}

static bool scan_again(Goal *goal, GError **error)
{
	Workspace *workspace = goal_workspace(goal);
	if (!workspace_scan(workspace, TREE_CACHED, error))
		return false;
	goal->transition.facts.tree = workspace->facts;
	return true;
}

void person_work_note_list(Goal *goal, char *const *adopted)
{
	const Contract *contract = goal->state->contract;
	bool has_list = false;
	EACH_STRING (path, adopted)
		has_list |= list_holds_path(contract, path);
	if (!has_list)
		return;
	g_autofree char *digest = list_file_digest(contract, goal->root);
	g_autofree char *word = text_shell_word(contract->list.path);
	list_note_digest(&goal->transition, digest);
	if (!text_equal(digest, contract->list.digest))
		goal_say(goal,
		         "warning: the goal keeps the tasks that it has, whatever %s says now. `raphael amend --from "
		         "%s` takes the list as it is.",
		         contract->list.path, word);
}

static bool adopt(Goal *goal, char *const *paths, const char *baseline, const char *why, GError **error)
{
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	goal_say(goal, "%s: %s", why, named);
	lifecycle_adopt(&goal->transition, paths, baseline, why);
	person_work_note_list(goal, paths);
	return scan_again(goal, error);
}

/* A new one for each event that tells of copies. */
static char *next_keep_folder(const Goal *goal)
{
	g_autofree char *name = g_strdup_printf("kept/%" PRId64, goal->state->seq + 1);
	return goal_path(goal, name);
}

static void tell_of_copies(Goal *goal, char *const *paths, const char *folder, const char *what)
{
	g_autofree char *shown = path_relative_to(folder, goal->root);
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	g_autofree char *text = g_strdup_printf("%s: %s; a copy is kept in %s", what, named, shown);
	goal_say(goal, "%s", text);
	lifecycle_kept(&goal->transition, paths, text);
}

/* For files that an agent may overwrite, though the baseline does not hold the person's part of them. */
static bool keep_copies(Goal *goal, char *const *paths, const char *what, GError **error)
{
	if (!*paths)
		return true;
	g_autofree char *folder = next_keep_folder(goal);
	if (!tree_keep(goal_tree(goal), paths, folder, error))
		return false;
	tell_of_copies(goal, paths, folder, what);
	return true;
}

bool person_work_keep_replaced(Goal *goal, char *const *paths, GError **error)
{
	g_autofree char *folder = next_keep_folder(goal);
	g_auto(GStrv) kept = sole_copies_keep(goal_tree(goal), goal_scan(goal), paths, folder, error);
	if (kept && *kept)
		tell_of_copies(goal, kept, folder, "your earlier, uncommitted version leaves the baseline");
	return kept != NULL;
}

/* During a quiet period */

static bool leave_out_of_facts(Goal *goal, GError **error)
{
	Workspace *workspace = goal_workspace(goal);
	g_auto(GStrv) theirs =
	        tree_changes_by_person(workspace->tree, workspace->scan, goal->state->quiet.snapshot, error);
	if (!theirs)
		return false;
	workspace_leave_out(workspace, theirs);
	goal->transition.facts.tree = workspace->facts;
	return true;
}

static bool mark_quiet(Goal *goal, const HeadFacts *head, GError **error)
{
	g_autofree char *snapshot = tree_mark_quiet(goal_tree(goal), goal_scan(goal), error);
	if (snapshot)
		ownership_begin_quiet(&goal->transition, snapshot, head);
	return snapshot != NULL;
}

/* Leaves `*stop` NULL, or says why the goal has to stop. */
static bool take_edits(Goal *goal, const HeadFacts *head, char **stop, GError **error)
{
	const State *state = goal->state;
	g_auto(GStrv) violations = scope_violations(state, &goal->transition.facts);
	QuietFacts facts = { state->quiet.snapshot, state->quiet.commit, head->commit, violations, commits(goal) };
	g_auto(PersonEdits) edits = { 0 };
	if (!tree_take_person_edits(goal_tree(goal), goal_scan(goal), &facts, &edits, error))
		return false;
	if (*edits.conflicted) {
		*stop = ownership_why_conflicted(edits.conflicted);
		return true;
	}
	if (!keep_copies(goal, edits.shared, "you changed lines that the goal had changed too", error))
		return false;
	if (!person_work_keep_replaced(goal, edits.replaced, error))
		return false;
	if (*edits.adopted)
		return adopt(goal, edits.adopted, edits.baseline, "adopted as your own", error);
	ownership_note_ignored(&goal->transition, edits.baseline);
	return scan_again(goal, error);
}

static bool follow_quiet(Goal *goal, const HeadFacts *head, char **stop, GError **error)
{
	if (!take_edits(goal, head, stop, error))
		return false;
	if (*stop)
		return true;
	if (!goal_note_writer(goal, WRITER_PERSON, error))
		return false;
	bool is_driven = goal->runner_lock >= 0 || goal->state->session;
	if (!is_driven || goal->state->hold.kind != HOLD_NONE)
		return mark_quiet(goal, head, error);
	ownership_end_quiet(&goal->transition);
	return true;
}

/* At any other time */

/*
 * For files that may hold a person's work as well as the goal's. A copy is kept, none of them is committed, and the
 * goal pauses before one is asked back. `why` says what happened to them.
 */
static bool leave_to_person(Goal *goal, char *const *paths, const char *why, GError **error)
{
	if (!*paths)
		return true;
	if (commits(goal) && !authors_update_user_work(goal_tree(goal), paths, NULL, error))
		return false;
	if (!keep_copies(goal, paths, why, error))
		return false;
	ownership_question(&goal->transition, paths, why);
	return true;
}

/* Whoever pulled, colleagues' commits are not the goal's work. */
static bool adopt_pulled(Goal *goal, const HeadFacts *head, GError **error)
{
	g_auto(PulledEdits) edits = { 0 };
	if (!tree_take_pulled_edits(goal_tree(goal), goal_scan(goal), goal->state->head.commit, head->commit, &edits,
	                            error))
		return false;
	if (*edits.adopted && !adopt(goal, edits.adopted, edits.baseline, "adopted from colleagues' commits", error))
		return false;
	return leave_to_person(goal, edits.unclear, "changed both here and by a colleague's commit", error);
}

static bool follow_head(Goal *goal, const HeadFacts *head, GError **error)
{
	const KnownHead *known = &goal->state->head;
	if (!known->seen || text_equal(known->commit, head->commit))
		return true;
	if (!adopt_pulled(goal, head, error))
		return false;
	if (head->continues || !commits(goal))
		return true;
	/* A reset leaves in the files what it takes out of the branch, and that may be a person's. */
	g_auto(GStrv) moved = git_changed_paths(goal->root, known->commit, head->commit, error);
	return moved && authors_note_user_work(goal_tree(goal), moved, error);
}

static bool follow(Goal *goal, char **stop, GError **error)
{
	bool is_quiet = ownership_is_quiet(goal->state);
	g_auto(GitHead) git = { 0 };
	if (!git_read_head(goal->root, &git, error))
		return false;
	HeadFacts head = describe_head(goal, &git, is_quiet);
	*stop = ownership_why_elsewhere(goal->state, &head);
	if (*stop)
		return true;
	if (is_quiet ? !follow_quiet(goal, &head, stop, error) : !follow_head(goal, &head, error))
		return false;
	if (!*stop)
		ownership_note_head(&goal->transition, &head);
	return true;
}

bool person_work_follow(Goal *goal, GError **error)
{
	Facts *facts = &goal->transition.facts;
	bool is_draft = goal->store->head.seq == 0;
	bool adopts = (goal->locked || is_draft) && !goal->defers_adoption && goal->state->outcome == OUTCOME_RUNNING;
	facts->tree = goal_workspace(goal)->facts;
	facts->needs_person = NULL;
	g_clear_pointer(&goal->needs_person, g_free);
	if (adopts && !follow(goal, &goal->needs_person, error))
		return false;
	facts->needs_person = goal->needs_person;
	bool all_adopted = adopts && !goal->needs_person;
	return all_adopted || !ownership_is_quiet(goal->state) || leave_out_of_facts(goal, error);
}

bool person_work_begin_quiet(Goal *goal, GError **error)
{
	const State *state = goal->state;
	bool session_goes_on = state->session && state->outcome == OUTCOME_RUNNING && state->hold.kind == HOLD_NONE;
	if (ownership_is_quiet(state) || state_is_over_for_good(state) || session_goes_on)
		return true;
	g_auto(GitHead) git = { 0 };
	if (!goal_note_writer(goal, WRITER_AGENT, error) || !git_read_head(goal->root, &git, error))
		return false;
	HeadFacts head = describe_head(goal, &git, true);
	return mark_quiet(goal, &head, error);
}

bool person_work_after_death(Goal *goal, int64_t died_ms, GError **error)
{
	g_auto(GStrv) ignored = doubts_raised_paths(goal->state);
	g_auto(GStrv) late = tree_changes_after(goal_tree(goal), goal_scan(goal), ignored, died_ms + DEATH_MARGIN_MS);
	return leave_to_person(goal, late, "changed after the last runner died", error);
}
