/*
 * A goal on its way to a pull request, or to the next commits of one.
 *
 * Its record lies under $XDG_DATA_HOME/raphael, and is stored before each step that the forge or git could half do.
 * So the same command goes on where the last one stopped. forge/proposal_worktree.h gives it a place to work, and
 * forge/publish.h sends its work.
 */
#pragma once
#include "forge/forge.h"

typedef enum {
	PROPOSAL_NONE,
	PROPOSAL_PREPARING, /* its worktree may be half made */
	PROPOSAL_WORKING,
	PROPOSAL_CHECKED, /* `commit` and the texts are set, and nothing more is needed of the goal */
	PROPOSAL_PUBLISHED,
} ProposalStage;

typedef struct {
	ProposalStage stage;
	char *request;   /* the key of what was asked for; NULL for an issue, whose text may change */
	char *objective; /* of an issue or of feedback, as the goal took it */
	char *title;
	int64_t issue; /* that it closes, or 0 */
	char *top;     /* of its worktree */
	char *branch, *base;
	char *start; /* the commit beyond which there is something to publish */

	int64_t pull;
	char *url;
	GStrv feedback_keys; /* what it answers (forge/feedback.h); NULL for a new pull request */
	bool only_merges;    /* the base has moved, and no one has said anything */

	char *commit, *body, *status_line;
} ProposalRecord;

typedef struct {
	Forge *forge; /* borrowed */
	char *name;
	ProposalRecord record;
	char *path;
	Fd lock;
} Proposal;

/* `name` is its worktree's. Refused while another process has it open. */
Proposal *proposal_open(Forge *forge, const char *name, GError **error);
void proposal_free(Proposal *proposal);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proposal, proposal_free)

MUST_CHECK bool proposal_store(Proposal *proposal, ProposalStage stage, GError **error);

/* Empties the record, in memory. */
void proposal_reset(Proposal *proposal);

/* The project's folder in its worktree; NULL if that is not there. */
char *proposal_project(const Proposal *proposal);

/* Its goal, loaded; NULL if there is none that can be read. */
Goal *proposal_goal(const Proposal *proposal);
