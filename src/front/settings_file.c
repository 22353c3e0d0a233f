#include "front/settings_file.h"

#include "base/text.h"
#include "commands/params.h"
#include "front/catalog.h"
#include "front/value.h"
#include "lists/input.h"
#include "lists/yaml_document.h"

/* These discard a goal, publish one, or mean only one goal or one command. A file would do that every time. */
static char *const MUST_BE_TYPED[] = {
	"fresh", "replace", "pr",      "objective", "objective-file", "contract",
	"issue", "goal",    "project", "save",      "no-settings",    "dry-run",
	"json",  "help",    "label",   "new-total", "total-file",     NULL,
};

static char *const TRUE_WORDS[] = { "true", "yes", "on", NULL };
static char *const FALSE_WORDS[] = { "false", "no", "off", NULL };

bool settings_apply_to(const Command *command)
{
	for (size_t i = 0; i < COMMAND_MAX_PARAM_GROUPS; i++)
		if (command->params[i] == REQUEST_PARAMS)
			return true;
	return false;
}

GPtrArray *settings_keys(void)
{
	GPtrArray *keys = g_ptr_array_new();
	g_autoptr(GPtrArray) commands = catalog_commands();
	EACH (const Command, command, commands) {
		if (!settings_apply_to(command))
			continue;
		g_autoptr(GPtrArray) params = catalog_params(command);
		EACH (const Param, param, params) {
			bool typed_only =
			        strings_contain(MUST_BE_TYPED, param->name) || param->flags & PARAM_POSITIONAL;
			if (!typed_only && !params_find(keys, param->name))
				g_ptr_array_add(keys, (void *)param);
		}
	}
	return keys;
}

json_t *settings_schema(void)
{
	json_t *properties = json_object();
	g_autoptr(GPtrArray) keys = settings_keys();
	EACH (const Param, param, keys) {
		json_t *schema = value_schema(param);
		if (value_is_list(param))
			json_object_set_new(schema, "type", json_pack("[ss]", "array", "string"));
		json_object_set_new(properties, param->name, schema);
	}
	return json_pack("{ss ss ss so s{sb} sb}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
	                 "RaphaelLoop settings", "type", "object", "properties", properties, "patternProperties",
	                 "^(\\$schema$|x-)", true, "additionalProperties", false);
}

/* max_cost, Max-Cost and --max-cost all mean max-cost. */
static char *option_name(const char *key)
{
	return g_strdelimit(g_ascii_strdown(key + strspn(key, "-"), -1), "_ ", '-');
}

static bool refuse_key(const GPtrArray *keys, const char *key, const char *place, GError **error)
{
	g_autofree char *name = option_name(key);
	if (strings_contain(MUST_BE_TYPED, name))
		return fail(error, EXIT_USAGE, "bad-settings",
		            "%s: %s cannot be a setting: it must be typed each time it is meant. Remove the line.",
		            place, name);
	g_auto(GStrv) names = NULL;
	EACH (const Param, param, keys)
		strings_add(&names, param->name);
	const char *likely = text_suggest(name, (const char *const *)names);
	g_autofree char *shown = text_preview(key, 60);
	if (likely)
		return fail(error, EXIT_USAGE, "bad-settings", "%s: unknown key \"%s\". Did you mean %s?", place, shown,
		            likely);
	return fail(
	        error, EXIT_USAGE, "bad-settings",
	        "%s: unknown key \"%s\". The keys are the long options of `raphael help run`, without their dashes.",
	        place, shown);
}

static bool add_scalar(json_t *values, const Param *param, const char *label, const json_t *node, GError **error)
{
	if (!json_is_string(node))
		return fail(error, EXIT_USAGE, "bad-settings",
		            "%s takes plain values. Put quotes around one that has a colon or begins with a bracket.",
		            label);
	/* A block scalar ends in a line break. */
	g_autofree char *word = g_strdup(json_string_value(node));
	if (g_str_has_suffix(word, "\n"))
		g_strchomp(word);
	g_autofree char *lower = g_ascii_strdown(word, -1);
	if (param->type == PARAM_FLAG && strings_contain(FALSE_WORDS, lower)) {
		json_object_set_new(values, param->name, json_false());
		return true;
	}
	if (param->choices && g_strv_contains(param->choices, lower))
		text_set(&word, lower);
	bool is_true = param->type == PARAM_FLAG && strings_contain(TRUE_WORDS, lower);
	json_auto_t *value = is_true ? json_true() : value_from_word(param, word);
	return value_add(values, param, label, value, error);
}

/* The entries of a value: those of a sequence, else the value itself. What follows "--" may be one line of words. */
static json_t *entries_of(const Param *param, json_t *node)
{
	if (json_is_array(node))
		return json_incref(node);
	g_auto(GStrv) words = NULL;
	if (param->flags & PARAM_AFTER_DASHES && json_is_string(node) &&
	    g_shell_parse_argv(json_string_value(node), NULL, &words, NULL))
		return json_strings(words);
	return json_pack("[O]", node);
}

static bool add_value(json_t *values, const Param *param, const char *place, json_t *node, GError **error)
{
	g_autofree char *label = g_strdup_printf("%s: %s", place, param->name);
	json_auto_t *entries = entries_of(param, node);
	if (json_array_size(entries) > 1 && !value_is_list(param))
		return fail(error, EXIT_USAGE, "bad-settings",
		            "%s takes one value, not a list. Write it as it would follow --%s.", label, param->name);
	if (json_array_size(entries) == 0)
		json_object_set_new(values, param->name, json_false());
	EACH_JSON (entry, entries)
		if (!add_scalar(values, param, label, entry, error))
			return false;
	return true;
}

static bool read_entry(SettingsFile *file, const GPtrArray *keys, const char *key, json_t *node, int64_t line,
                       GError **error)
{
	g_autofree char *name = option_name(key);
	g_autofree char *place = g_strdup_printf("%s:%" G_GINT64_FORMAT, file->name, line);
	if (json_object_get(file->lines, name))
		return fail(error, EXIT_USAGE, "bad-settings",
		            "%s: %s is on line %" G_GINT64_FORMAT " already. Keep one of them.", place, name,
		            json_get_integer(file->lines, name));
	json_set_integer(file->lines, name, line);
	if (g_str_equal(key, "$schema") || g_str_has_prefix(key, "x-"))
		return true;
	const Param *param = params_find(keys, name);
	if (!param)
		return refuse_key(keys, key, place, error);
	return json_is_null(node) || add_value(file->values, param, place, node, error);
}

/* YAML's own messages do not say what people mostly get wrong. */
static void add_syntax_advice(GError **error)
{
	if (!error)
		return;
	g_autofree char *message =
	        g_strconcat((*error)->message,
	                    "\nEach setting is a line of KEY: VALUE, with a space after the colon and no tabs. Put "
	                    "quotes around a value that holds \": \" or begins with a sign such as * or [.",
	                    NULL);
	text_set(&(*error)->message, message);
}

SettingsFile *settings_file_parse(const char *text, const char *name, Origin origin, GError **error)
{
	g_autoptr(SettingsFile) file = g_new(SettingsFile, 1);
	*file = (SettingsFile){ g_strdup(name), origin, g_strdup(text), json_object(), json_object() };
	g_autoptr(Document) yaml = yaml_document_parse(text, name, error);
	if (!yaml) {
		add_syntax_advice(error);
		return NULL;
	}
	json_t *document = yaml->root;
	const json_t *lines = yaml->key_lines;
	if (!json_is_object(document) && !json_is_null(document)) {
		error_set(error, EXIT_USAGE, "bad-settings",
		          "%s:1: settings are lines of KEY: VALUE, with a space after the colon, such as \"max-cost: "
		          "5\".",
		          name);
		return NULL;
	}
	g_autoptr(GPtrArray) keys = settings_keys();
	const char *key = NULL;
	json_t *node = NULL;
	json_object_foreach (document, key, node) {
		/* A key that was merged in from an anchor has no line of its own. */
		int64_t line = json_get_integer(lines, json_object_get(lines, key) ? key : "<<");
		if (!read_entry(file, keys, key, node, line, error))
			return NULL;
	}
	return g_steal_pointer(&file);
}

SettingsFile *settings_file_read(const char *path, const char *name, Origin origin, GError **error)
{
	if (!g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
		return settings_file_parse("", name, origin, error);
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
		error_set(error, EXIT_USAGE, "bad-settings", "%s is not a file. Move it away, or give --no-settings.",
		          name);
		return NULL;
	}
	g_autofree char *text = input_read_text(path, error);
	return text ? settings_file_parse(text, name, origin, error) : NULL;
}

void settings_file_free(SettingsFile *file)
{
	if (!file)
		return;
	g_free(file->name);
	g_free(file->text);
	json_decref(file->values);
	json_decref(file->lines);
	g_free(file);
}

/* Without quotes where every YAML reader takes it for that text; else as JSON, which is YAML too. */
static void append_scalar(GString *out, const json_t *value)
{
	const char *plain = "^(?!(?i:null|true|false|yes|no|on|off|y|n|\\.inf|\\.nan|\\.\\d.*)\\z)[A-Za-z./][\\w "
	                    "./=@%+,*&|<>-]*(?<! )\\z";
	const char *text = json_string_value(value);
	g_autofree char *quoted = json_format(value, JSON_COMPACT);
	g_string_append(out, text && g_regex_match_simple(plain, text, 0, 0) ? text : quoted);
}

static void append_setting(GString *out, const char *name, const json_t *value, const char *line_end)
{
	g_string_append_printf(out, "%s:", name);
	EACH_JSON (entry, value) {
		g_string_append_printf(out, "%s  - ", line_end);
		append_scalar(out, entry);
	}
	if (!json_is_array(value)) {
		g_string_append_c(out, ' ');
		append_scalar(out, value);
	}
	g_string_append(out, line_end);
}

static const char *key_on_line(const SettingsFile *file, int64_t line)
{
	const char *name = NULL;
	json_t *number = NULL;
	json_object_foreach (file->lines, name, number)
		if (json_integer_value(number) == line)
			return name;
	return NULL;
}

/* The keys of a sequence count in the file's order, so they are all written again at its end. */
static bool is_rewritten_in_place(const SettingsFile *file, const GPtrArray *keys, const char *name)
{
	return json_object_get(file->lines, name) && !params_find(keys, name)->sequence;
}

/* A key's lines reach to the next key. Its new value takes their place, and a new key goes at the end. */
static char *edit_lines(const SettingsFile *file, const GPtrArray *keys, json_t *values, char *const *removed)
{
	const char *line_end = strstr(file->text, "\r\n") ? "\r\n" : "\n";
	g_auto(GStrv) lines = g_strsplit(file->text, line_end, -1);
	GString *out = g_string_new(NULL);
	bool dropping = false;
	for (size_t i = 0; lines[i] && (*lines[i] || lines[i + 1]); i++) {
		const char *name = key_on_line(file, (int64_t)i + 1);
		const json_t *value = name ? json_object_get(values, name) : NULL;
		if (name)
			dropping = value || strings_contain(removed, name);
		if (value && is_rewritten_in_place(file, keys, name))
			append_setting(out, name, value, line_end);
		if (!dropping || *lines[i] == '#' || !*lines[i])
			g_string_append_printf(out, "%s%s", lines[i], line_end);
	}
	const char *name = NULL;
	json_t *value = NULL;
	json_object_foreach (values, name, value)
		if (!is_rewritten_in_place(file, keys, name))
			append_setting(out, name, value, line_end);
	return g_string_free(out, false);
}

char *settings_file_edit(const SettingsFile *file, json_t *values, char *const *removed, GError **error)
{
	json_auto_t *wanted = json_copy(file->values);
	EACH_STRING (name, removed)
		json_object_del(wanted, name);
	json_object_update(wanted, values);

	/* YAML has forms that cannot be edited by lines, such as {a: 1, b: 2}. Reading the result back finds them all.
	 */
	g_autoptr(GPtrArray) keys = settings_keys();
	g_autofree char *text = edit_lines(file, keys, values, removed);
	g_autoptr(SettingsFile) edited = settings_file_parse(text, file->name, file->origin, NULL);
	EACH (const Param, param, keys) {
		if (edited && param->sequence) { /* it only repeats the values of its keys */
			json_object_del(edited->values, param->sequence);
			json_object_del(wanted, param->sequence);
		}
	}
	if (edited && json_equal(edited->values, wanted))
		return g_steal_pointer(&text);
	error_set(
	        error, EXIT_USAGE, "bad-settings",
	        "%s is left as it is, since it would not read back with these options in it. Write each of its keys at "
	        "the start of a line, or add the options with an editor.",
	        file->name);
	return NULL;
}
