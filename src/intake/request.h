/* A request as its options were read. intake.c fills it, and compose.c makes its contract. Private to this folder. */
#pragma once
#include "intake/intake.h"

/* The task that goes before those of a list whose checks fail at the baseline. */
#define REPAIR_TASK_ID "make-checks-pass"

enum {
	SUGGESTED_ID_LENGTH = 40,
};

struct Request {
	RequestOptions *options;
	GDestroyNotify free_options;
	RequestKind kind;
	char *root;
	char *folder; /* where the command was typed, from the root; "." if that is outside the project */
	char *key;
	char *suggested_id;
	GStrv messages; /* those that do not depend on the baseline */
	GStrv first_notes;
	bool iterations_given;

	Contract *given; /* a --contract file; with one, all below is empty */

	char *objective;
	json_t *predicates;
	GStrv goal_checks; /* the ids of the predicates that every task must pass */
	json_t *scope;     /* all but "frozen" */
	GStrv freeze, unfreeze;
	GStrv results; /* the --results globs, from the root */
	GStrv scripts; /* that the visible checks name */
	GStrv test_patterns;
	GStrv check_wrapper;
	char *reference;
	char *list_path;         /* the task list, if it lies in the project */
	char *list_argument;     /* as it was named */
	json_t *list;            /* as in a contract */
	bool list_has_new_entry; /* one that is open, and that the goal of the same command lacks */
	char *finished_goal;     /* the goal of the same command, if that has verified every open entry */
	json_t *list_tasks;      /* its tasks, as in a contract; NULL for a sentence */
};

/* Where the paths and commands of an option start: the root for a setting, else `folder`. */
const char *request_folder_for(const Request *request, Origin origin);

/* That folder for the commands of the task list. */
const char *request_list_folder(const Request *request);

/* Adds to the messages. */
void request_tell(Request *request, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The default limit for a list of so many tasks. */
int64_t request_list_iterations(const Request *request, size_t task_count);
