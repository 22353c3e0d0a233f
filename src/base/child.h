/*
 * Child processes: described in a struct, started in one place, driven by one poll loop.
 *
 * A child leads a session of its own. When it ends or is stopped, whatever is left of its process
 * group gets SIGTERM, and SIGKILL after a grace period; a descendant that holds a pipe open never
 * delays the end. Stopping a registered child also reaches descendants that left its group.
 * Ctrl-Z suspends every child with this process, and its timeouts wait meanwhile.
 * The calling process must ignore SIGPIPE.
 */
#pragma once
#include "base/error.h"

enum {
	CHILD_GRACE_MS = 2000,
};

typedef enum {
	CHILD_STDOUT,
	CHILD_STDERR,
} ChildStream;

/* What becomes of the descendants that a registered child, ending by itself, leaves outside its process group. */
typedef enum {
	LEFTOVERS_IGNORED,
	LEFTOVERS_ENDED, /* with its group: the child has no result until they are gone */
	LEFTOVERS_NOTED, /* they live on, until child_end_leftovers() */
} ChildLeftovers;

typedef struct {
	const char *const *argv;
	const char *cwd;        /* NULL: ours */
	const char *const *env; /* the whole environment, whose PATH finds argv[0]; NULL: ours */
	const char *input;      /* copied; NULL: stdin is /dev/null */
	size_t input_size;
	bool keeps_input_open; /* after `input`, for child_send() */
	bool merge_stderr;
	bool stops_on_interrupt; /* to stop it, its group gets one SIGINT in place of SIGTERM */
	bool interactive;        /* it shares our streams, terminal and process group; only it is ever signalled */
	int64_t timeout_ms;      /* 0: none */
	int64_t idle_timeout_ms; /* without output; 0: none */
	int64_t grace_ms;        /* from the signal that stops it to SIGKILL; 0: CHILD_GRACE_MS */
	const char *registry;    /* an existing folder that notes the child while it lives, for child_end_orphans() */
	ChildLeftovers leftovers;
	void (*on_output)(ChildStream stream, const char *bytes, size_t size, void *data);
	void (*ask_to_stop)(void *data); /* if given, the child has a grace period after it, before any signal */
	void *data;
} ChildSpec;

typedef enum {
	CHILD_ENDED, /* by itself */
	CHILD_TIMED_OUT,
	CHILD_WENT_IDLE,
	CHILD_STOPPED,
} ChildEnding;

typedef struct {
	ChildEnding ending;
	int exit_code; /* 128 + the signal, if one ended it */
	int signal;
	int64_t duration_ms;
} ChildResult;

typedef struct Child Child;

/* A program that cannot start is EXIT_USAGE, "cannot-start". */
Child *child_start(const ChildSpec *spec, GError **error);

/* Moves input and output and enforces timeouts, waiting at most `patience_ms` for something to happen. */
void child_poll(Child *const *children, size_t count, int patience_ms);

/* Adds to the input of a child that keeps it open. False, and nothing is added, if it leaves megabytes unread. */
MUST_CHECK bool child_send(Child *child, const char *bytes, size_t size);

/*
 * Closes that input once it is read, and gives the child a grace period in which to exit before it is signalled.
 * Either way, it counts as having ended by itself.
 */
void child_dismiss(Child *child);

/* Begins to end the child; go on polling until it has a result. */
void child_stop(Child *child);

/* Restarts the idle timeout, for a child that shows its progress elsewhere than in its output. */
void child_note_activity(Child *child);

/* NULL until the child and its group are gone. */
const ChildResult *child_result(const Child *child);

/* Stops a child that still runs, and waits for it. */
void child_free(Child *child);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Child, child_free)

/*
 * Runs a child to its end, appending its output to `out` and `err` (either may be NULL) in place of
 * spec->on_output. Returns its exit code, or -1 with `error` if it could not start.
 */
int child_capture(const ChildSpec *spec, GString *out, GString *err, GError **error);

/* The executable file that `name` means in `cwd` under `env` (NULL: ours), or NULL. */
char *child_find_program(const char *name, const char *cwd, const char *const *env);

/* Ends the children that a dead process left in `registry`, waits until they are gone, and counts them. */
int child_end_orphans(const char *registry);

/* Ends the leftovers that any process has noted in `registry`, and waits until they are gone. */
void child_end_leftovers(const char *registry);
