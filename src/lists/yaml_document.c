#include "lists/yaml_document.h"

#include "contract/contract.h"
#include "lists/input.h"

#include <yaml.h>

enum {
	MAX_DEPTH = 64,
	MAX_WEIGHT = 2 * CONTRACT_MAX_BYTES,
};

typedef struct {
	yaml_parser_t parser;
	yaml_event_t event; /* the one in hand */
	const char *text;
	const char *name;
	json_t *anchors; /* by name: [value, weight] */
	size_t weight;   /* bytes and nodes so far, with aliases spelled out */
	size_t containers;
	GError **error;
} Reader;

static bool refuse_at(Reader *reader, yaml_mark_t mark, const char *cause)
{
	return fail(reader->error, EXIT_USAGE, "bad-yaml", "%s:%zu:%zu: %s. Correct the YAML at line %zu.",
	            reader->name, mark.line + 1, mark.column + 1, cause, mark.line + 1);
}

static bool refuse(Reader *reader, const char *cause)
{
	return refuse_at(reader, reader->event.start_mark, cause);
}

static bool advance(Reader *reader)
{
	yaml_event_delete(&reader->event);
	if (yaml_parser_parse(&reader->parser, &reader->event))
		return true;
	yaml_mark_t mark = reader->parser.problem_mark;
	for (size_t i = 0; reader->parser.error == YAML_READER_ERROR && i < reader->parser.problem_offset; i++)
		mark.line += reader->text[i] == '\n';
	return refuse_at(reader, mark, reader->parser.problem ? reader->parser.problem : "unreadable");
}

static json_t *read_node(Reader *reader, int depth);

static json_t *read_scalar(Reader *reader)
{
	const char *text = (const char *)reader->event.data.scalar.value;
	reader->weight += reader->event.data.scalar.length;
	bool is_null = !*text || g_str_equal(text, "~") || g_ascii_strcasecmp(text, "null") == 0;
	return is_null && reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? json_null() : json_text(text);
}

/* An anchor is known only once its node has ended, so a cycle is an unknown alias. */
static json_t *read_alias(Reader *reader)
{
	const json_t *anchor = json_object_get(reader->anchors, (const char *)reader->event.data.alias.anchor);
	reader->weight += (size_t)json_integer_value(json_array_get(anchor, 1));
	if (!anchor)
		refuse(reader, "this alias names no anchor that ends before it");
	else if (reader->weight > MAX_WEIGHT)
		refuse(reader, "the aliases make the list too large");
	else
		return json_incref(json_array_get(anchor, 0));
	return NULL;
}

static json_t *read_sequence(Reader *reader, int depth)
{
	json_auto_t *array = json_array();
	while (advance(reader)) {
		if (reader->event.type == YAML_SEQUENCE_END_EVENT)
			return json_incref(array);
		if (json_array_append_new(array, read_node(reader, depth + 1)) != 0)
			break;
	}
	return NULL;
}

static void apply_merge_key(json_t *object)
{
	json_auto_t *merged = json_incref(json_object_get(object, "<<"));
	json_object_del(object, "<<");
	json_object_update_missing(object, merged);
	for (size_t i = 0; i < json_array_size(merged); i++)
		json_object_update_missing(object, json_array_get(merged, i));
}

static bool read_member(Reader *reader, json_t *object, int depth)
{
	if (reader->event.type != YAML_SCALAR_EVENT)
		return refuse(reader, "a key must be plain text");
	g_autofree char *key = g_utf8_make_valid((const char *)reader->event.data.scalar.value, -1);
	reader->weight += strlen(key);
	if (json_object_get(object, key))
		return refuse(reader, "this key is there twice; a \"-\" may be missing before it");
	return advance(reader) && json_object_set_new(object, key, read_node(reader, depth + 1)) == 0;
}

static json_t *read_mapping(Reader *reader, int depth)
{
	json_auto_t *object = json_object();
	while (advance(reader)) {
		if (reader->event.type == YAML_MAPPING_END_EVENT) {
			apply_merge_key(object);
			return json_incref(object);
		}
		if (!read_member(reader, object, depth))
			break;
	}
	return NULL;
}

static json_t *read_node(Reader *reader, int depth)
{
	const yaml_event_t *event = &reader->event;
	if (depth > MAX_DEPTH) {
		refuse(reader, "this is nested too deeply");
		return NULL;
	}
	if (event->type == YAML_ALIAS_EVENT)
		return read_alias(reader);
	bool is_scalar = event->type == YAML_SCALAR_EVENT, is_sequence = event->type == YAML_SEQUENCE_START_EVENT;
	g_autofree char *anchor = g_strdup((const char *)(is_scalar     ? event->data.scalar.anchor
	                                                  : is_sequence ? event->data.sequence_start.anchor
	                                                                : event->data.mapping_start.anchor));
	reader->containers += !is_scalar || anchor;
	if (!input_check_parts(reader->containers, "mappings and sequences", reader->name, reader->error))
		return NULL;
	size_t before = reader->weight++;
	json_t *value = is_scalar     ? read_scalar(reader)
	                : is_sequence ? read_sequence(reader, depth)
	                              : read_mapping(reader, depth);
	if (value && anchor)
		json_object_set_new(reader->anchors, anchor,
		                    json_pack("[OI]", value, (json_int_t)(reader->weight - before)));
	return value;
}

static json_t *read_stream(Reader *reader)
{
	json_auto_t *document = json_null();
	while (advance(reader)) {
		if (reader->event.type == YAML_STREAM_END_EVENT)
			return json_incref(document);
		if (reader->event.type != YAML_DOCUMENT_START_EVENT)
			continue;
		yaml_mark_t start = reader->event.start_mark;
		json_auto_t *next = advance(reader) ? read_node(reader, 0) : NULL;
		if (!next)
			break;
		if (json_is_null(document)) {
			document = json_incref(next);
		} else if (!json_is_null(next)) {
			refuse_at(reader, start, "a second document begins here, and a list must be one");
			break;
		}
	}
	return NULL;
}

json_t *yaml_document_parse(const char *text, const char *name, GError **error)
{
	json_auto_t *anchors = json_object();
	Reader reader = { .text = text, .name = name, .anchors = anchors, .error = error };
	yaml_parser_initialize(&reader.parser);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
	json_t *document = read_stream(&reader);
	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	return document;
}
