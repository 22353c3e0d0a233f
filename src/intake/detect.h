/* The checks that a project's own files imply. */
#pragma once
#include "base/json.h"

typedef struct {
	const char *purpose; /* "test", "build", "lint" or "typecheck" */
	char *command;       /* as it would be typed */
	char *source;        /* the file that implies it */
} Detected;

/*
 * Detected, for the absolute `folder`, the most likely first. The package manager may be named by a
 * file further up, as far as `root`.
 */
GPtrArray *detect_checks(const char *folder, const char *root);

/* The "scripts" of the folder's package.json, or NULL. */
json_t *detect_package_scripts(const char *folder);
