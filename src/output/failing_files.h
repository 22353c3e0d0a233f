/*
 * The files that an output ties to a failure. The lines about tests that passed, and the summaries, divide it into
 * stretches. Each place in a file (a.py:3) counts if its stretch holds a failure.
 */
#pragma once
#include "output/reporters.h"

typedef struct FailingFiles FailingFiles;

/* `project_root` (or NULL) is borrowed. Paths outside it, and those of installed packages, are left out. */
FailingFiles *failing_files_new(const char *project_root);
void failing_files_free(FailingFiles *files);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FailingFiles, failing_files_free)

void failing_files_add_line(FailingFiles *files, const Line *line);

/* A file that certainly holds a failure. */
void failing_files_add(FailingFiles *files, const char *path);

/* Adds them to a reading's list. */
void failing_files_finish(FailingFiles *files, GStrv *list);

/* After that: those of the places that lie in tests, sorted and on one line; or NULL. */
char *failing_files_places_in_tests(const FailingFiles *files);
