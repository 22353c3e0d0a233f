/* What an agent is told: at most 32 KiB beside the objective. Each prompt needs a look at the tree. */
#pragma once
#include "goal/goal.h"

/* `*inbox_seq` is the last message that it carries, for prompt_mark_read(). */
char *prompt_for_worker(Goal *goal, const Task *task, int64_t *inbox_seq);

/* The messages for a task (NULL: for no task in particular), as a list; and `*inbox_seq` as above. */
char *prompt_inbox(const Goal *goal, const Task *task, int64_t *inbox_seq);

/* Moves the messages that a prompt carried to the ledger. Call it once that attempt is recorded. */
void prompt_mark_read(Goal *goal, const Task *task, int64_t inbox_seq);

/*
 * For one task, or with NULL for the whole goal. `fault` is why the last review did not count, or NULL.
 * It also writes the goal's whole diff to review.patch, which the prompt names.
 */
char *prompt_for_reviewer(Goal *goal, const Task *task, const char *fault, GError **error);

/* The same for a host's sub-agent, which gives its verdict by `raphael signoff`. */
char *prompt_for_verifier(Goal *goal, const Task *task, GError **error);

/* It needs no goal. `failures` is from prompt_failures(), and `fault` is why the last plan was refused; or NULL. */
char *prompt_for_planner(const Contract *contract, const char *root, const char *failures, const char *fault);

char *prompt_for_cleanup(const Goal *goal);

/* The failing part of the last log of each Predicate that did not pass, fenced; empty if there is none. */
char *prompt_failures(const Goal *goal, const GPtrArray *predicates, size_t max_bytes);
