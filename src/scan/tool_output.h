/* Tells caches and build output from the ignored files that decide what a check does. Paths are project-relative. */
#pragma once
#include "scan/folder.h"

/* The tables, parsed. Threads may share them. */
typedef struct OutputRules OutputRules;

OutputRules *output_rules_new(void);
void output_rules_free(OutputRules *rules);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutputRules, output_rules_free)

/* Whether the name alone says so. Among installed dependencies only caches count: built files are the package. */
bool output_has_name(const OutputRules *rules, const char *name, bool is_folder, bool in_dependencies);

/* Whether the folder holds the settings and sessions of an editor or an agent program. */
bool output_is_program_folder(const char *name);

/* Whether the folder `name` is where a build tool writes whose manifest is in `parent`, as dist by package.json. */
bool output_of_manifest(const Folder *parent, const char *name);

/* Whether the folder holds a file with which a tool marks it as its own, as CMakeCache.txt. */
bool output_is_marked(const Folder *folder);

/* Whether the file is a native executable. */
bool output_is_compiled(int folder_fd, const char *name);

/* Whether the path is, or lies in, a folder of installed dependencies. */
bool path_in_dependencies(const char *path);

/* Whether the path is such a folder itself, or a package directly in one. */
bool path_is_installed_package(const char *path);
