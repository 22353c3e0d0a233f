/*
 * Options as typed records (base/record.h), in which each value knows where it came from.
 *
 * A record starts zeroed, with every option at ORIGIN_NONE, and is filled by options_merge() once for each source.
 * record_clear() frees it.
 */
#pragma once

#include "base/record.h"

/* A later source overrides an earlier one. */
typedef enum {
	ORIGIN_NONE,         /* not given: the value is zero, and the reader applies its default */
	ORIGIN_USER_FILE,    /* in the user's config.yaml */
	ORIGIN_PROJECT_FILE, /* in the project's raphael.yaml */
	ORIGIN_STORED,       /* by an earlier run of the goal */
	ORIGIN_TYPED,        /* on the command line, or in an MCP call */
} Origin;

/* Whether it is one of the two settings files. */
bool origin_is_file(Origin origin);

typedef struct {
	bool value;
	Origin origin;
} FlagOption;

typedef struct {
	int64_t value;
	Origin origin;
} CountOption;

typedef struct {
	double value;
	Origin origin;
} NumberOption;

typedef struct {
	char *value;
	Origin origin;
} TextOption;

typedef struct {
	GStrv value;
	Origin origin;
} ListOption;

/* A row of a RECORD(). The kind of field follows from the member's type. */
/* clang-format off */
#define OPTION(Struct, member, key)                                                                                    \
	{ key, .offset = offsetof(Struct, member.value), .origin_offset = offsetof(Struct, member.origin),             \
	  .kind = _Generic(((Struct *)0)->member, FlagOption: FIELD_BOOL, CountOption: FIELD_AMOUNT,                   \
	                   NumberOption: FIELD_NUMBER, TextOption: FIELD_TEXT, ListOption: FIELD_TEXTS) }
/* clang-format on */

/*
 * Sets each option that `values` has, unless it already came from a source that overrides `origin`. A list is
 * replaced whole. Other keys are ignored, and `values` may be NULL. False if a value has the wrong type.
 */
bool options_merge(const RecordType *type, void *options, const json_t *values, Origin origin);

/* Where the option that `field` describes came from. */
Origin option_origin(const Field *field, const void *options);
