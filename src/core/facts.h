/* What the core is told about the world, so that it never reads a clock or a file itself. */
#pragma once
#include "base/error.h"

typedef struct {
	int64_t now_ms;
	int64_t runner_died_ms; /* the last sign of life of a runner that died, else 0 */
	bool awaited_file_exists;

	/* A scope path with its symlinks resolved, for comparing leases. NULL: as it is written. */
	char *(*resolve_path)(const char *path, const char *project_root);

	/* The rest is known only if the tree was read. */
	const char *fingerprint;
	char *const *added, *const *altered; /* against the baseline; altered includes deleted */
	const bool *trusted; /* by Predicate.index: its newest evidence is intact and may be relied on */
	bool suspect;        /* needed only where gates_ask_about_suspects() */
} Facts;
