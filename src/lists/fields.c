#include "lists/fields.h"

#include "base/text.h"
#include "contract/contract.h"
#include "lists/vocabulary.h"
#include "lists/words.h"

enum {
	MAX_ENTRIES = 5 * CONTRACT_MAX_TASKS, /* done ones included */
	MAX_KEY_BYTES = 48,
	MAX_CHARACTER_BYTES = 6,
	MAX_SHOWN_BYTES = 60,
};

#define CRITERIA_KEYS NAMES("acceptancecriteria", "acceptance", "criteria", "successcriteria", "definitionofdone")
#define STEP_KEYS NAMES("steps", "subtasks", "tasks")
#define AFTER_KEYS NAMES("dependson", "dependencies", "depends", "deps", "blockedby")
#define BOOKKEEPING_KEYS                                                                                               \
	NAMES("createdat", "updatedat", "closedat", "completedat", "startedat", "created", "updated", "started",       \
	      "createddate", "updateddate", "lastupdated", "lastviewed", "createdby", "closereason", "assignee",       \
	      "assignees", "reporter", "creator", "author", "user", "owner", "ordinal", "parentid", "parenttaskid",    \
	      "expansionprompt", "schema", "metadata", "projectkey", "projectname", "projecttype", "projectlead",      \
	      "projectleadid", "projectdescription", "projecturl", "assigneeid", "reporterid", "creatorid", "votes",   \
	      "watchers", "watchersid", "customfieldrank", "issueid")

#define TRUE_WORDS NAMES("true", "yes", "1")
#define FALSE_WORDS NAMES("false", "no", "0")
#define DONE_WORDS                                                                                                     \
	NAMES("passed", "passing", "pass", "complete", "completed", "done", "closed", "finished", "resolved", "fixed", \
	      "merged", "shipped", "released", "deployed", "implemented", "verified")
#define DROPPED_WORDS                                                                                                  \
	NAMES("cancelled", "canceled", "deferred", "postponed", "skip", "skipped", "wontdo", "wontfix", "notplanned",  \
	      "duplicate", "obsolete", "superseded", "abandoned", "dropped", "descoped", "archived", "tombstone",      \
	      "icebox")
#define OPTIONAL_WORDS NAMES("blocked", "onhold", "optional")
#define OPEN_WORDS                                                                                                     \
	NAMES("open", "todo", "new", "pending", "backlog", "planned", "ready", "readyfordev", "draft", "drafted",      \
	      "notstarted", "unstarted", "started", "inprogress", "doing", "active", "wip", "review", "inreview",      \
	      "triage", "reopened", "selectedfordevelopment", "incomplete", "failing", "failed", "fail", "porhacer",   \
	      "tareasporhacer", "encurso", "afazer", "emandamento", "àfaire", "encours", "offen", "inarbeit")

static const struct {
	const char *const *words;
	double rank;
} PRIORITIES[] = {
	{ NAMES("critical", "blocker", "urgent", "highest"), 0 },
	{ NAMES("high", "major", "must", "musthave"), 1 },
	{ NAMES("medium", "med", "normal", "should", "shouldhave"), 2 },
	{ NAMES("low", "minor", "could", "couldhave", "nicetohave"), 3 },
	{ NAMES("lowest", "trivial", "optional"), 4 },
};

static int rank_among(const char *name, const char *const *names)
{
	if (!name || !names)
		return -1;
	char plain[MAX_KEY_BYTES];
	size_t length = 0;
	for (; *name && length + MAX_CHARACTER_BYTES < sizeof plain; name = g_utf8_next_char(name)) {
		if (g_ascii_isalnum(*name))
			plain[length++] = g_ascii_tolower(*name);
		else if (!g_ascii_isprint(*name) && g_unichar_isalnum(g_utf8_get_char(name)))
			length += (size_t)g_unichar_to_utf8(g_unichar_tolower(g_utf8_get_char(name)), plain + length);
	}
	plain[length] = '\0';
	for (int i = 0; names[i]; i++)
		if (g_str_equal(plain, names[i]))
			return i;
	return -1;
}

bool field_is(const char *name, const char *const *names)
{
	return rank_among(name, names) >= 0;
}

char *field_text(const json_t *value)
{
	if (json_is_number(value) || json_is_boolean(value))
		return json_format(value, 0);
	g_autofree char *text = json_is_string(value) ? g_strstrip(g_strdup(json_string_value(value))) : NULL;
	return text_is_empty(text) ? NULL : g_steal_pointer(&text);
}

bool field_has_text(const json_t *value)
{
	g_autofree char *text = field_text(value);
	return text != NULL;
}

const json_t *field_find(const json_t *object, const char *const *keys, bool (*test)(const json_t *))
{
	const json_t *best = NULL;
	int best_rank = G_MAXINT;
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)object, key, value) {
		int rank = rank_among(key, keys);
		if (rank >= 0 && rank < best_rank && test(value)) {
			best = value;
			best_rank = rank;
		}
	}
	return best;
}

char *field_find_text(const json_t *object, const char *const *keys)
{
	return field_text(field_find(object, keys, field_has_text));
}

bool field_says(const json_t *object, const char *const *keys, const char *const *words)
{
	g_autofree char *text = field_find_text(object, keys);
	return field_is(text, words);
}

/* The texts in a value: its own, its elements', or of an object the first of `keys`, else all its members'. */
static void collect(const json_t *value, const char *const *keys, GPtrArray *texts)
{
	char *text = json_is_object(value) ? field_find_text(value, keys) : field_text(value);
	if (text) {
		g_ptr_array_add(texts, text);
		return;
	}
	EACH_JSON (element, value)
		collect(element, keys, texts);
	const char *key = NULL;
	json_t *member = NULL;
	json_object_foreach ((json_t *)value, key, member)
		if (!json_is_boolean(member) && !field_is(key, NAMES("type", "method")))
			collect(member, keys, texts);
}

void field_collect_checks(const char *key, const json_t *value, GPtrArray *checks, GPtrArray *sentences)
{
	g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
	if (!json_is_boolean(value))
		collect(value, NAMES("command", "cmd", "run", "script"), texts);
	EACH (char, text, texts) {
		size_t length = strlen(text);
		bool in_ticks = length > 2 && *text == '`' && strchr(text + 1, '`') == text + length - 1;
		if (field_is(text, NAMES("none", "na", "manual")))
			continue;
		if (in_ticks)
			g_ptr_array_add(checks, g_strndup(text + 1, length - 2));
		else if (field_is(key, COMMAND_KEYS) || words_are_command(text))
			g_ptr_array_add(checks, g_strdup(text));
		else if (sentences)
			g_ptr_array_add(sentences, g_strdup(text));
	}
}

/* All the text in a value, on one line unless the text has several. */
static void flatten(GString *out, const json_t *value)
{
	g_autofree char *text = field_text(value);
	if (text)
		g_string_append_printf(out, "%s%s", out->len && !g_str_has_suffix(out->str, ": ") ? "; " : "", text);
	EACH_JSON (element, value)
		flatten(out, element);
	const char *key = NULL;
	json_t *member = NULL;
	json_object_foreach ((json_t *)value, key, member) {
		if (field_is(key, BOOKKEEPING_KEYS))
			continue;
		g_string_append_printf(out, "%s%s: ", out->len && !g_str_has_suffix(out->str, ": ") ? "; " : "", key);
		flatten(out, member);
	}
}

void field_describe(GString *out, const char *key, const json_t *value)
{
	if (json_is_boolean(value) || json_is_number(value) || field_is(key, BOOKKEEPING_KEYS))
		return;
	g_autoptr(GString) text = g_string_new(NULL);
	if (field_is(key, NAMES("labels", "comments", "milestone"))) {
		g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
		collect(value, NAMES("name", "title", "body", "text"), texts);
		EACH (const char, each, texts)
			g_string_append_printf(text, "%s%s", text->len ? "; " : "", each);
	} else {
		flatten(text, value);
	}
	if (text->len && field_is(key, NAMES("description", "body")))
		g_string_prepend(out, g_string_append_c(text, '\n')->str);
	else if (text->len)
		g_string_append_printf(out, "%s: %s\n", key, text->str);
}

/* The pattern is compiled once, since a table may have a status in each of thousands of rows. */
static bool matches(GRegex **regex, const char *pattern, const char *word)
{
	if (g_once_init_enter(regex))
		g_once_init_leave(regex, g_regex_new(pattern, G_REGEX_CASELESS, 0, NULL));
	return g_regex_match(*regex, word, 0, NULL);
}

EntryState status_meaning(const char *word)
{
	static GRegex *done, *dropped;
	if (!word)
		return ENTRY_OPEN;
	if (field_is(word, DONE_WORDS) || matches(&done, "^\\W*" DONE_PATTERN "\\W*$", word))
		return ENTRY_DONE;
	if (field_is(word, DROPPED_WORDS) || matches(&dropped, "^\\W*" DROPPED_PATTERN "\\W*$", word))
		return ENTRY_DROPPED;
	return ENTRY_OPEN;
}

/* Where an entry's flags disagree, done wins, and then dropped. */
static void add_state(ListEntry *entry, EntryState state)
{
	if (state != ENTRY_OPEN && entry->state != ENTRY_DONE)
		entry->state = state;
}

/* A value keeps its quotes. */
static char *scalar_at(const MemberPlace *place, const char *word, bool is_string)
{
	char quote[] = { place->quote, '\0' };
	if (is_string && place->notation == NOTATION_JSON)
		quote[0] = '"';
	return g_strconcat(place->start == place->end ? " " : "", quote, word, quote, NULL);
}

static void add_tick(ListEntry *entry, const MemberPlace *place, Tick words, bool is_string)
{
	if (!place)
		return;
	g_autofree char *done = scalar_at(place, words.done, is_string),
	                *open = scalar_at(place, words.open, is_string);
	entry_add_tick(entry, (Tick){ place->start, place->end, done, open, words.is_set });
}

void fields_read_status(const FieldReader *reader, ListEntry *entry, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	g_autofree char *word = json_is_object(value) ? field_find_text(value, NAMES("name")) : field_text(value);
	EntryState state = status_meaning(word);
	add_state(entry, state);
	entry->has_state = true;
	entry->is_optional |= field_is(word, OPTIONAL_WORDS);
	Tick words = { .done = reader->done_word, .open = reader->open_word, .is_set = state == ENTRY_DONE };
	add_tick(entry, document_place(reader->document, object, key), words, true);
	if (!word || state != ENTRY_OPEN || field_is(word, OPEN_WORDS) || field_is(word, OPTIONAL_WORDS))
		return;
	g_autofree char *shown = text_preview(word, MAX_SHOWN_BYTES);
	list_remark(reader->list,
	            "warning: %s: the status \"%s\" is not known, and is taken as open. To leave an entry out, give it "
	            "the status \"done\" or \"cancelled\".",
	            reader->list->name, shown);
}

/* A key such as "done" may also hold a sentence that says when it is done. */
static void read_done_flag(const FieldReader *reader, ListEntry *entry, const json_t *object, const char *key)
{
	const json_t *value = json_object_get(object, key);
	g_autofree char *word = field_text(value);
	Tick words = { .done = "true", .open = "false", .is_set = field_is(word, TRUE_WORDS) };
	entry->has_state = true;
	if (word && !words.is_set && !field_is(word, FALSE_WORDS)) {
		field_describe(entry->detail, key, value);
		return;
	}
	add_state(entry, words.is_set ? ENTRY_DONE : ENTRY_OPEN);
	add_tick(entry, document_place(reader->document, object, key), words, false);
}

/* An entry that has no flag gets one, before its first member. */
static void add_flag_tick(ListEntry *entry, const MemberPlace *first)
{
	g_autofree char *block = g_strdup_printf("done: true\n%*s", (int)first->column, "");
	const char *const texts[] = {
		[NOTATION_JSON] = "\"done\": true, ",
		[NOTATION_YAML_BLOCK] = block,
		[NOTATION_YAML_FLOW] = "done: true, ",
	};
	entry_add_tick(entry, (Tick){ first->key, first->key, texts[first->notation] });
}

/* A scope holds paths, so a glob stands for its folder. */
static void read_scope(ListEntry *entry, const json_t *value)
{
	g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
	collect(value, NAMES("path"), paths);
	EACH (char, path, paths) {
		char *star = strchr(path, '*');
		if (star)
			*star = '\0';
		g_ptr_array_add(entry->scope, star ? g_path_get_dirname(path) : g_strdup(path));
	}
}

static void read_priority(ListEntry *entry, const json_t *value)
{
	g_autofree char *text = field_text(value);
	if (!text)
		return;
	const char *digits = text + (g_ascii_tolower(*text) == 'p');
	if (g_ascii_isdigit(digits[*digits == '-']))
		entry->priority = g_ascii_strtod(digits, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(PRIORITIES); i++)
		if (field_is(text, PRIORITIES[i].words))
			entry->priority = PRIORITIES[i].rank;
}

static void read_members(const FieldReader *reader, ListEntry *entry, const json_t *object, bool is_step);

/* Each criterion or subtask is a criterion. A subtask that is an object also keeps its own text and state. */
static void read_criteria(const FieldReader *reader, ListEntry *entry, const json_t *value, bool are_steps)
{
	if (!json_is_array(value))
		collect(value, TITLE_KEYS, entry->criteria);
	EACH_JSON (element, value) {
		const json_t *title = field_find(element, TITLE_KEYS, field_has_text);
		if (!title) {
			collect(element, TITLE_KEYS, entry->criteria);
			continue;
		}
		const json_t *about = field_find(element, NAMES("description"), field_has_text);
		g_autofree char *name = field_text(title), *more = about == title ? NULL : field_text(about);
		g_autofree char *criterion = g_strjoin(": ", name, more, NULL);
		if (are_steps) {
			g_autofree char *label = field_find_text(element, ID_KEYS);
			ListEntry *step = entry_add_step(entry, label, name);
			read_members(reader, step, element, true);
			if (step->state == ENTRY_DROPPED)
				continue;
		}
		g_ptr_array_add(entry->criteria, g_steal_pointer(&criterion));
		field_collect_checks(*COMMAND_KEYS, field_find(element, COMMAND_KEYS, field_has_text), entry->checks,
		                     NULL);
	}
}

/* Returns false for a member that says nothing of whether the entry is to be done. */
static bool read_state(const FieldReader *reader, ListEntry *entry, const json_t *object, const char *key)
{
	g_autofree char *word = field_text(json_object_get(object, key));
	if (field_is(key, DONE_KEYS))
		read_done_flag(reader, entry, object, key);
	else if (field_is(key, STATUS_KEYS))
		fields_read_status(reader, entry, object, key);
	else if (field_is(key, NAMES("blocked", "optional", "skip", "skipped")) && field_is(word, TRUE_WORDS))
		entry->is_optional = true;
	else if (field_is(key, DROPPED_WORDS) && field_is(word, TRUE_WORDS))
		add_state(entry, ENTRY_DROPPED);
	else
		return false;
	return true;
}

/* A member of no known meaning may still tell the worker something: notes, files, details. */
static void read_member(const FieldReader *reader, ListEntry *entry, const char *key, const json_t *value)
{
	if (field_is(key, CRITERIA_KEYS) || field_is(key, STEP_KEYS))
		read_criteria(reader, entry, value, field_is(key, STEP_KEYS));
	else if (field_is(key, AFTER_KEYS))
		collect(value, ID_KEYS, entry->after);
	else if (field_is(key, COMMAND_KEYS) || field_is(key, CHECK_KEYS))
		field_collect_checks(key, value, entry->checks, entry->criteria);
	else if (field_is(key, NAMES("priority")))
		read_priority(entry, value);
	else if (field_is(key, NAMES("allowedpaths")))
		read_scope(entry, value);
	else
		field_describe(entry->detail, key, value);
}

/* Of a step, all but its state is text. Its description is in its task's criteria already. */
static void read_members(const FieldReader *reader, ListEntry *entry, const json_t *object, bool is_step)
{
	const json_t *id = field_find(object, ID_KEYS, field_has_text);
	const json_t *title = field_find(object, TITLE_KEYS, field_has_text);
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)object, key, value) {
		if (value == id || value == title || field_is(key, reader->ignored))
			continue;
		if (read_state(reader, entry, object, key))
			continue;
		if (!is_step)
			read_member(reader, entry, key, value);
		else if (!field_is(key, NAMES("description", "priority")))
			field_describe(entry->detail, key, value);
	}
}

ListEntry *fields_read_entry(const FieldReader *reader, const json_t *value, const char *label, GError **error)
{
	TaskList *list = reader->list;
	const MemberPlace *first = document_first_place(reader->document, value);
	g_autofree char *id = field_find_text(value, ID_KEYS);
	g_autofree char *title = json_is_object(value) ? field_find_text(value, TITLE_KEYS) : field_text(value);
	if (id)
		label = id;
	if (!title) {
		g_autofree char *line = first ? g_strdup_printf(":%zu", first->line) : g_strdup("");
		error_set(error, EXIT_USAGE, "bad-list",
		          "%s%s: entry %u%s%s has no text to say what is to be done. Give it a title or a description.",
		          list->name, line, list->entries->len + 1, label ? ", " : "", label ? label : "");
		return NULL;
	}
	if (list->entries->len >= MAX_ENTRIES) {
		error_set(error, EXIT_USAGE, "too-large",
		          "%s has over %d entries, and a goal at most %d tasks. Split it.", list->name, MAX_ENTRIES,
		          CONTRACT_MAX_TASKS);
		return NULL;
	}
	ListEntry *entry = list_add_entry(list, label, title);
	entry->line = first ? first->line : 0;
	read_members(reader, entry, value, false);
	if (first && !entry->has_state)
		add_flag_tick(entry, first);
	return entry;
}
