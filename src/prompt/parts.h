/*
 * The parts of a prompt, which together never pass a bound. Those that are added first get their room
 * first, so the order of adding is the order of importance; the template gives the order of reading.
 */
#pragma once
#include "goal/goal.h"

#define KIB ((size_t)1024)

typedef struct {
	json_t *values;
	size_t room;
} Parts;

/*
 * With the objective, which is outside the bound; and as "role", the instructions of that role (or NULL) in
 * skills/raphael-loop/roles/, less the paragraph that is only for a sub-agent.
 */
Parts parts_begin(const Goal *goal, const char *role);
Parts parts_for_contract(const Contract *contract, const char *role);
void parts_clear(Parts *parts);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Parts, parts_clear)

/* Cut to `max_bytes`, and to the room that is left. */
void parts_add(Parts *parts, const char *key, const char *text, size_t max_bytes);

/* The paths of a scope, on one line. */
void parts_add_paths(Parts *parts, const char *key, char *const *paths);

/* A bullet for each line; where not all fit, the last ones. */
void parts_add_latest(Parts *parts, const char *key, char *const *lines, size_t max_bytes);

/* For a host that takes no more than `room` and a template: cuts the objective too. Call it before any other part. */
void parts_shrink(Parts *parts, size_t room);

/* Whether the task's text only repeats the objective, or its beginning. */
bool parts_task_repeats_objective(const Contract *contract, const Task *task);

/* "task_id", and as "task" what it is to deliver, unless that is the objective; with its criteria and side effects. */
void parts_add_task(Parts *parts, const Contract *contract, const Task *task, size_t max_bytes);

/* "checks": each Predicate's command, and what else it takes to pass. */
void parts_add_checks(Parts *parts, const GPtrArray *predicates, size_t max_bytes);

/* Appends printable text in a fence that the text cannot close. */
void parts_fence(GString *out, const char *text);
