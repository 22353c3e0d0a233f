/* Running git, whatever the environment and the repository's settings say. */
#pragma once
#include "base/child.h"

#define GIT_ARGS(...) ((const char *const[]){ __VA_ARGS__, NULL })

typedef struct {
	const char *cwd;
	const char *git_dir;    /* with it, `cwd` is the top of the work tree; NULL: git looks for it */
	const char *const *env; /* further names and values, in pairs */
	const GString *input;
	bool difference_is_fine;                                  /* exit 1 is an answer, not a failure */
	bool keeps_hooks;                                         /* core.hooksPath stays the user's */
	int64_t timeout_ms;                                       /* 0: none */
	void (*sink)(const char *bytes, size_t size, void *data); /* gets the output in place of the result */
	void *data;
	const char *setting; /* KEY=VALUE, over git's configuration; or NULL */
} GitCall;

/*
 * Returns git's output. Variables that would point git at another repository are dropped; no hook
 * and no file system monitor runs, and no optional lock is taken. A failure is EXIT_STATE,
 * "git-failed", with git's own words; a missing git is EXIT_USAGE, "no-git". A caught signal
 * (base/signals.h) ends a slow call, as "interrupted".
 */
GString *git_run(const GitCall *call, const char *const *args, GError **error);
MUST_CHECK bool git_do(const GitCall *call, const char *const *args, GError **error);

/* The output without its last newline. */
char *git_line(const GitCall *call, const char *const *args, GError **error);

/* Our environment, less the variables that would point git at another repository. */
GStrv git_user_environment(void);

/* Loops over the NUL-terminated fields of a GString. */
#define EACH_FIELD(field, text)                                                                                        \
	for (const char *field = (text)->str; field < (text)->str + (text)->len; field += strlen(field) + 1)

void field_append(GString *text, const char *field);
GStrv fields_split(const GString *text);
