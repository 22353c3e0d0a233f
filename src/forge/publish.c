#include "forge/publish.h"

#include "base/clock.h"
#include "base/signals.h"
#include "base/text.h"
#include "forge/feedback.h"
#include "forge/pull_body.h"
#include "forge/quoting.h"
#include "forge/remote.h"
#include "git/queries.h"
#include "view/markup.h"

#include <inttypes.h>

enum {
	TRIES_TO_OPEN = 5,
	INTRO_MAX_BYTES = 1000,
};

/* Both ways: an agent may also have committed something, and then taken it out of the work tree. */
static bool require_all_committed(const Proposal *proposal, const Goal *goal, const char *commit, GError **error)
{
	g_auto(GStrv) uncommitted = git_uncommitted_paths(goal->root, error);
	g_auto(GStrv) touched =
	        uncommitted ? git_changed_paths(goal->root, proposal->record.start, commit, error) : NULL;
	if (!touched)
		return false;
	EACH (const TreeChange, change, goal_scan(goal)->changes)
		strings_add(&touched, change->path);
	g_auto(GStrv) differing = NULL;
	EACH_STRING (path, uncommitted)
		if (strings_contain(touched, path))
			strings_add(&differing, path);
	g_autofree char *named = strings_summary(differing, SHOWN_PATHS);
	if (differing)
		return fail(error, EXIT_REFUSED, "not-committed",
		            "the last commit of %s is not what was checked, in: %s. Commit those files in %s.",
		            proposal->record.branch, named, goal->root);
	return true;
}

static char *compose_intro(const ProposalRecord *record, const Goal *goal)
{
	GString *intro = g_string_new(NULL);
	if (record->only_merges) {
		g_string_append(intro, "The base had moved, and is merged in.");
	} else if (record->feedback_keys) {
		g_string_append(intro, "This answers the feedback so far.");
	} else if (record->issue) {
		g_string_append_printf(intro, "Closes #%" PRId64 ".", record->issue);
	} else {
		g_autofree char *masked = goal_mask(goal, goal->state->contract->objective);
		g_autofree char *objective = text_preview(masked, INTRO_MAX_BYTES);
		markdown_text(intro, objective);
	}
	return g_string_free(intro, false);
}

static char *title_of_objective(const Goal *goal)
{
	g_autofree char *objective = g_strstrip(goal_mask(goal, goal->state->contract->objective));
	objective[strcspn(objective, "\r\n")] = '\0';
	return quoting_title(objective);
}

bool publish_prepare(Proposal *proposal, Goal *goal, GError **error)
{
	ProposalRecord *record = &proposal->record;
	g_auto(GitHead) head = { 0 };
	if (!goal_look(goal, TREE_CACHED, error) || !git_read_head(goal->root, &head, error))
		return false;
	g_autofree char *ref = g_strconcat("refs/heads/", record->branch, NULL);
	if (!text_equal(head.branch, ref))
		return fail(error, EXIT_REFUSED, "other-branch", "%s is no longer on the branch %s. Switch back to it.",
		            goal->root, record->branch);
	if (!text_equal(goal->state->final_fingerprint, goal_scan(goal)->fingerprint))
		return fail(error, EXIT_REFUSED, "tree-changed",
		            "%s has changed since it was checked. Undo that, or start anew with --fresh.", goal->root);
	if (!require_all_committed(proposal, goal, head.commit, error))
		return false;
	g_autofree char *intro = compose_intro(record, goal);
	g_autofree char *body = pull_body(goal, intro, head.commit, proposal->forge->root, error);
	if (!body)
		return false;
	g_autofree char *status_line = pull_status_line(goal);
	text_set(&record->body, body);
	text_set(&record->status_line, status_line);
	text_set(&record->commit, head.commit);
	if (!record->title)
		record->title = title_of_objective(goal);
	return proposal_store(proposal, PROPOSAL_CHECKED, error);
}

bool publish_is_needless(const Proposal *proposal)
{
	return !proposal->record.feedback_keys && text_equal(proposal->record.commit, proposal->record.start);
}

bool publish_find_pull(const Forge *forge, const char *branch, const char *commit, json_t **pull, GError **error)
{
	g_autofree char *escaped = g_uri_escape_string(branch, NULL, false);
	g_autofree char *path = g_strdup_printf("pulls?state=%s&head=%.*s:%s", commit ? "all" : "open",
	                                        (int)strcspn(forge->repository, "/"), forge->repository, escaped);
	json_auto_t *pulls = forge_list(forge, path, NULL, error);
	/* Gitea does not know that filter. */
	EACH_JSON (candidate, pulls) {
		const json_t *head = json_object_get(candidate, "head");
		const char *source = json_get_string(json_object_get(head, "repo"), "full_name");
		if (!text_equal(json_get_string(head, "ref"), branch) || !text_equal(source, forge->repository))
			continue;
		bool is_open = text_equal(json_get_string(candidate, "state"), "open");
		if (is_open || text_equal(json_get_string(head, "sha"), commit)) {
			*pull = json_deep_copy(candidate);
			return true;
		}
	}
	return pulls != NULL;
}

static json_t *find_or_open_pull(const Proposal *proposal, GError **error)
{
	const ProposalRecord *record = &proposal->record;
	json_t *found = NULL;
	if (!publish_find_pull(proposal->forge, record->branch, record->commit, &found, error) || found)
		return found;
	g_autofree char *mark = feedback_mark(NULL);
	g_autofree char *body = g_strconcat(mark, "\n", record->body, NULL);
	const char *fields[] = { "title", record->title, "head", record->branch, "base", record->base,
		                 "body",  body,          NULL };
	return forge_post(proposal->forge, "pulls", fields, error);
}

/* A forge may take a moment to notice a push, and a request whose answer was lost may have been carried out. */
static bool open_pull(Proposal *proposal, GError **error)
{
	for (int tries = 1;; tries++) {
		g_autoptr(GError) fault = NULL;
		json_auto_t *pull = find_or_open_pull(proposal, &fault);
		if (pull) {
			proposal->record.pull = json_get_integer(pull, "number");
			text_set(&proposal->record.url, json_get_string(pull, "html_url"));
			return true;
		}
		const char *code = error_code(fault);
		if (tries == TRIES_TO_OPEN ||
		    !(text_equal(code, "forge-not-found") || text_equal(code, "forge-unavailable"))) {
			g_propagate_error(error, g_steal_pointer(&fault));
			return false;
		}
		signals_sleep(tries * SECOND_MS);
	}
}

static bool set_status(const Proposal *proposal, GError **error)
{
	const ProposalRecord *record = &proposal->record;
	g_autofree char *path = g_strconcat("statuses/", record->commit, NULL);
	const char *fields[] = {
		"state", "success", "context", STATUS_CONTEXT, "description", record->status_line, NULL
	};
	json_auto_t *posted = forge_post(proposal->forge, path, fields, error);
	return posted != NULL;
}

/* Someone may have added to the branch since an earlier try pushed it. */
static bool push(const Proposal *proposal, bool runs_hooks, GError **error)
{
	const Forge *forge = proposal->forge;
	const ProposalRecord *record = &proposal->record;
	g_autoptr(GError) fault = NULL;
	if (remote_push(forge->root, forge->remote, record->commit, record->branch, forge->tokens, runs_hooks, &fault))
		return true;
	g_autofree char *theirs = remote_fetch(forge->root, forge->remote, record->branch, forge->tokens, NULL);
	if (theirs && git_commit_contains(forge->root, theirs, record->commit))
		return true;
	if (theirs && !git_commit_contains(forge->root, record->commit, theirs))
		return fail(error, EXIT_REFUSED, "branch-moved",
		            "someone else has pushed to %s, and nothing is ever forced. --fresh starts a goal from the "
		            "forge as it is now.",
		            record->branch);
	g_propagate_error(error, g_steal_pointer(&fault));
	return false;
}

bool publish_send(Proposal *proposal, bool runs_hooks, GError **error)
{
	const ProposalRecord *record = &proposal->record;
	if (!push(proposal, runs_hooks, error))
		return false;
	if (!record->feedback_keys && !open_pull(proposal, error))
		return false;
	if (!set_status(proposal, error))
		return false;
	if (record->feedback_keys &&
	    !feedback_reply(proposal->forge, record->pull, record->feedback_keys, record->body, error))
		return false;
	return proposal_store(proposal, PROPOSAL_PUBLISHED, error);
}
