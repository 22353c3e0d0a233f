#include "forge/proposal_worktree.h"

#include "base/text.h"
#include "forge/remote.h"
#include "git/queries.h"
#include "steps/workspace_setup.h"
#include "tree/checkout.h"
#include "tree/worktree.h"

#include <unistd.h>

void proposal_discard(Proposal *proposal)
{
	const ProposalRecord *record = &proposal->record;
	const char *root = proposal->forge->root;
	if (record->top)
		worktree_remove(root, record->top);
	if (record->branch && !record->feedback_keys) {
		/* Git refuses if it has a commit that the checkout lacks. */
		G_GNUC_UNUSED bool deleted =
		        git_do(&(GitCall){ root }, GIT_ARGS("branch", "--delete", "--", record->branch), NULL);
	}
	unlink(proposal->path);
	proposal_reset(proposal);
}

static char *free_place(const Proposal *proposal)
{
	g_autofree char *parent = checkout_parent("worktrees", proposal->forge->root);
	char *top = g_build_filename(parent, proposal->name, NULL);
	for (int number = 2; g_file_test(top, G_FILE_TEST_EXISTS); number++) {
		g_free(top);
		top = g_strdup_printf("%s/%s.%d", parent, proposal->name, number);
	}
	return top;
}

/* Makes the record's branch at `commit`, unless that is NULL. */
static bool add_worktree(Proposal *proposal, const char *commit, GError **error)
{
	ProposalRecord *record = &proposal->record;
	const char *root = proposal->forge->root;
	record->top = free_place(proposal);
	if (!proposal_store(proposal, PROPOSAL_PREPARING, error))
		return false;
	worktree_remove(root, record->top); /* git may remember one whose folder was deleted */
	GitCall call = { root };
	if (commit && !git_do(&call, GIT_ARGS("branch", "--no-track", "--", record->branch, commit), error))
		return false;
	return checkout_add(root, record->top, record->branch, false, error);
}

static bool finish_worktree(Proposal *proposal, const char *setup, GError **error)
{
	const Forge *forge = proposal->forge;
	const ProposalRecord *record = &proposal->record;
	g_autofree char *modules = g_build_filename(record->top, ".gitmodules", NULL);
	GitCall call = { record->top };
	if (g_file_test(modules, G_FILE_TEST_EXISTS) &&
	    !git_do(&call, GIT_ARGS("submodule", "--quiet", "update", "--init", "--recursive"), error))
		return false;
	g_autofree char *project = checkout_project(forge->root, record->top);
	workspace_warn_of_checkout(forge->root, &forge->observer);
	if (!workspace_set_up(&(WorkspaceSetup){ forge->root, project, setup, .observer = &forge->observer }, error))
		return false;
	return worktree_note_start(record->top, record->start, error) &&
	       proposal_store(proposal, PROPOSAL_WORKING, error);
}

/* The branch that is checked out, if the forge has it. */
static char *choose_base(const Forge *forge, const GitHead *head, char *const *remote_branches)
{
	const char *current = head->branch ? head->branch + strlen("refs/heads/") : NULL;
	return g_strdup(current && strings_contain(remote_branches, current) ? current : forge->default_branch);
}

static void tell_what_goes_along(const Forge *forge, const char *base)
{
	g_auto(GStrv) uncommitted = git_uncommitted_paths(forge->root, NULL);
	g_autofree char *named = strings_summary(uncommitted, SHOWN_ITEMS);
	if (strings_count(uncommitted))
		observer_say(&forge->observer, "The goal starts from HEAD, without what you have not committed: %s.",
		             named);
	g_autofree char *range = g_strdup_printf("refs/remotes/%s/%s..HEAD", forge->remote, base);
	g_autofree char *count = git_line(&(GitCall){ forge->root }, GIT_ARGS("rev-list", "--count", range), NULL);
	if (count && !g_str_equal(count, "0"))
		observer_say(&forge->observer,
		             "warning: the pull request will also hold the commits of HEAD that %s/%s lacks (%s)",
		             forge->remote, base, count);
}

bool proposal_begin_branch(Proposal *proposal, const char *branch, char *const *remote_branches, const char *setup,
                           GError **error)
{
	const Forge *forge = proposal->forge;
	ProposalRecord *record = &proposal->record;
	g_auto(GitHead) head = { 0 };
	if (!git_read_head(forge->root, &head, error))
		return false;
	if (!head.commit)
		return fail(error, EXIT_USAGE, "no-commit", "--pr starts from a commit, and there is none. Make one.");
	if (!git_do(&(GitCall){ forge->root }, GIT_ARGS("check-ref-format", "--branch", branch), NULL))
		return fail(error, EXIT_USAGE, "bad-value", "%s cannot be the name of a branch. Give --branch another.",
		            branch);
	g_auto(GStrv) taken = g_strdupv((GStrv)remote_branches);
	strings_add(&taken, forge->default_branch);
	record->branch = remote_free_branch(forge->root, branch, taken);
	record->base = choose_base(forge, &head, remote_branches);
	record->start = g_strdup(head.commit);
	tell_what_goes_along(forge, record->base);
	if (add_worktree(proposal, head.commit, error) && finish_worktree(proposal, setup, error))
		return true;
	proposal_discard(proposal);
	return false;
}

/* Git lets one worktree have a branch. An earlier goal's lets go of it, and keeps its files. */
static bool release_branch(const Forge *forge, const char *ref, GError **error)
{
	g_autofree char *holder =
	        git_line(&(GitCall){ forge->root }, GIT_ARGS("for-each-ref", "--format=%(worktreepath)", ref), error);
	if (text_is_empty(holder))
		return holder != NULL;
	if (!worktree_holds(holder))
		return fail(error, EXIT_USAGE, "branch-in-use",
		            "the pull request's branch is checked out in %s. Switch to another branch there.", holder);
	if (!g_file_test(holder, G_FILE_TEST_IS_DIR)) {
		worktree_remove(forge->root, holder);
		return true;
	}
	return git_do(&(GitCall){ holder }, GIT_ARGS("checkout", "--quiet", "--detach"), error);
}

static bool merge_in(const Proposal *proposal, const char *commit, const char *name, GError **error)
{
	const ProposalRecord *record = &proposal->record;
	GitCall call = { record->top };
	g_autofree char *message = g_strdup_printf("Merge %s into %s", name, record->branch);
	g_autoptr(GError) fault = NULL;
	if (git_do(&call, GIT_ARGS("merge", "--quiet", "--ff", "--no-edit", "--message", message, commit), &fault))
		return true;
	g_autoptr(GString) listing = git_run(&call, GIT_ARGS("diff", "--name-only", "--diff-filter=U", "-z"), NULL);
	if (!listing || listing->len == 0) {
		g_propagate_error(error, g_steal_pointer(&fault));
		return false;
	}
	g_auto(GStrv) conflicts = fields_split(listing);
	g_autofree char *named = strings_summary(conflicts, SHOWN_PATHS);
	return fail(
	        error, EXIT_NEEDS_HUMAN, "merge-conflict",
	        "%s conflicts with %s in: %s. Nothing was changed. Merge the two yourself, push the branch, and run "
	        "the same command again.",
	        name, record->branch, named);
}

static bool check_out_feedback(Proposal *proposal, const Feedback *feedback, GError **error)
{
	const Forge *forge = proposal->forge;
	g_autofree char *ref = g_strconcat("refs/heads/", feedback->branch, NULL);
	g_autofree char *pushed = g_strconcat(forge->remote, "/", feedback->branch, NULL);
	bool is_local = git_do(&(GitCall){ forge->root }, GIT_ARGS("show-ref", "--verify", "--quiet", ref), NULL);
	if (is_local && !release_branch(forge, ref, error))
		return false;
	if (!add_worktree(proposal, is_local ? NULL : feedback->head_commit, error) ||
	    !merge_in(proposal, feedback->head_commit, pushed, error))
		return false;
	if (!feedback->base_has_moved)
		return true;
	observer_say(&forge->observer, "%s has moved, and is merged in.", feedback->base);
	return merge_in(proposal, feedback->base_commit, feedback->base, error);
}

bool proposal_begin_feedback(Proposal *proposal, const Feedback *feedback, const char *setup, GError **error)
{
	ProposalRecord *record = &proposal->record;
	record->branch = g_strdup(feedback->branch);
	record->base = g_strdup(feedback->base);
	record->start = g_strdup(feedback->head_commit);
	record->pull = feedback->number;
	record->url = g_strdup(feedback->url);
	record->feedback_keys = g_strdupv(feedback->keys);
	record->only_merges = feedback->quoted->len == 0;
	if (check_out_feedback(proposal, feedback, error) && finish_worktree(proposal, setup, error))
		return true;
	proposal_discard(proposal);
	return false;
}
