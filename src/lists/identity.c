#include "lists/identity.h"

#include "base/hash.h"
#include "base/text.h"
#include "lists/words.h"

enum {
	MAX_ID_LENGTH = 48,
	DIGEST_LENGTH = 24,
};

/* What changes as work gets done: a box's mark, a status line, a mark after a title, and spaces at a line's end. */
static const char PROGRESS_MARKS[] =
        "(?m)\\[(?:[ xX~/-]?|✓|✔|✅)\\]|(?<! ) ++(?:✅|$)|✅|"
        "(?i)^[-*_> \\t]{0,12}status[*_ ]{0,4}:[^a-z\\n]{0,20}(?:done|completed?|not started|in[ -]progress|pending|"
        "to ?do|ready-for-dev|(?:ready for )?review)[^a-z\\n]{0,20}$";

static void add_text(GString *out, const GRegex *marks, const char *text)
{
	g_autofree char *plain = g_regex_replace_literal(marks, text ? text : "", -1, 0, "", 0, NULL);
	g_string_append(out, plain ? g_strstrip(plain) : text);
	g_string_append_c(out, '\1');
}

static void add_texts(GString *out, const GRegex *marks, const GPtrArray *texts)
{
	EACH (const char, text, texts)
		add_text(out, marks, text);
	g_string_append_c(out, '\2');
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

/* A program that sets one field may write all of them back in another order. */
static void add_body(GString *out, const GRegex *marks, const TaskList *list, const GString *body)
{
	if (!list->has_fields) {
		add_text(out, marks, body->str);
		return;
	}
	g_auto(GStrv) lines = g_strsplit(body->str, "\n", -1);
	qsort(lines, strings_count(lines), sizeof *lines, compare_lines);
	g_autofree char *sorted = g_strjoinv("\n", lines);
	add_text(out, marks, sorted);
}

static void add_entry(GString *out, const GRegex *marks, const TaskList *list, const ListEntry *entry)
{
	add_text(out, marks, entry->label);
	add_text(out, marks, entry->title);
	add_body(out, marks, list, entry->detail);
	add_texts(out, marks, entry->criteria);
	add_texts(out, marks, entry->checks);
	add_texts(out, marks, entry->scope);
	EACH (const ListEntry, step, entry->steps)
		add_entry(out, marks, list, step);
}

static char *digest_of(const GString *text)
{
	char *digest = hash_bytes(text->str, text->len);
	digest[DIGEST_LENGTH] = '\0';
	return digest;
}

static char *make_id(const ListEntry *entry, size_t position)
{
	g_autofree char *slug = words_slug(entry->label ? entry->label : entry->title, MAX_ID_LENGTH, "");
	if (!*slug)
		return g_strdup_printf("task-%zu", position);
	return g_strconcat(strpbrk(slug, G_CSET_a_2_z) ? "" : "task-", slug, NULL);
}

/* Done entries get ids too, so that ticking one off renames no other. */
void list_identify(TaskList *list, const char *reserved_id, GHashTable *known_ids)
{
	g_autoptr(GRegex) marks = g_regex_new(PROGRESS_MARKS, G_REGEX_RAW, 0, NULL);
	g_autoptr(GHashTable) ids = id_set_new();
	g_autoptr(GHashTable) digests = id_set_new(); /* equal entries are told apart by their order */
	id_set_take(ids, reserved_id);
	EACH (ListEntry, entry, list->entries) {
		if (entry->state == ENTRY_GROUP)
			continue;
		g_autoptr(GString) text = g_string_new(NULL);
		add_entry(text, marks, list, entry);
		g_autofree char *digest = digest_of(text);
		text_set(&entry->digest, id_set_take(digests, digest));
		const char *known = known_ids ? g_hash_table_lookup(known_ids, entry->digest) : NULL;
		text_set(&entry->id, known ? id_set_take(ids, known) : NULL);
	}
	size_t position = 0;
	EACH (ListEntry, entry, list->entries) {
		position += entry->state != ENTRY_GROUP;
		if (entry->state == ENTRY_GROUP || entry->id)
			continue;
		g_autofree char *wanted = make_id(entry, position);
		entry->id = g_strdup(id_set_take(ids, wanted));
	}
}

char *list_digest(const TaskList *list)
{
	g_autoptr(GRegex) marks = g_regex_new(PROGRESS_MARKS, G_REGEX_RAW, 0, NULL);
	g_autoptr(GString) text = g_string_new(NULL);
	add_text(text, marks, list->title);
	add_text(text, marks, list->description);
	add_body(text, marks, list, list->context);
	add_texts(text, marks, list->checks);
	EACH (const ListEntry, entry, list->entries) {
		add_entry(text, marks, list, entry);
		add_texts(text, marks, entry->after);
		g_string_append_printf(text, "%d %g", entry->state == ENTRY_DROPPED, entry->priority);
	}
	return digest_of(text);
}
