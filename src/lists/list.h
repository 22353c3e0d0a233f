/* Task lists as people keep them, read into one form. Failures are EXIT_USAGE, and name the file and the place. */
#pragma once
#include "base/json.h"

typedef struct Entry Entry;
struct Entry {
	char *label; /* its id as written, or NULL */
	char *title;
	GString *detail;
	GPtrArray *criteria; /* these five hold strings */
	GPtrArray *after;    /* the labels or titles of what it depends on */
	GPtrArray *checks;   /* shell text */
	GPtrArray *scope;
	GPtrArray *step_labels; /* of its subtasks, on which another entry may depend */
	const Entry *whole;     /* the earlier entry of which this is a part, or NULL */
	double priority;        /* the lowest goes first */
	bool done;
	bool has_flag;  /* it says itself whether it is done */
	bool set_aside; /* marked as optional, skipped, cancelled or blocked */
};

typedef struct {
	const char *name; /* of the file; borrowed */
	char *title;      /* or NULL */
	char *description;
	GPtrArray *entries;  /* Entry, in the file's order */
	GPtrArray *checks;   /* shell text, for every task */
	GStrv remarks;       /* what was passed over, for the person */
	bool after_is_prose; /* so a dependency that names no entry is no fault */
} TaskList;

/* By the file's extension, else by its content. "-" is stdin. It may have no entries. */
TaskList *list_read(const char *path, GError **error);
void list_free(TaskList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskList, list_free)

/* For the readers of the dialects. */
Entry *list_add_entry(TaskList *list, const char *label, const char *title);
void list_add_context(Entry *entry, const char *label, const char *text);
void list_remark(TaskList *list, const char *format, ...) G_GNUC_PRINTF(2, 3);
MUST_CHECK bool list_read_data(TaskList *list, const json_t *document, GError **error);
MUST_CHECK bool list_read_markdown(TaskList *list, const char *text, GError **error);
