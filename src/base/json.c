#include "base/json.h"

#include "base/text.h"

#include <stdlib.h>

enum {
	ESCAPE_LENGTH = sizeof "\\u0000" - 1,
	HIGH_SURROGATES = 0xD800,
	LOW_SURROGATES = 0xDC00,
};

json_t *json_parse(const char *text, size_t length, const char *name, GError **error)
{
	json_error_t fault;
	json_t *value = json_loadb(text, length, JSON_REJECT_DUPLICATES, &fault);
	if (!value)
		error_set(error, EXIT_USAGE, "bad-json", "%s:%d:%d: %s. Correct the JSON at line %d, column %d.", name,
		          fault.line, fault.column, fault.text, fault.line, fault.column);
	return value;
}

/* The code unit of a \u escape at `at`, or -1. */
static long escaped_unit(const char *at)
{
	if (at[0] != '\\' || at[1] != 'u' || strnlen(at, ESCAPE_LENGTH) < ESCAPE_LENGTH)
		return -1;
	char digits[] = { at[2], at[3], at[4], at[5], '\0' }, *end = NULL;
	long unit = strtol(digits, &end, 16);
	return *end ? -1 : unit;
}

static bool is_surrogate(long unit, long first)
{
	return unit >= first && unit < first + 0x400;
}

void json_mend_escapes(char *text)
{
	for (char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2) {
		long unit = escaped_unit(at);
		if (is_surrogate(unit, HIGH_SURROGATES) &&
		    is_surrogate(escaped_unit(at + ESCAPE_LENGTH), LOW_SURROGATES))
			at += ESCAPE_LENGTH;
		else if (unit == 0 || is_surrogate(unit, HIGH_SURROGATES) || is_surrogate(unit, LOW_SURROGATES))
			memcpy(at + 2, (char[]){ 'f', 'f', 'f', 'd' }, 4);
	}
}

json_t *json_parse_foreign(const char *text, size_t length, size_t flags, json_error_t *fault)
{
	const char *start = text_skip_bom(text, length);
	length -= (size_t)(start - text);
	json_t *value = json_loadb(start, length, flags, NULL);
	if (value)
		return value;
	g_autofree char *mended = g_utf8_make_valid(start, (gssize)length);
	json_mend_escapes(mended);
	return json_loads(mended, flags, fault);
}

size_t json_count_values(const char *text, size_t length)
{
	size_t count = 0;
	bool in_string = false;
	for (size_t i = 0; i < length; i++)
		if (in_string && text[i] == '\\')
			i++;
		else if (text[i] == '"')
			in_string = !in_string;
		else if (!in_string)
			count += text[i] == ',' || text[i] == '[' || text[i] == '{';
	return count;
}

static int append_chunk(const char *chunk, size_t size, void *out)
{
	g_string_append_len(out, chunk, (gssize)size);
	return 0;
}

char *json_format(const json_t *value, size_t flags)
{
	GString *out = g_string_sized_new(1024);
	int failed = json_dump_callback(value, append_chunk, out, flags | JSON_REAL_PRECISION(15) | JSON_ENCODE_ANY);
	g_assert(!failed);
	return g_string_free(out, false);
}

char *json_line(const json_t *value)
{
	g_autofree char *json = json_format(value, JSON_COMPACT);
	return g_strconcat(json, "\n", NULL);
}

json_t *json_text(const char *text)
{
	if (!text)
		return json_null();
	g_autofree char *valid = g_utf8_make_valid(text, -1);
	return json_string_nocheck(valid);
}

json_t *json_strings(char *const *strings)
{
	json_t *array = json_array();
	EACH_STRING (text, strings)
		json_array_append_new(array, json_text(text));
	return array;
}

json_t *json_amount(double number)
{
	bool whole = number > -1e15 && number < 1e15 && number == (double)(json_int_t)number;
	return whole ? json_integer((json_int_t)number) : json_real(number);
}

const char *json_get_string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

int64_t json_get_integer(const json_t *object, const char *key)
{
	return json_integer_value(json_object_get(object, key));
}

double json_get_number(const json_t *object, const char *key)
{
	return json_number_value(json_object_get(object, key));
}

bool json_get_bool(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

GStrv json_to_strings(const json_t *array)
{
	GStrv strings = g_new0(char *, json_array_size(array) + 1);
	for (size_t i = 0, count = 0; i < json_array_size(array); i++)
		if (json_is_string(json_array_get(array, i)))
			strings[count++] = g_strdup(json_string_value(json_array_get(array, i)));
	return strings;
}

void json_set_text(json_t *object, const char *key, const char *text)
{
	json_object_set_new(object, key, json_text(text));
}

void json_set_integer(json_t *object, const char *key, int64_t value)
{
	json_object_set_new(object, key, json_integer(value));
}
