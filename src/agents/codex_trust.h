/*
 * Codex skips a hook silently unless `hooks.state` in its configuration has the hash of the hook's definition.
 * It documents neither form; the tests with the real program keep them true. `event` is as in "PreToolUse".
 */
#pragma once
#include "base/json.h"

/* The file name under which Codex knows the hooks that were given with -c. */
#define CODEX_FLAGS_FILE "/<session-flags>/config.toml"

/* A handler's key in `hooks.state`, from its file and its place among the event's groups. */
char *codex_trust_key(const char *file, const char *event, size_t group, size_t position);

/* The `trusted_hash` of a handler that has a type, a command and a timeout. `matcher` may be NULL. */
char *codex_trust_hash(const char *event, const char *matcher, const json_t *handler);
