/* The files under assets/ and skills/, embedded at build time, and the templates among them. */
#pragma once
#include "base/json.h"

typedef struct {
	const char *path; /* from the repository's root: "assets/prompts/worker.md" */
	const char *data; /* with a NUL after its `size` bytes */
	size_t size;
	bool executable;
} Asset;

/* Sorted by path; the last entry's path is NULL. */
extern const Asset ASSETS[];

/* Asking for an asset that does not exist is a bug. */
const char *asset_text(const char *path);

/*
 * Fills a template from an object of strings. {{name}} is the value, inserted as it is and never
 * scanned again. {{#name}}...{{/name}} is kept only if the value is there and not empty.
 */
char *asset_render(const char *path, const json_t *values);
