/*
 * The one error convention: false or NULL, plus a GError.
 *
 * An error carries the exit status that the command line gives for it, a kebab-case code for
 * programs, and a message for people that names the cause and the next step. Every source file
 * includes this header, so it also holds the loop macros and the ban on unbounded string functions.
 */
#pragma once
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#ifndef __clang_analyzer__
#undef strcpy
#undef strcat
#undef sprintf
#define strcpy(...) strcpy_is_banned
#define strcat(...) strcat_is_banned
#define sprintf(...) sprintf_is_banned
#define strtok(...) strtok_is_banned
#endif

#define MUST_CHECK G_GNUC_WARN_UNUSED_RESULT

/* Loops over a GPtrArray of `Type *`, or over a string vector. NULL is an empty list. */
#define EACH(Type, item, array)                                                                                        \
	for (Type **item##_at = (array) && (array)->len ? (Type **)(array)->pdata : NULL, *item = NULL;                \
	     item##_at && item##_at < (Type **)(array)->pdata + (array)->len && (item = *item##_at); item##_at++)
#define EACH_STRING(item, strings)                                                                                     \
	for (const char *const *item##_at = (const char *const *)(strings), *item = NULL;                              \
	     item##_at && (item = *item##_at); item##_at++)

typedef enum {
	EXIT_DONE = 0,
	EXIT_REFUSED = 1, /* the answer is no */
	EXIT_USAGE = 2,   /* bad usage or bad input */
	EXIT_STATE = 3,   /* the state is damaged, moved, missing or unwritable */
	EXIT_EXHAUSTED = 10,
	EXIT_BLOCKED = 11,
	EXIT_CANCELLED = 12,
	EXIT_NEEDS_HUMAN = 13,
	EXIT_SIGNALLED = 128, /* plus the signal */
} ExitStatus;

/* How a shell exits when it cannot start a command. */
enum {
	SHELL_NOT_EXECUTABLE = 126,
	SHELL_NOT_FOUND = 127,
};

void error_set(GError **error, ExitStatus status, const char *code, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Sets `error` and is false: `return fail(error, EXIT_USAGE, "bad-limit", "...")`. */
#define fail(...) (error_set(__VA_ARGS__), false)

/* The same for a failed system call, from errno: "cannot ACTION PATH: cause", EXIT_STATE. */
void error_set_errno(GError **error, const char *action, const char *path);
#define fail_errno(...) (error_set_errno(__VA_ARGS__), false)

/* An error that GLib made counts as EXIT_STATE, "io-error". */
ExitStatus error_status(const GError *error);
const char *error_code(const GError *error);
