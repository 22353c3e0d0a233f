/*
 * The fields of an entry that is a JSON object, a YAML mapping or a row of a table, by the names that people give them.
 *
 * Names and words are compared in lower case, by their letters and digits alone. Among several, the first wins. Pure.
 */
#pragma once
#include "lists/document.h"
#include "lists/task_list.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define ID_KEYS NAMES("id", "storyid", "taskid", "featureid", "issuekey", "key", "identifier", "issueid")
#define TITLE_KEYS                                                                                                     \
	NAMES("title", "name", "task", "feature", "story", "summary", "subject", "description", "text", "content")
#define DONE_KEYS                                                                                                      \
	NAMES("passes", "passed", "passing", "complete", "completed", "done", "isdone", "iscomplete", "iscompleted")
#define STATUS_KEYS NAMES("status", "state")
#define COMMAND_KEYS                                                                                                   \
	NAMES("verifycommand", "verifycommands", "verificationcommand", "verificationcommands", "validationcommand",   \
	      "validationcommands", "testcommand", "testcommands", "checkcommand")
/* These hold commands in some lists, and sentences in others. */
#define CHECK_KEYS NAMES("verification", "verify", "validation", "checks", "check", "qualitygates", "qualitychecks")

/* False for a NULL name. */
bool field_is(const char *name, const char *const *names);

/* A scalar as text; NULL for a blank one, and for anything else. */
char *field_text(const json_t *value);
bool field_has_text(const json_t *value);

/* The member that passes `test` and whose key comes first in `keys`, or NULL. */
const json_t *field_find(const json_t *object, const char *const *keys, bool (*test)(const json_t *));
char *field_find_text(const json_t *object, const char *const *keys);

/* Whether that member is one of `words`. */
bool field_says(const json_t *object, const char *const *keys, const char *const *words);

/* Adds the commands in a value to `checks`, and what is no command to `sentences` unless that is NULL. */
void field_collect_checks(const char *key, const json_t *value, GPtrArray *checks, GPtrArray *sentences);

/* Appends "key: text", unless the member is only bookkeeping, such as a time stamp. A description goes first. */
void field_describe(GString *out, const char *key, const json_t *value);

/* What a status means: open for a word that is not known. */
EntryState status_meaning(const char *word);

typedef struct {
	TaskList *list;
	const Document *document; /* for lines and ticks; may be NULL */
	const char *done_word;    /* the statuses that a tick writes, and takes back */
	const char *open_word;
	const char *const *ignored; /* the keys that the caller reads itself; may be NULL */
} FieldReader;

/* Adds an entry to the list. `label` is for one with no id. One with no text, or one too many, is EXIT_USAGE. */
ListEntry *fields_read_entry(const FieldReader *reader, const json_t *value, const char *label, GError **error);

/* Sets the entry's state and its tick from the status `object[key]`. A word that is not known draws a warning. */
void fields_read_status(const FieldReader *reader, ListEntry *entry, const json_t *object, const char *key);
