/* Finding the goal that a request means, or making it: what `init`, `run` and `session` begin with. */
#pragma once
#include "goal/goal.h"
#include "intake/intake.h"

typedef struct {
	const char *root;   /* the work tree, if it is not the request's own project */
	bool replace;       /* cancel the open goal, if it is another */
	bool fresh;         /* start anew, whatever is there */
	bool runs_baseline; /* for a contract file too; a sentence or a list always needs its checks' answer */
	Observer observer;
} StartOptions;

/*
 * The goal, loaded and with no lock held; `*resumed` if the same request had made it before. A failure
 * leaves no new goal, and the old ones as they were. A signal during the checks is "interrupted".
 */
Goal *start_goal(const Request *request, const StartOptions *options, bool *resumed, GError **error);

/* Whether the request goes on with `goal` (which may be NULL), rather than making a new one. */
bool start_resumes(const Request *request, const StartOptions *options, const Goal *goal);

/* Cancels a goal that is open, and waits until none of its agents can touch the tree. */
MUST_CHECK bool start_retire(Goal *last, GError **error);

/* Tells the observer the checks, the scope and the limits, in a few lines. */
void start_announce(const Goal *goal);
