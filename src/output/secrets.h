/* Which values of an environment look like secrets, and masking them in text. Pure. */
#pragma once
#include "base/error.h"

#define SECRET_MASK "[masked]"

/* The values to mask among "NAME=value" entries, longest first. Short and plain ones would garble a log, so stay. */
GPtrArray *secrets_in(char *const *env);

/*
 * A copy of `text` with a mask for each of `secrets`, also for one that text_clip() has cut short. Either may be NULL.
 * output/capture.h does the same for a stream.
 */
char *secrets_mask(const GPtrArray *secrets, const char *text);
