/* A task list in the one form that every format is read into. Pure. */
#pragma once
#include "base/json.h"

typedef enum {
	ENTRY_OPEN,
	ENTRY_DONE,
	ENTRY_DROPPED, /* cancelled or deferred */
	ENTRY_GROUP,   /* an epic or a section: no work of its own, but its text binds the entries in it */
} EntryState;

/* A place that says whether an entry is done. The offsets are into its file's text, with no BOM and Unix line ends. */
typedef struct {
	size_t start, end;
	const char *done, *open; /* what to write there */
	bool is_set;             /* it says "done" now */
} Tick;

typedef struct ListEntry ListEntry;
struct ListEntry {
	char *label;  /* its id as written, or NULL */
	char *id;     /* of its task; this and the digest are set by list_identify() */
	char *digest; /* of what it asks for, whatever is ticked */
	char *title;
	GString *detail;
	char *attached;      /* text from another file, which may change without changing the task; or NULL */
	GPtrArray *criteria; /* these five hold strings */
	GPtrArray *after;    /* the labels or titles of what it depends on */
	GPtrArray *checks;   /* shell text */
	GPtrArray *scope;    /* where it may write */
	GPtrArray *paths;    /* the files that it names, in a format that asks for them */
	GPtrArray *steps;    /* ListEntry: subtasks that are done with it, in one task */
	GArray *ticks;       /* Tick */
	ListEntry *parent;   /* the group that it is in, or the entry of which it is a part; or NULL */
	char *file;          /* in a list that is a folder; else NULL */
	size_t line;         /* 0: unknown */
	size_t stage;        /* it waits for the stage before its own; 0 in a list that has no stages */
	double priority;     /* the lowest goes first */
	EntryState state;
	bool has_state;    /* it says itself whether it is done */
	bool is_open_epic; /* a group that was open, and is worth a warning if nothing is in it */
	bool is_optional;  /* or blocked: taken, with a warning */
	bool is_parallel;  /* it may run beside others that name other files */
	bool tests_first;  /* it is to write tests that fail until a later task is done */
};

/* What a dependency that names no entry is. */
typedef enum {
	UNKNOWN_IS_ERROR,
	UNKNOWN_IS_OUTSIDE, /* the list is an export, or a part of a larger one: a warning */
	UNKNOWN_IS_PROSE,
} UnknownDependency;

typedef struct {
	char *path;            /* the file that was read, or the folder */
	char *name;            /* what messages call it */
	const char *format;    /* such as "Spec Kit tasks" */
	const char *format_id; /* its name for --from-format */
	char *title;           /* or NULL */
	char *description;
	char *branch;       /* the branch that it asks for, or NULL */
	GString *context;   /* its text outside the tasks: the goal, the constraints */
	GString *record;    /* what agents write down in it as they work, which may change without changing the list */
	GStrv documents;    /* the files that it points to, as written; they may not exist */
	GPtrArray *entries; /* ListEntry, in the file's order */
	GPtrArray *checks;  /* shell text, for every task */
	GStrv remarks;      /* what was passed over or assumed, for the person */
	UnknownDependency unknown_dependency;
	bool has_fields; /* its texts are made of fields, whose order means nothing */
} TaskList;

TaskList *list_new(const char *path);
void list_free(TaskList *list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskList, list_free)

ListEntry *list_add_entry(TaskList *list, const char *label, const char *title);
ListEntry *entry_add_step(ListEntry *entry, const char *label, const char *title);

/* Copies the tick's texts. */
void entry_add_tick(ListEntry *entry, Tick tick);
bool entry_has_unset_tick(const ListEntry *entry);

/* Turns an epic into a group. Its criteria become text, which its entries share. A dropped one stays dropped. */
void entry_make_group(ListEntry *entry);

/* Does nothing if `parent` is NULL, or if the link would close a circle or nest absurdly deep. */
void entry_set_parent(ListEntry *entry, ListEntry *parent);

/* Whether `entry` is `outer`, or lies in it at any depth. */
bool entry_is_within(const ListEntry *entry, const ListEntry *outer);

/* Adds the Markdown files that the text names to the list's documents. */
void list_add_documents(TaskList *list, const char *text);

size_t list_count(const TaskList *list, EntryState state);
void list_remark(TaskList *list, const char *format, ...) G_GNUC_PRINTF(2, 3);

enum {
	SHOWN_LINES = 8,
};

/* The lines to which one warning applies. It starts zeroed. */
typedef struct {
	size_t count;
	size_t first[SHOWN_LINES];
} LineSet;

void line_set_add(LineSet *set, size_t line);

/* "warning: NAME:LINE: WHAT (COUNT)", and the other lines. Nothing for an empty set. */
void list_warn(TaskList *list, const LineSet *set, const char *what);
