/* What an agent is told: at most 32 KiB beside the objective. Each prompt needs a look at the tree. */
#pragma once
#include "goal/goal.h"

/* `*inbox_seq` is the last message that it carries, for holds_mark_read(). */
char *prompt_for_worker(Goal *goal, const Task *task, int64_t *inbox_seq);

/*
 * The same in about `max_bytes`, for a host that would cut it: what matters most, and the path of a file that holds the
 * whole.
 */
char *prompt_for_worker_in_short(Goal *goal, const Task *task, size_t max_bytes, const char *whole_path);

/* The messages for a task (NULL: for no task in particular), as a list; and `*inbox_seq` as above. */
char *prompt_inbox(const Goal *goal, const Task *task, int64_t *inbox_seq);

/*
 * For one task, or with NULL for the whole goal. `fault` is why the last review did not count, or NULL.
 * It also writes the goal's whole diff to review.patch, which the prompt names.
 */
char *prompt_for_reviewer(Goal *goal, const Task *task, const char *fault, GError **error);

/* It needs no goal. `failures` is from prompt_failures(), and `fault` is why the last plan was refused; or NULL. */
char *prompt_for_planner(const Contract *contract, const char *root, const char *failures, const char *fault);

char *prompt_for_cleanup(const Goal *goal);

/* Sends a session back to a STEP_PLAN, STEP_CLEANUP or STEP_REVIEW, and says how to sign it off. */
char *prompt_for_session_gate(Goal *goal, const Step *step, int64_t *inbox_seq, GError **error);

/* The failing part of the last log of each Predicate that did not pass, fenced; empty if there is none. */
char *prompt_failures(const Goal *goal, const GPtrArray *predicates, size_t max_bytes);
