/*
 * Whose change is it? While no agent or check of the goal can be at work, the goal is in a quiet period, and
 * what changes is a person's. The goal also knows its branch and the last HEAD that it saw, and does not go on where it
 * cannot tell its own work from theirs. Pure.
 */
#pragma once

#include "core/transition.h"

/* Where git's HEAD is now. */
typedef struct {
	const char *branch;    /* "refs/heads/main"; NULL if it is detached */
	const char *commit;    /* NULL before the branch's first */
	bool continues;        /* it descends from the last commit that the goal saw */
	const char *operation; /* "a rebase" or the like, if one is under way; needed only during a quiet period */
} HeadFacts;

bool ownership_is_quiet(const State *state);

/* For the time in which no runner ran: only a session or a lease can have had an agent at work. */
bool ownership_agent_may_have_worked(const State *state);

/* Begins one, or moves its start to the present. `snapshot` is the tree as it is now. */
void ownership_begin_quiet(Transition *transition, const char *snapshot, const HeadFacts *head);

/* From here on a change is the goal's again. A claim, a call and a session end it too. */
void ownership_end_quiet(Transition *transition);

/* Journals HEAD if it is news. The first one names the goal's branch. */
void ownership_note_head(Transition *transition, const HeadFacts *head);

/* Takes a baseline with the same files, in which other paths stay ignored. */
void ownership_note_ignored(Transition *transition, const char *baseline);

/* Why the goal cannot go on at this HEAD, or NULL. */
char *ownership_why_elsewhere(const State *state, const HeadFacts *head);

/* The same for files in which a person and the goal changed the same lines. */
char *ownership_why_conflicted(char *const *paths);

/* Pauses the goal for the facts' `needs_person`, once no agent is at work. */
void ownership_upkeep(Transition *transition);

/* Pauses the goal if one of `paths`, which may hold a person's work, is a violation. `why` is said of them. */
void ownership_question(Transition *transition, char *const *paths, const char *why);

/* "main", or "a detached HEAD". Borrowed. */
const char *branch_label(const char *branch);
