/* What has happened since a session's leader last ended a turn or was nudged. It is read from the journal. */
#pragma once
#include "goal/goal.h"

/* Zeroed, it has read nothing. */
typedef struct {
	JournalHead seen;
	int64_t nudged_seq;
	bool worker_finished;
	GStrv lapsed; /* task ids */
} News;

void news_clear(News *news);

/* Reads on, as far as the goal is loaded. */
MUST_CHECK bool news_follow(News *news, const Goal *goal, GError **error);

/* One line, or NULL if there is nothing to tell. It is safe to type: it quotes no one's text. */
char *news_text(const News *news, const State *state);
