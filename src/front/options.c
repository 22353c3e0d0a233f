#include "front/options.h"

#include "base/text.h"
#include "front/catalog.h"
#include "front/value.h"

typedef struct {
	const Command *command;
	const GPtrArray *params;
	char *const *next; /* the words that are still to be read */
	bool after_dashes;
	json_t *args;
} Parser;

/* A sentence that begins with a dash ("- first item", "--force is ignored") is text, and so is "-" alone. */
static bool looks_like_option(const char *word)
{
	return word[0] == '-' && word[1] && !g_ascii_isspace(word[strcspn(word, "= \t\n")]);
}

/* The option that a word names, with or without "=value". */
static const Param *find_option(const Parser *parser, const char *word)
{
	g_autofree char *spelling = g_strndup(word, strcspn(word, "="));
	if (spelling[0] != '-' || !spelling[1])
		return NULL;
	EACH (const Param, param, parser->params) {
		bool matches = spelling[1] == '-' ? text_equal(spelling + 2, param->name)
		                                  : spelling[1] == param->letter && !spelling[2];
		if (matches && param_is_named(param))
			return param;
	}
	return NULL;
}

static bool refuse_option(const Parser *parser, const char *spelling, GError **error)
{
	g_auto(GStrv) names = NULL;
	EACH (const Param, param, parser->params)
		if (param_is_named(param))
			strings_add(&names, param->name);
	const char *likely = text_suggest(spelling + strspn(spelling, "-"), (const char *const *)names);
	g_autofree char *hint = likely ? g_strdup_printf(" Did you mean --%s?", likely) : g_strdup("");
	g_autofree char *shown = text_preview(spelling, 60);
	return fail(error, EXIT_USAGE, "unknown-option", "%s has no option %s.%s See `raphael help %s`.",
	            parser->command->name, shown, hint, parser->command->name);
}

static bool add_word(const Parser *parser, const Param *param, const char *word, GError **error)
{
	g_autofree char *label = param_label(param);
	json_auto_t *value = word ? value_from_word(param, word) : json_true();
	return value_add(parser->args, param, label, value, error);
}

static bool read_option(Parser *parser, const char *word, GError **error)
{
	const char *equals = strchr(word, '=');
	g_autofree char *spelling = g_strndup(word, strcspn(word, "="));
	const Param *param = find_option(parser, spelling);
	if (!param)
		return refuse_option(parser, spelling, error);
	if (param->type == PARAM_FLAG && equals)
		return fail(error, EXIT_USAGE, "bad-value", "%s takes no value. Give it alone, or leave it out.",
		            spelling);
	if (param->type == PARAM_FLAG || equals)
		return add_word(parser, param, equals ? equals + 1 : NULL, error);
	/* An empty shell variable must not make an option swallow the next one. */
	if (!*parser->next || find_option(parser, *parser->next))
		return fail(error, EXIT_USAGE, "missing-value", "%s needs a value. Write %s %s, or %s=%s.", spelling,
		            spelling, param->placeholder, spelling, param->placeholder);
	return add_word(parser, param, *parser->next++, error);
}

static const Param *find_open(const Parser *parser, ParamFlags kind)
{
	EACH (const Param, param, parser->params)
		if ((param->flags & kind) && (value_is_list(param) || !json_object_get(parser->args, param->name)))
			return param;
	return NULL;
}

static bool read_word(Parser *parser, GError **error)
{
	const char *word = *parser->next++;
	if (!parser->after_dashes && text_equal(word, "--")) {
		parser->after_dashes = true;
		return true;
	}
	if (!parser->after_dashes && looks_like_option(word))
		return read_option(parser, word, error);
	const Param *param = parser->after_dashes ? find_open(parser, PARAM_AFTER_DASHES) : NULL;
	if (!param)
		param = find_open(parser, PARAM_POSITIONAL);
	if (param)
		return add_word(parser, param, word, error);
	g_autofree char *shown = text_preview(word, 60);
	return fail(error, EXIT_USAGE, "unexpected-argument",
	            "%s has no place for \"%s\". Put quotes around a value that has spaces, or see `raphael help %s`.",
	            parser->command->name, shown, parser->command->name);
}

bool options_parse(const Command *command, char *const *words, json_t *args, GError **error)
{
	g_autoptr(GPtrArray) params = catalog_options(command);
	Parser parser = { .command = command, .params = params, .next = words, .args = args };
	bool sound = true;
	while (*parser.next)
		if (!read_word(&parser, sound ? error : NULL))
			sound = false;
	g_autofree char *missing = values_missing(args, params, param_label);
	if (sound && missing)
		return fail(error, EXIT_USAGE, "missing-option", "%s needs %s. See `raphael help %s`.", command->name,
		            missing, command->name);
	return sound;
}
