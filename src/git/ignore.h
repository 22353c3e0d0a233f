/* Git's ignore rules, as a chain of files from the innermost outwards. Pure. */
#pragma once
#include "base/error.h"

typedef struct IgnoreFile IgnoreFile;

/* The rules in `text` (taken over) for paths under the absolute `folder`. `outer` (or NULL) is borrowed. */
IgnoreFile *ignore_file_new(const IgnoreFile *outer, const char *folder, char *text);
void ignore_file_free(IgnoreFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IgnoreFile, ignore_file_free)

/* Tool caches and editor files: left out everywhere, unless tracked. */
IgnoreFile *ignore_file_builtin(void);

/* Whether the chain ignores this absolute path itself; the folders above it are not considered. */
bool ignore_file_matches(const IgnoreFile *file, const char *path, bool is_folder, bool fold_case);

/* Differs whenever the chain's rules do. */
uint64_t ignore_file_key(const IgnoreFile *file);
