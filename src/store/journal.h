/*
 * events.jsonl: the history of a goal, an event a line.
 *
 * A line ends in "txn", the seq of the first event of its transaction, and "hash": the SHA-256 of the
 * previous line's hash and of this line up to that key. Only what lies before the head that state.json
 * names is committed. The caller holds the state lock. Every failure is EXIT_STATE.
 */
#pragma once
#include "base/hash.h"
#include "base/json.h"

/* A place just after a line. Zeroed, it is the start. */
typedef struct {
	int64_t seq, bytes;
	char hash[HASH_HEX_LENGTH + 1];
} JournalHead;

/* Whether the journal has the line that `head` describes, where it says. It reads nothing else. */
MUST_CHECK bool journal_holds(const char *path, const JournalHead *head, GError **error);

/* journal_holds(), and at most one unfinished transaction follows. */
MUST_CHECK bool journal_ends_at(const char *path, const JournalHead *head, GError **error);

/* Writes `events` after `head`, in place of any unfinished transaction, syncs, and advances `head`. */
MUST_CHECK bool journal_append(const char *path, JournalHead *head, const json_t *events, GError **error);

typedef bool JournalVisitor(json_t *event, void *data, GError **error);

/* Visits the events from `from` up to `to`, checking the chain, and advances `from`. It needs no lock. */
MUST_CHECK bool journal_read(const char *path, JournalHead *from, const JournalHead *to, JournalVisitor *visit,
                             void *data, GError **error);
