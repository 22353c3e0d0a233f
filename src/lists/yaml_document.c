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
	json_t *merged; /* kept to the end, so that no other key gets the address of one that has a place */
	Document *document;
	const char *counted; /* libyaml counts characters; this is the text after `counted_characters` of them */
	size_t counted_characters;
	GError **error;
} YamlReader;

static bool refuse_at(YamlReader *reader, yaml_mark_t mark, const char *cause)
{
	return fail(reader->error, EXIT_USAGE, "bad-yaml", "%s:%zu:%zu: %s. Correct the YAML at line %zu.",
	            reader->name, mark.line + 1, mark.column + 1, cause, mark.line + 1);
}

static bool refuse(YamlReader *reader, const char *cause)
{
	return refuse_at(reader, reader->event.start_mark, cause);
}

static bool advance(YamlReader *reader)
{
	yaml_event_delete(&reader->event);
	if (yaml_parser_parse(&reader->parser, &reader->event))
		return true;
	yaml_mark_t mark = reader->parser.problem_mark;
	for (size_t i = 0; reader->parser.error == YAML_READER_ERROR && i < reader->parser.problem_offset; i++)
		mark.line += reader->text[i] == '\n';
	return refuse_at(reader, mark, reader->parser.problem ? reader->parser.problem : "unreadable");
}

static json_t *read_node(YamlReader *reader, int depth);

static json_t *read_scalar(YamlReader *reader)
{
	const char *text = (const char *)reader->event.data.scalar.value;
	reader->weight += reader->event.data.scalar.length;
	bool is_null = !*text || g_str_equal(text, "~") || g_ascii_strcasecmp(text, "null") == 0;
	return is_null && reader->event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE ? json_null() : json_text(text);
}

/* An anchor is known only once its node has ended, so a cycle is an unknown alias. */
static json_t *read_alias(YamlReader *reader)
{
	const json_t *anchor = json_object_get(reader->anchors, (const char *)reader->event.data.alias.anchor);
	reader->weight += (size_t)json_integer_value(json_array_get(anchor, 1));
	if (!anchor)
		refuse(reader, "this alias names no anchor that ends before it");
	else if (reader->weight > MAX_WEIGHT)
		refuse(reader, "the aliases make the file too large");
	else
		return json_incref(json_array_get(anchor, 0));
	return NULL;
}

static json_t *read_sequence(YamlReader *reader, int depth)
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

static void apply_merge_key(YamlReader *reader, json_t *object)
{
	json_auto_t *merged = json_incref(json_object_get(object, "<<"));
	json_object_del(object, "<<");
	json_array_append(reader->merged, merged);
	json_object_update_missing(object, merged);
	for (size_t i = 0; i < json_array_size(merged); i++)
		json_object_update_missing(object, json_array_get(merged, i));
}

static size_t byte_offset(YamlReader *reader, yaml_mark_t mark)
{
	for (; reader->counted_characters < mark.index && *reader->counted; reader->counted_characters++)
		reader->counted = g_utf8_next_char(reader->counted);
	return (size_t)(reader->counted - reader->text);
}

static bool read_member(YamlReader *reader, json_t *object, Notation notation, int depth)
{
	if (reader->event.type != YAML_SCALAR_EVENT)
		return refuse(reader, "a key must be plain text");
	g_autofree char *key = g_utf8_make_valid((const char *)reader->event.data.scalar.value, -1);
	reader->weight += strlen(key);
	if (json_object_get(object, key))
		return refuse(reader, "this key is there twice; a \"-\" may be missing before it");
	yaml_mark_t mark = reader->event.start_mark;
	MemberPlace place = { byte_offset(reader, mark), .line = mark.line + 1, .column = mark.column, notation };
	if (depth == 0)
		json_set_integer(reader->document->key_lines, key, (int64_t)place.line);
	if (!advance(reader))
		return false;
	/* A value with an anchor is shared, so it is not this member's to change. */
	bool has_place =
	        reader->event.type == YAML_SCALAR_EVENT && !reader->event.data.scalar.anchor && !g_str_equal(key, "<<");
	if (json_object_set_new(object, key, read_node(reader, depth + 1)) != 0)
		return false;
	if (has_place) {
		place.start = byte_offset(reader, reader->event.start_mark);
		place.end = byte_offset(reader, reader->event.end_mark);
		char first = reader->text[place.start];
		if (place.end > place.start && (first == '"' || first == '\''))
			place.quote = first;
		document_set_place(reader->document, object, key, place);
	}
	return true;
}

static json_t *read_mapping(YamlReader *reader, int depth)
{
	json_auto_t *object = json_object();
	bool is_flow = reader->event.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
	while (advance(reader)) {
		if (reader->event.type == YAML_MAPPING_END_EVENT) {
			apply_merge_key(reader, object);
			return json_incref(object);
		}
		if (!read_member(reader, object, is_flow ? NOTATION_YAML_FLOW : NOTATION_YAML_BLOCK, depth))
			break;
	}
	return NULL;
}

static json_t *read_node(YamlReader *reader, int depth)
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

static json_t *read_stream(YamlReader *reader)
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
			refuse_at(reader, start, "a second document begins here, and the file must be one");
			break;
		}
	}
	return NULL;
}

Document *yaml_document_parse(const char *text, const char *name, GError **error)
{
	json_auto_t *anchors = json_object(), *merged = json_array();
	g_autoptr(Document) document = document_new();
	YamlReader reader = { .text = text,
		              .name = name,
		              .anchors = anchors,
		              .merged = merged,
		              .document = document,
		              .counted = text,
		              .error = error };
	yaml_parser_initialize(&reader.parser);
	yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, strlen(text));
	document->root = read_stream(&reader);
	yaml_event_delete(&reader.event);
	yaml_parser_delete(&reader.parser);
	return document->root ? g_steal_pointer(&document) : NULL;
}
