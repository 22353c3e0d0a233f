/* Writing a file whose content is known by its hash. One that turns out otherwise is removed again. */
#pragma once
#include "scan/content.h"

typedef struct {
	const char *target;
	int fd;
	int fault; /* the errno of a failed write */
	Hasher hasher;
} Copy;

void copy_begin(Copy *copy, const char *target);
ContentSink copy_write;

/* False, with `error`, only if writing failed. `*matched` is whether the target now holds `content`. */
MUST_CHECK bool copy_end(Copy *copy, const Content *content, bool *matched, GError **error);

/* All three, from a file or a link's target. A source that is missing does not match. */
MUST_CHECK bool copy_file(const char *source, const char *target, const Content *content, bool *matched,
                          GError **error);
