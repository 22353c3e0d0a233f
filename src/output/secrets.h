/* Which values of an environment look like secrets. */
#pragma once
#include "base/error.h"

/* The values to mask among "NAME=value" entries, longest first. Short and plain ones would garble a log, and are left.
 */
GPtrArray *secrets_in(char *const *env);
