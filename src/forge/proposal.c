#include "forge/proposal.h"

#include "goal/project.h"
#include "tree/checkout.h"
#include "tree/goal_worktree.h"

static const char *const STAGE_NAMES[] = { "none", "preparing", "working", "checked", "published", NULL };

/* clang-format off */
static const RecordType PROPOSAL_RECORD = RECORD(ProposalRecord,
	FIELD(ProposalRecord, stage, FIELD_ENUM, .names = STAGE_NAMES),
	FIELD(ProposalRecord, request, FIELD_TEXT),
	FIELD(ProposalRecord, objective, FIELD_TEXT),
	FIELD(ProposalRecord, title, FIELD_TEXT),
	FIELD(ProposalRecord, issue, FIELD_INTEGER),
	FIELD(ProposalRecord, top, FIELD_TEXT),
	FIELD(ProposalRecord, branch, FIELD_TEXT),
	FIELD(ProposalRecord, base, FIELD_TEXT),
	FIELD(ProposalRecord, start, FIELD_TEXT),
	FIELD(ProposalRecord, pull, FIELD_INTEGER),
	FIELD(ProposalRecord, url, FIELD_TEXT),
	FIELD(ProposalRecord, feedback_keys, FIELD_TEXTS),
	FIELD(ProposalRecord, only_merges, FIELD_BOOL),
	FIELD(ProposalRecord, commit, FIELD_TEXT),
	FIELD(ProposalRecord, body, FIELD_TEXT),
	FIELD(ProposalRecord, status_line, FIELD_TEXT));
/* clang-format on */

static bool load(Proposal *proposal, GError **error)
{
	if (!g_file_test(proposal->path, G_FILE_TEST_EXISTS))
		return true;
	json_auto_t *document = json_load_file(proposal->path, 0, NULL);
	if (document && record_from_json(&PROPOSAL_RECORD, &proposal->record, document))
		return true;
	return fail(error, EXIT_STATE, "record-damaged", "%s is damaged. Delete it to start anew.", proposal->path);
}

Proposal *proposal_open(Forge *forge, const char *name, GError **error)
{
	g_autofree char *folder = checkout_parent("pull-requests", forge->root);
	g_autofree char *lock_path = g_strconcat(folder, "/", name, ".lock", NULL);
	g_autoptr(Proposal) proposal = g_new(Proposal, 1);
	*proposal =
	        (Proposal){ forge, g_strdup(name), .path = g_strconcat(folder, "/", name, ".json", NULL), .lock = -1 };
	if (!folder_make(folder, error))
		return NULL;
	proposal->lock = file_lock(lock_path, LOCK_EXCLUSIVE, 0, NULL);
	if (proposal->lock < 0) {
		error_set(error, EXIT_REFUSED, "busy", "another process is at work on %s. Let it end, and try again.",
		          name);
		return NULL;
	}
	return load(proposal, error) ? g_steal_pointer(&proposal) : NULL;
}

void proposal_free(Proposal *proposal)
{
	proposal_reset(proposal);
	g_free(proposal->name);
	g_free(proposal->path);
	fd_close(&proposal->lock);
	g_free(proposal);
}

bool proposal_store(Proposal *proposal, ProposalStage stage, GError **error)
{
	proposal->record.stage = stage;
	json_auto_t *document = record_to_json(&PROPOSAL_RECORD, &proposal->record);
	g_autofree char *text = json_line(document);
	return file_replace(proposal->path, text, strlen(text), 0600, error);
}

void proposal_reset(Proposal *proposal)
{
	record_clear(&PROPOSAL_RECORD, &proposal->record);
}

char *proposal_project(const Proposal *proposal)
{
	const char *top = proposal->record.top;
	return top && goal_worktree_is_attached(top) ? checkout_project(proposal->forge->root, top) : NULL;
}

Goal *proposal_goal(const Proposal *proposal)
{
	g_autofree char *project = proposal_project(proposal);
	g_autofree char *folder = project ? project_latest_folder(project) : NULL;
	if (!folder)
		return NULL;
	g_autoptr(Goal) goal = goal_new(folder);
	goal->observer = proposal->forge->observer;
	goal->named_explicitly = true;
	return goal_read(goal, NULL) ? g_steal_pointer(&goal) : NULL;
}
