/* Evidence pointers: whether one names a file inside a folder. No file is opened, and nothing changes. */
#pragma once
#include "base/error.h"

typedef enum {
	POINTER_PASSED,
	POINTER_WAITING,
	POINTER_NEEDS_HUMAN,
	POINTER_NOT_COMPLETE,
	POINTER_NOT_APPLICABLE,
	POINTER_OUTSIDE_ROOT,
	POINTER_MISSING,
	POINTER_NOT_A_FILE,
} PointerResult;

/* By PointerResult: "passed", "outside-root". */
extern const char *const POINTER_RESULT_NAMES[];

/*
 * What a continuation state makes of any pointer: POINTER_PASSED for phase-complete, which leaves the
 * answer to pointer_check(). The name may be in any case, with "_", "-" or neither. An unknown one is EXIT_USAGE.
 */
MUST_CHECK bool pointer_check_continuation(const char *name, PointerResult *result, GError **error);

/* `pointer` is a path, taken from `root` if relative, or a URI. `root` is absolute and has no symlink in it. */
PointerResult pointer_check(const char *root, const char *pointer);
