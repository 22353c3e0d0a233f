/* What the core is told about the world, so that it never reads a clock or a file itself. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A workspace's tree at its last scan. All of it is borrowed from the workspace, and NULL if it was not scanned. */
typedef struct {
	const char *fingerprint;
	char *const *added, *const *altered; /* against the workspace's start; altered includes deleted */
} TreeFacts;

/* A time for which the runner and its agents were suspended. */
typedef struct {
	int64_t from_ms, to_ms;
} Suspension;

typedef struct {
	int64_t now_ms;
	int64_t runner_died_ms;    /* the last sign of life of a runner that died, else 0 */
	const GArray *suspensions; /* of the present runner, or NULL */
	const GPtrArray *secrets;  /* to be masked in the text of events (output/secrets.h), or NULL */
	bool awaited_file_exists;

	/* The rest is known only if the project's tree was scanned. */
	TreeFacts tree;
	const char *snapshot;     /* of that tree, if one was taken for an attempt that ends */
	const char *needs_person; /* why the goal's work cannot be told from a person's (core/ownership.h), or NULL */
	GHashTable *symlinked_scopes; /* for a task's scope path that has a symlink in it, where it leads; or NULL */
	const bool *trusted;          /* by Predicate.index: its newest evidence is intact and may be relied on */
	char *const *tolerated;   /* the guarded files whose changes are doubts, and no violations (core/doubts.h) */
	bool has_doubts;          /* needed only where gates_ask_about_doubts() */
	bool list_is_only_ticked; /* the task list has changed, but only in what is marked as done */
} Facts;
