/*
 * A goal's state on disk: state.json, its lock and its journal.
 *
 * A change is store_lock(), store_load(), store_commit(), store_unlock(). The commit appends to the
 * journal and syncs it, then replaces state.json; that rename commits it, so a kill at any point leaves
 * the old state or the new. Every failure is EXIT_STATE, and a failed load changes no file.
 */
#pragma once
#include "base/file.h"
#include "state/state.h"
#include "store/journal.h"

#include <sys/stat.h>

#define STATE_FILE "state.json"

enum {
	STORE_FORMAT = 2,
};

typedef struct {
	char *folder, *state_path, *journal_path;
	State *state; /* one object for the store's whole life; empty until the first load */
	JournalHead head;
	Fd lock;
	GString *stored;             /* the bytes that `state` was last equal to */
	char *opening, *opening_for; /* a cache of their start, and its contract's hash */
	struct stat seen;            /* state.json at the last load or commit */
	bool may_have_moved;         /* set it to load a goal that was stored for a project at another path */
} Store;

/* Does no I/O. `folder` is absolute and resolved. */
Store *store_new(const char *folder);
void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)

MUST_CHECK bool store_lock(Store *store, LockKind kind, GError **error);
void store_unlock(Store *store);

/* Whether another process holds the lock, and does not let go of it within a second. */
bool store_is_busy(const Store *store);

/*
 * Makes `state` what is stored, dropping what was not committed. It checks the format, both hashes, the
 * file's place and the journal's head, and that the history this store has seen before is still there.
 */
MUST_CHECK bool store_load(Store *store, GError **error);

/* For a loaded store: whether its project lies elsewhere than the state says; and the refusal, "state-moved". */
bool store_has_moved(const Store *store);
MUST_CHECK bool store_require_unmoved(const Store *store, GError **error);

/* Stores `state`, which `events` led to since the load. */
MUST_CHECK bool store_commit(Store *store, const json_t *events, GError **error);

/* Whether state.json was replaced, or has gone, since the last load or commit. One stat. */
bool store_has_changed(const Store *store);
