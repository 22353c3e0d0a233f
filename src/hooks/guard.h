/*
 * The tool guard: whether a tool call may go ahead. It stops accidents and shortcuts before they cost an
 * iteration; the fingerprint catches what it cannot see. It lists no folder and starts no process.
 */
#pragma once
#include "goal/goal.h"
#include "hooks/hook_event.h"

/* For the words of a `raphael` call: the command or option in them that is for people, or NULL. */
typedef char *ForPeople(char *const *words);

typedef struct {
	Goal *goal; /* loaded */
	const HookEvent *event;
	ForPeople *for_people;

	/* For an agent that a runner called; else NULL. */
	const char *role, *task;
	const char *worktree; /* the project's folder in a parallel worker's worktree */
} Guard;

/* The answer that denies the call or puts it to the person; NULL if the guard has nothing to say. */
json_t *guard_answer(const Guard *guard);
