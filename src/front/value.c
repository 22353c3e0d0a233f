#include "front/value.h"

#include "base/text.h"
#include "front/catalog.h"

#define COUNT_LIMIT 1e15
#define AMOUNT_LIMIT 1e12

static bool is_numeric(const Param *param)
{
	return param->type == PARAM_COUNT || param->type == PARAM_AMOUNT || param->type == PARAM_NUMBER;
}

bool value_is_list(const Param *param)
{
	return param->flags & (PARAM_REPEATED | PARAM_AFTER_DASHES);
}

static bool in_range(const Param *param, double number)
{
	if (param->type == PARAM_NUMBER)
		return ABS(number) <= AMOUNT_LIMIT;
	if (number < 0 || (number == 0 && !(param->flags & PARAM_MAY_BE_ZERO)))
		return false;
	if (param->type == PARAM_AMOUNT)
		return number <= AMOUNT_LIMIT;
	return number <= COUNT_LIMIT && number == (double)(int64_t)number;
}

json_t *value_from_word(const Param *param, const char *word)
{
	/* strtod() alone would also take "nan", "inf", hexadecimal and leading blanks. */
	if (is_numeric(param) && *word && !word[strspn(word, G_CSET_DIGITS "+-.eE")]) {
		char *end = NULL;
		double number = g_ascii_strtod(word, &end);
		if (!*end && in_range(param, number))
			return json_real(number);
	}
	return json_string_nocheck(word);
}

static bool is_acceptable(const Param *param, const json_t *value)
{
	if (param->type == PARAM_FLAG)
		return json_is_true(value);
	if (is_numeric(param))
		return json_is_number(value) && in_range(param, json_number_value(value));
	const char *text = json_string_value(value);
	if (!text || strlen(text) != json_string_length(value))
		return false;
	if (param->flags & PARAM_AFTER_DASHES)
		return true;
	if (param->choices)
		return g_strv_contains(param->choices, text);
	return *text && (param->type == PARAM_PATH || g_utf8_validate(text, -1, NULL));
}

static const char *expectation(const Param *param)
{
	bool zero = param->flags & PARAM_MAY_BE_ZERO;
	switch (param->type) {
	case PARAM_FLAG:
		return "true or false";
	case PARAM_TEXT:
		return "UTF-8 text, not empty and with no NUL";
	case PARAM_PATH:
		return "a path";
	case PARAM_COUNT:
		return zero ? "a whole number from 0 to 10^15" : "a whole number from 1 to 10^15";
	case PARAM_AMOUNT:
		return zero ? "a number from 0 to 10^12" : "a number above 0, up to 10^12";
	case PARAM_NUMBER:
		return "a number from -10^12 to 10^12";
	}
	g_assert_not_reached();
}

static bool refuse(const Param *param, const char *label, const json_t *value, GError **error)
{
	bool is_text = json_is_string(value);
	g_autofree char *given = is_text ? g_strdup(json_string_value(value)) : json_format(value, JSON_COMPACT);
	g_autofree char *shown = text_preview(given, 60);
	g_autofree char *choices = param_choices(param);
	const char *quote = is_text ? "\"" : "";
	return fail(error, EXIT_USAGE, "bad-value", "%s cannot be %s%s%s. Give it %s.", label, quote, shown, quote,
	            choices ? choices : expectation(param));
}

static json_t *normal_form(const Param *param, json_t *value)
{
	if (param->type == PARAM_COUNT)
		return json_integer((json_int_t)json_number_value(value));
	return is_numeric(param) ? json_amount(json_number_value(value)) : json_incref(value);
}

static void add_to_sequence(json_t *args, const Param *param, const char *text)
{
	if (!json_object_get(args, param->sequence))
		json_object_set_new(args, param->sequence, json_array());
	g_autofree char *entry = g_strconcat(param->name, "=", text, NULL);
	json_array_append_new(json_object_get(args, param->sequence), json_text(entry));
}

bool value_add(json_t *args, const Param *param, const char *label, json_t *value, GError **error)
{
	if (!is_acceptable(param, value))
		return refuse(param, label, value, error);
	json_t *earlier = json_object_get(args, param->name);
	if (earlier && !value_is_list(param))
		return fail(error, EXIT_USAGE, "repeated-option", "%s was given twice. Give it once.", label);
	if (param->sequence)
		add_to_sequence(args, param, json_string_value(value));
	json_t *normal = normal_form(param, value);
	if (earlier)
		json_array_append_new(earlier, normal);
	else
		json_object_set_new(args, param->name, value_is_list(param) ? json_pack("[o]", normal) : normal);
	return true;
}

char *values_missing(const json_t *args, const GPtrArray *params, char *(*label)(const Param *param))
{
	g_auto(GStrv) missing = NULL;
	EACH (const Param, param, params) {
		if (!(param->flags & PARAM_REQUIRED) || json_object_get(args, param->name))
			continue;
		g_autofree char *name = label(param);
		strings_add(&missing, name);
	}
	return missing ? strings_summary(missing, SIZE_MAX) : NULL;
}

json_t *value_schema(const Param *param)
{
	static const char *const types[] = {
		[PARAM_FLAG] = "boolean",  [PARAM_TEXT] = "string",   [PARAM_PATH] = "string",
		[PARAM_COUNT] = "integer", [PARAM_AMOUNT] = "number", [PARAM_NUMBER] = "number",
	};
	json_t *schema = json_pack("{ss}", "type", types[param->type]);
	if (param->choices)
		json_object_set_new(schema, "enum", json_strings((char *const *)param->choices));
	if (param->type == PARAM_COUNT || param->type == PARAM_AMOUNT)
		json_set_integer(schema, param->flags & PARAM_MAY_BE_ZERO ? "minimum" : "exclusiveMinimum", 0);
	if (value_is_list(param))
		schema = json_pack("{ss so}", "type", "array", "items", schema);
	json_set_text(schema, "description", param->help);
	return schema;
}
