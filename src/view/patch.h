/* Changed files, for a reader. `files` are FileDiff, from diffs_from_json(). */
#pragma once
#include "view/wording.h"

typedef void PatchVisitor(const char *line, Tone tone, void *data);

/*
 * Visits each line of a unified diff, without its newline. What a terminal would act on, or a reader not see,
 * is spelled out ("␛", "<U+202E>") and not dropped: it is part of the change.
 */
void patch_each_line(const char *patch, PatchVisitor *visit, void *data);

void view_patch(Printer *printer, const char *patch);
void view_patch_counts(Printer *printer, const GPtrArray *files);

/* "3 files, +10 -2". */
char *patch_totals(const GPtrArray *files);
