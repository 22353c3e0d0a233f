/*
 * The shape of a line of output: a pattern that needs no compiling, and never takes more steps than its
 * length times the line's. It has to match the whole line.
 *
 *     *   any text                        ~   any blanks, or none
 *     @   any text, kept as the name      $   the same, with no blank in it
 *     &   any text, kept as the scope     %d  a number
 *     %t, %p, %f, %s, %e, %n   a number, added to the total, passed, failed, skipped, errors or planned
 */
#pragma once
#include "base/error.h"

typedef enum {
	COUNT_TOTAL, /* the skipped ones included */
	COUNT_PASSED,
	COUNT_FAILED,
	COUNT_SKIPPED,
	COUNT_ERRORS,  /* faults that are not tests */
	COUNT_PLANNED, /* the tests that a runner says it will report */
	COUNT_KINDS,
} CountKind;

typedef struct {
	const char *name; /* within the line, or NULL */
	size_t name_length;
	const char *scope; /* the file, class or package of a test; within the line, or NULL */
	size_t scope_length;
	int64_t counts[COUNT_KINDS];
} ShapeMatch;

bool shape_is_wildcard(char character);

bool shape_match(const char *shape, const char *line, ShapeMatch *match);

/* Reads the digits at `*at` and moves past them. The value is capped, so that no sum of counts overflows. */
int64_t shape_read_number(const char **at);
