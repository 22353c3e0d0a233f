/* What a session has spent, from the transcript file that Claude Code or Codex names to a hook. */
#pragma once

#include "agents/usage.h"

/*
 * The tokens of the whole session so far. `path` may be NULL. `*quota`, if wanted, gets the last rate limits that the
 * transcript states, or NULL.
 *
 * `bookmark` (or NULL) is a file that notes how far a long transcript has been read, so that the next call reads only
 * what is new. It is a cache: one that is missing, damaged or made for another text is ignored.
 */
AgentUsage agent_transcript_usage(const char *path, const char *bookmark, json_t **quota);
