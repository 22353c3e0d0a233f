/*
 * What the hooks remember between events, in turns.json in the goal's folder: the events that they have seen,
 * and how much of each transcript is charged. It is no part of the state. If it is lost, tokens are
 * charged twice rather than never. Load and save it under the state's lock.
 */
#pragma once
#include "agents/usage.h"
#include "goal/goal.h"
#include "hooks/hook_event.h"

typedef struct {
	json_t *seen;        /* by key, when; the oldest first */
	json_t *transcripts; /* by path, its totals; likewise */
	int64_t blocks;      /* Stops blocked in a row, with no tool call between */
	int64_t stopped_ms;  /* the time of the activity that the last Stop noted */
	bool told_of_shell;  /* the last Stop was sent back, uncharged, because a background command ran */
} Turns;

Turns turns_load(const Goal *goal);

/* A failure is ignored. */
void turns_save(const Turns *turns, const Goal *goal);
void turns_clear(Turns *turns);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Turns, turns_clear)

/* Remembers this event of this turn (or NULL), and tells whether it was seen before, within 24 hours. */
bool turns_see(Turns *turns, const char *thread, const char *turn, const char *event);

/* agent_transcript_usage() of the event's transcript. It needs no lock. */
AgentUsage turns_read_transcript(const Goal *goal, const HookEvent *event, json_t **quota);

/* What `total`, the sum of the transcript at `path`, has gained since it was last taken. */
AgentUsage turns_take_usage(Turns *turns, const char *path, const AgentUsage *total);
