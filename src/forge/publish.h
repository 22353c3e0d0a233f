/* Sending a proposal's work to the forge. Each step may be taken twice, and does nothing the second time. */
#pragma once
#include "forge/proposal.h"

/*
 * Takes the commit and the texts from a goal that has succeeded, and stores PROPOSAL_CHECKED. Refused unless the
 * branch's last commit is the tree that was checked.
 */
MUST_CHECK bool publish_prepare(Proposal *proposal, Goal *goal, GError **error);

/* Whether a new pull request would be empty. */
bool publish_is_needless(const Proposal *proposal);

/* Pushes, sets the commit status, opens the pull request or replies on it, and stores PROPOSAL_PUBLISHED. */
MUST_CHECK bool publish_send(Proposal *proposal, bool runs_hooks, GError **error);

/* The pull request from one of the repository's own branches that is open, or has `commit` (or NULL) for its head. */
MUST_CHECK bool publish_find_pull(const Forge *forge, const char *branch, const char *commit, json_t **pull,
                                  GError **error);
