/*
 * A proposal's worktree. Unlike that of `run --worktree`, it begins as a commit and holds nothing that is uncommitted
 * in the checkout, so that the commit which is pushed is the tree that was checked. Each goal gets a new one.
 * `setup` is the shell line that prepares it, or NULL. A failure leaves no worktree.
 */
#pragma once
#include "forge/feedback.h"
#include "forge/proposal.h"

/* On a new branch, `branch` or that with a number, from the checkout's HEAD. `remote_branches` may be NULL. */
MUST_CHECK bool proposal_begin_branch(Proposal *proposal, const char *branch, char *const *remote_branches,
                                      const char *setup, GError **error);

/* On the pull request's branch, with what the forge has of that and of its base merged in. */
MUST_CHECK bool proposal_begin_feedback(Proposal *proposal, const Feedback *feedback, const char *setup,
                                        GError **error);

/* Removes a worktree in which no agent has worked, and forgets the proposal. */
void proposal_discard(Proposal *proposal);
