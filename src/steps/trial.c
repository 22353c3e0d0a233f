#include "steps/trial.h"

#include "base/text.h"
#include "core/verdict.h"
#include "git/local_files.h"
#include "goal/check.h"
#include "goal/verify.h"
#include "output/output.h"
#include "tree/staging.h"

enum {
	EXCERPT_BYTES = 3000,
};

void trial_clear(Trial *trial)
{
	record_clear(&EVIDENCE_RECORD, &trial->evidence);
	g_clear_pointer(&trial->excerpt, g_free);
}

bool trial_run(Goal *goal, Workspace *workspace, const Predicate *predicate, const char *where, Trial *trial,
               GError **error)
{
	g_autoptr(GString) log = NULL;
	if (!check_run(goal, workspace, predicate, &trial->evidence, &log, error))
		return false;
	if (!predicate->hidden)
		trial->excerpt = g_strchomp(output_failing_part(log->str, log->len, EXCERPT_BYTES));
	g_autofree char *description = verify_describe(predicate, &trial->evidence);
	goal_say(goal, "%s: check %s %s", where, predicate->id, description);
	return true;
}

char *trial_describe_lacking(const char *checkout, const char *root)
{
	g_autofree char *top = tree_find_root(checkout);
	g_autofree char *other_top = tree_find_root(root);
	g_auto(GStrv) lacking = local_files_lacking(top, other_top, NULL);
	if (!strings_count(lacking))
		return g_strdup("");
	g_autofree char *named = strings_summary(lacking, SHOWN_PATHS);
	return g_strdup_printf(" It lacks these files that git ignores: %s.", named);
}

/* A check that does worse runs once more, since a flaky test may have failed by chance. */
static bool require_no_worse(Goal *goal, Workspace *worktree, const char *checkout, const Predicate *predicate,
                             const Evidence *in_checkout, GError **error)
{
	g_auto(Trial) again = { 0 };
	if (!trial_run(goal, worktree, predicate, "in the worktree, once more", &again, error))
		return false;
	if (!verdict_is_worse(&again.evidence, in_checkout))
		return true;
	g_autofree char *lacking = trial_describe_lacking(checkout, worktree->root);
	return fail(error, EXIT_USAGE, "worktree-fails",
	            "before any work, the check %s does worse in a new worktree than in your checkout.%s Name what it "
	            "needs in " WORKTREE_INCLUDE_FILE ", or give --setup a command that makes it.%s%s",
	            predicate->id, lacking, text_is_empty(again.excerpt) ? "" : " It printed:\n",
	            again.excerpt ? again.excerpt : "");
}

bool trial_of_copy(Goal *goal, Workspace *copy, GError **error)
{
	g_autofree char *fingerprint = g_strdup(goal_scan(goal)->fingerprint);
	if (!workspace_scan(copy, TREE_CACHED, error))
		return false;
	EACH (Predicate, predicate, goal->state->contract->predicates) {
		const Evidence *stored = &state_predicate(goal->state, predicate)->evidence;
		if (!text_equal(stored->fingerprint, fingerprint))
			continue;
		/* The state may be loaded anew while a check runs. */
		Evidence here = { .status = stored->status,
			          .exit_code = stored->exit_code,
			          .measure = stored->measure };
		here.measure.reporter = NULL;
		g_auto(Trial) there = { 0 };
		if (!trial_run(goal, copy, predicate, "in the worktree", &there, error))
			return false;
		if (verdict_is_worse(&there.evidence, &here) &&
		    !require_no_worse(goal, copy, goal->root, predicate, &here, error))
			return false;
	}
	return true;
}

/* The checks that may have failed only because they ran in the worktree. */
static GPtrArray *checks_in_doubt(const Goal *goal, const char *checkout)
{
	g_autofree char *lacking = trial_describe_lacking(checkout, goal->root);
	GPtrArray *checks = g_ptr_array_new();
	EACH (Predicate, predicate, goal->state->contract->predicates) {
		const Evidence *evidence = &state_predicate(goal->state, predicate)->evidence;
		bool reported_failures = evidence->measure.known && !evidence->measure.broke;
		if (evidence->status == EVIDENCE_FAILED && (*lacking || !reported_failures))
			g_ptr_array_add(checks, predicate);
	}
	return checks;
}

/* Its snapshot and its by-products are kept in `scratch`, so that the checkout gets no goal's folder. */
static Workspace *open_checkout(const char *checkout, const Staging *scratch, GError **error)
{
	g_autoptr(Workspace) workspace = workspace_open(checkout, scratch->folder, NULL);
	tree_set_own_output_rule(workspace->tree, OWN_OUTPUT_ANY_FILE);
	workspace->start = tree_take_baseline(workspace->tree, NULL, error);
	if (!workspace->start || !workspace_scan(workspace, TREE_CACHED, error))
		return NULL;
	return g_steal_pointer(&workspace);
}

bool trial_of_goal_worktree(Goal *goal, const char *checkout, GError **error)
{
	g_autoptr(GPtrArray) checks = checks_in_doubt(goal, checkout);
	if (!checks->len)
		return true;
	g_autoptr(Staging) scratch = staging_new(error);
	g_autoptr(Workspace) original = scratch ? open_checkout(checkout, scratch, error) : NULL;
	if (!original || !goal_look(goal, TREE_CACHED, error))
		return false;
	EACH (Predicate, predicate, checks) {
		g_auto(Trial) here = { 0 };
		if (!trial_run(goal, original, predicate, "in your checkout, to compare", &here, error))
			return false;
		if (here.evidence.status == EVIDENCE_UNSTABLE) /* it passed, while someone was editing there */
			here.evidence.status = EVIDENCE_PASSED;
		if (!verdict_is_worse(&state_predicate(goal->state, predicate)->evidence, &here.evidence))
			continue;
		if (!require_no_worse(goal, goal->workspace, checkout, predicate, &here.evidence, error) ||
		    !goal_look(goal, TREE_CACHED, error))
			return false;
	}
	return true;
}
