/*
 * A Markdown plan as sections, and what the readers of its formats share. A reader takes the lines of its tasks;
 * outline_finish() then gives every other line a home, so that no text is lost. Pure.
 */
#pragma once
#include "lists/markdown.h"
#include "lists/task_list.h"
#include "lists/vocabulary.h"

enum {
	LABEL_LEVEL = 7, /* of a bare or bold line that stands for a heading */
};

#define NUMBER_PATTERN "[A-Z]?\\d+(?:[.-]\\d+)*[A-Za-z]?"

typedef struct PlanLine PlanLine;
struct PlanLine {
	MarkdownLine source;
	size_t number;
	int level;         /* of a heading or a label; else 0 */
	PlanLine *section; /* the heading that it stands under; NULL under the title alone */
	ListEntry *group;  /* of a heading that has tasks under it */
	bool is_taken;     /* it is part of a task, or is a check */
};

typedef struct {
	TaskList *list;
	Markdown *markdown;
	PlanLine *lines, *end;
	PlanLine *title;                     /* or NULL */
	GHashTable *patterns;                /* compiled, by the address of their text */
	const PlanLine *blocking;            /* the section of the last entry, if that section is called blocking */
	size_t stage;                        /* of the last entry */
	bool has_loose_text;                 /* some item is followed by a paragraph of its own, with no indent */
	LineSet plain_items, dropped_titles; /* for the warnings of outline_finish() */
} Outline;

Outline *outline_new(TaskList *list, const char *text, GError **error);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

/* `pattern` is a constant. The first group of its first match, or all of the match; NULL if there is none. */
char *outline_find(const Outline *outline, const char *pattern, const char *text);
bool outline_matches(const Outline *outline, const char *pattern, const char *text);

/* Whether the line is no sample, and its content matches. */
bool line_matches(const Outline *outline, const PlanLine *line, const char *pattern);

/* The nearest heading above the line that matches, or NULL. */
PlanLine *line_find_section(const Outline *outline, const PlanLine *line, const char *pattern);

/* The line after the last that stands under the heading, or that is indented under a line that is none. */
PlanLine *section_end(const Outline *outline, PlanLine *heading);

/* A checkbox that is no sample, and has text. */
bool line_has_box(const PlanLine *line);
bool line_is_rule(const PlanLine *line);
size_t line_indent(const PlanLine *line);

/* Whether it is a line such as "**Status:** In progress". If so, sets `state`; and with `entry`, adds its tick. */
bool line_read_status(const Outline *outline, const PlanLine *line, EntryState *state, ListEntry *entry);

/* Whether a heading's own text or box says that its work is done. */
bool heading_says_done(const Outline *outline, const PlanLine *heading);

/*
 * Begins an entry with the line as its title, in the group of its section. It is done if its box is ticked. A section
 * that is called blocking is a stage of its own.
 */
ListEntry *outline_add_entry(Outline *outline, PlanLine *line, const char *label);

/*
 * The same for a checkbox or a list item, with the lines that follow it. Boxes that are indented under it are its
 * steps, but for those that match `task_pattern`. If that is NULL, every box is a task.
 */
ListEntry *outline_add_item(Outline *outline, PlanLine *item, const char *task_pattern);

/* Adds the line to the entry's detail. A box in it is ticked with the entry. */
void outline_take_line(Outline *outline, ListEntry *entry, PlanLine *line);

/* Adds the tick of the line's box, if it has one. */
void outline_add_tick(const Outline *outline, ListEntry *entry, const PlanLine *line);

/* Where in the text a place in a line is. */
size_t outline_offset(const Outline *outline, const char *place);

/* Takes the sections that list the plan's checks. */
void outline_take_commands(Outline *outline);

/* Gives the lines that are left to their section or to the plan's context, and warns of what looks like work. */
void outline_finish(Outline *outline);
