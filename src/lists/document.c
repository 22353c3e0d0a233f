#include "lists/document.h"

#include "lists/input.h"

/* A walk over valid JSON beside its parsed value, since jansson keeps no positions. */
typedef struct {
	Document *document;
	const char *text, *at;
	size_t line;
} JsonWalk;

Document *document_new(void)
{
	Document *document = g_new0(Document, 1);
	document->places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	document->key_lines = json_object();
	return document;
}

void document_free(Document *document)
{
	if (!document)
		return;
	json_decref(document->root);
	json_decref(document->key_lines);
	g_hash_table_unref(document->places);
	g_free(document);
}

static void *member_address(const json_t *object, const char *key)
{
	return (void *)json_object_iter_key(json_object_iter_at((json_t *)object, key));
}

void document_set_place(Document *document, const json_t *object, const char *key, MemberPlace place)
{
	g_hash_table_insert(document->places, member_address(object, key), g_memdup2(&place, sizeof place));
}

const MemberPlace *document_place(const Document *document, const json_t *object, const char *key)
{
	return document ? g_hash_table_lookup(document->places, member_address(object, key)) : NULL;
}

const MemberPlace *document_first_place(const Document *document, const json_t *object)
{
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)object, key, value) {
		const MemberPlace *place = document_place(document, object, key);
		if (place)
			return place;
	}
	return NULL;
}

/* Moves to the next key or scalar, and past it. Returns the offset of its start. */
static size_t pass_scalar(JsonWalk *walk)
{
	for (; *walk->at && strchr(" \t\r\n,:[]{}", *walk->at); walk->at++)
		walk->line += *walk->at == '\n';
	size_t start = (size_t)(walk->at - walk->text);
	if (*walk->at != '"') {
		walk->at += strcspn(walk->at, " \t\r\n,]}");
		return start;
	}
	for (walk->at++; *walk->at != '"'; walk->at++)
		walk->at += *walk->at == '\\';
	walk->at++;
	return start;
}

static bool is_scalar(const json_t *value)
{
	return !json_is_object(value) && !json_is_array(value);
}

static void walk_value(JsonWalk *walk, const json_t *value)
{
	if (is_scalar(value))
		pass_scalar(walk);
	EACH_JSON (element, value)
		walk_value(walk, element);
	const char *key = NULL;
	json_t *member = NULL;
	json_object_foreach ((json_t *)value, key, member) {
		MemberPlace place = { .key = pass_scalar(walk) };
		place.line = walk->line;
		if (!is_scalar(member)) {
			walk_value(walk, member);
			continue;
		}
		place.start = pass_scalar(walk);
		place.end = (size_t)(walk->at - walk->text);
		place.quote = json_is_string(member) ? '"' : '\0';
		document_set_place(walk->document, value, key, place);
	}
}

static Document *locate(json_t *root, const char *text)
{
	Document *document = document_new();
	document->root = root;
	walk_value(&(JsonWalk){ document, text, text, 1 }, root);
	return document;
}

Document *document_from_json(const char *text, const char *name, GError **error)
{
	json_t *root = input_parse_json(text, name, error);
	return root ? locate(root, text) : NULL;
}

Document *document_from_json_lines(const char *text, const char *name, GError **error)
{
	if (!input_check_parts(json_count_values(text, strlen(text)), "values", name, error))
		return NULL;
	json_auto_t *records = json_array();
	size_t number = 1;
	for (const char *line = text; *line; number++) {
		size_t length = strcspn(line, "\n");
		if (strspn(line, " \t") < length) {
			json_error_t fault;
			json_t *record = json_loadb(line, length, JSON_REJECT_DUPLICATES, &fault);
			if (json_array_append_new(records, record) != 0) {
				error_set(error, EXIT_USAGE, "bad-json",
				          "%s:%zu:%d: %s. Each line must be one JSON object.", name, number,
				          fault.column, fault.text);
				return NULL;
			}
		}
		line += length + (line[length] == '\n');
	}
	return locate(json_incref(records), text);
}
