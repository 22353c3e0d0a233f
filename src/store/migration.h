/*
 * Opening the state of an earlier format. Every format shares one journal, and the state follows from it, so the
 * migration is a replay. Nothing is written: the next commit stores the present format.
 */
#pragma once

#include "state/state.h"
#include "store/journal.h"

/* Replaces `state` by the journal's, up to `head`. It fails if `stored`, the earlier format's, says anything else. */
MUST_CHECK bool migration_replay(const char *journal_path, const JournalHead *head, json_t *stored, State *state,
                                 GError **error);
