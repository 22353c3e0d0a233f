#include "install/toml.h"

#include "base/text.h"

#define BARE_KEY_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"
#define TIME "\\d\\d:\\d\\d(:\\d\\d(\\.\\d+)?)?"
#define DIGITS "\\d(_?\\d)*"
#define NUMBER_OR_DATE                                                                                                 \
	"\\d{4}-\\d\\d-\\d\\d([Tt ]" TIME "([Zz]|[+-]\\d\\d:\\d\\d)?)?|" TIME "|0[xob][[:xdigit:]](_?[[:xdigit:]])*"   \
	"|[+-]?(inf|nan|(0|[1-9](_?\\d)*)(\\." DIGITS ")?([eE][+-]?" DIGITS ")?)"

enum {
	MAX_DEPTH = 100,
};

typedef struct {
	const char *text;
	const char *at;
	const char *fault;
	int depth;
	GRegex *number_or_date;
	GHashTable *defined; /* tables that a header or a dotted key made: no header may name them again */
	GHashTable *sealed;  /* values written in one piece: nothing may be added to them */
	Toml *toml;
} TomlParser;

/* The table that keys go into. Inside an array value it has no path. */
typedef struct {
	json_t *table;
	char *const *path;
} Place;

static json_t *parse_value(TomlParser *parser, char *const *path);

static bool reject(TomlParser *parser, const char *fault)
{
	if (!parser->fault)
		parser->fault = fault;
	return false;
}

static size_t offset(const TomlParser *parser)
{
	return (size_t)(parser->at - parser->text);
}

static bool take(TomlParser *parser, const char *token)
{
	bool found = strncmp(parser->at, token, strlen(token)) == 0;
	parser->at += found ? strlen(token) : 0;
	return found;
}

static bool take_newline(TomlParser *parser)
{
	return take(parser, "\n") || take(parser, "\r\n");
}

static void skip_spaces(TomlParser *parser)
{
	parser->at += strspn(parser->at, " \t");
}

static void skip_comment(TomlParser *parser)
{
	skip_spaces(parser);
	if (*parser->at == '#')
		parser->at += strcspn(parser->at, "\r\n");
}

static void skip_blank_lines(TomlParser *parser)
{
	do
		skip_comment(parser);
	while (take_newline(parser));
}

/* After the backslash. */
static bool parse_escape(TomlParser *parser, GString *out)
{
	static const char letters[] = "btnfre\"\\";
	char letter = *parser->at;
	const char *simple = letter ? strchr(letters, letter) : NULL;
	size_t digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
	gunichar character = simple ? (gunichar) "\b\t\n\f\r\033\"\\"[simple - letters] : 0;
	for (size_t i = 1; i <= digits; i++) {
		if (!g_ascii_isxdigit(parser->at[i]))
			return reject(parser, "invalid escape in a string");
		character = character << 4 | (gunichar)g_ascii_xdigit_value(parser->at[i]);
	}
	if ((!simple && !digits) || !g_unichar_validate(character))
		return reject(parser, "invalid escape in a string");
	g_string_append_unichar(out, character);
	parser->at += digits + 1;
	return true;
}

/* At the opening quote, of any of the four kinds of string. */
static char *parse_string(TomlParser *parser)
{
	const char quote[] = { *parser->at, 0 };
	bool multiline = strspn(parser->at, quote) >= 3;
	size_t fence = multiline ? 3 : 1;
	g_autoptr(GString) out = g_string_new(NULL);
	parser->at += fence;
	if (multiline)
		take_newline(parser);
	while (!parser->fault) {
		size_t quotes = strspn(parser->at, quote);
		if (quotes >= fence) {
			size_t inner = multiline ? MIN(quotes - fence, 2) : 0;
			g_string_append_len(out, parser->at, (gssize)inner);
			parser->at += inner + fence;
			return g_string_free(g_steal_pointer(&out), false);
		}
		if (!*parser->at || (!multiline && *parser->at == '\n'))
			reject(parser, "a string is not closed");
		else if (*quote == '\'' || !take(parser, "\\"))
			g_string_append_c(out, *parser->at++);
		else if (multiline && strchr("\r\n", parser->at[strspn(parser->at, " \t")]))
			parser->at += strspn(parser->at, " \t\r\n");
		else
			parse_escape(parser, out);
	}
	return NULL;
}

bool toml_key_is_bare(const char *key)
{
	return *key && !key[strspn(key, BARE_KEY_LETTERS)];
}

/* Appends the parts of a dotted key to `path`. */
static bool parse_key(TomlParser *parser, GStrv *path)
{
	do {
		skip_spaces(parser);
		size_t length = strspn(parser->at, BARE_KEY_LETTERS);
		bool quoted = *parser->at == '"' || *parser->at == '\'';
		g_autofree char *part = quoted ? parse_string(parser) : g_strndup(parser->at, length);
		if (!part || (!quoted && !length))
			return reject(parser, "a key is expected");
		if (strings_count(*path) >= MAX_DEPTH)
			return reject(parser, "tables are nested too deeply");
		strings_add(path, part);
		parser->at += length;
		skip_spaces(parser);
	} while (take(parser, "."));
	return true;
}

/* The table that `key` names in `table`, made if need be; of an array of tables, the last. */
static json_t *enter(TomlParser *parser, json_t *table, const char *key)
{
	if (!json_object_get(table, key))
		json_object_set_new(table, key, json_object());
	json_t *inner = json_object_get(table, key);
	if (g_hash_table_contains(parser->sealed, inner)) {
		reject(parser, "a key is defined twice");
		return NULL;
	}
	return json_is_array(inner) ? json_array_get(inner, json_array_size(inner) - 1) : inner;
}

static TomlEntry *add_entry(TomlParser *parser, const TomlEntry *entry)
{
	TomlEntry *copy = g_memdup2(entry, sizeof *entry);
	copy->path = g_strdupv(entry->path);
	g_ptr_array_add(parser->toml->entries, copy);
	return copy;
}

/* Parses "key = value". Where the place has a path, the pair's entry is the last one afterwards. */
static bool parse_pair(TomlParser *parser, Place place)
{
	g_auto(GStrv) path = g_strdupv((char **)place.path);
	TomlEntry entry = { .base = strings_count(path), .start = offset(parser) };
	if (!parse_key(parser, &path) || !take(parser, "="))
		return reject(parser, "\"=\" is expected after a key");
	json_t *table = place.table;
	char **key = path + entry.base;
	for (; table && key[1]; key++)
		g_hash_table_add(parser->defined, table = enter(parser, table, *key));
	if (!table || json_object_get(table, *key))
		return reject(parser, "a key is defined twice");
	skip_spaces(parser);
	entry.path = path;
	entry.value_start = offset(parser);
	entry.value = parse_value(parser, place.path ? path : NULL);
	entry.value_end = entry.end = offset(parser);
	if (!entry.value)
		return false;
	json_object_set_new(table, *key, entry.value);
	g_hash_table_add(parser->sealed, entry.value);
	if (place.path)
		add_entry(parser, &entry);
	return true;
}

static TomlEntry *last_entry(const TomlParser *parser)
{
	return g_ptr_array_index(parser->toml->entries, parser->toml->entries->len - 1);
}

static bool parse_inline_table(TomlParser *parser, Place place)
{
	size_t previous_end = 0;
	for (skip_blank_lines(parser); !take(parser, "}");) {
		if (!parse_pair(parser, place))
			return false;
		skip_blank_lines(parser);
		bool comma = take(parser, ",");
		skip_blank_lines(parser);
		if (!comma && *parser->at != '}')
			return reject(parser, "\",\" or \"}\" is expected");
		if (!place.path)
			continue;
		TomlEntry *entry = last_entry(parser);
		entry->in_inline_table = true;
		if (comma)
			entry->end = offset(parser);
		else if (previous_end)
			entry->start = previous_end;
		previous_end = entry->value_end;
	}
	return true;
}

static bool parse_array(TomlParser *parser, json_t *array)
{
	for (skip_blank_lines(parser); !take(parser, "]"); skip_blank_lines(parser)) {
		if (json_array_append_new(array, parse_value(parser, NULL)) != 0)
			return false;
		skip_blank_lines(parser);
		if (!take(parser, ",") && *parser->at != ']')
			return reject(parser, "\",\" or \"]\" is expected");
	}
	return true;
}

static json_t *parse_scalar(TomlParser *parser)
{
	if (*parser->at == '"' || *parser->at == '\'') {
		g_autofree char *string = parse_string(parser);
		return string ? json_string(string) : NULL;
	}
	if (take(parser, "true"))
		return json_true();
	if (take(parser, "false"))
		return json_false();
	g_autoptr(GMatchInfo) match = NULL;
	int length = 0;
	if (!g_regex_match(parser->number_or_date, parser->at, 0, &match)) {
		reject(parser, "a value is expected");
		return NULL;
	}
	g_match_info_fetch_pos(match, 0, NULL, &length);
	parser->at += length;
	return json_null();
}

static json_t *parse_value(TomlParser *parser, char *const *path)
{
	bool is_array = take(parser, "[");
	if (!is_array && !take(parser, "{"))
		return parse_scalar(parser);
	json_auto_t *value = is_array ? json_array() : json_object();
	if (++parser->depth > MAX_DEPTH)
		reject(parser, "values are nested too deeply");
	else if (is_array)
		parse_array(parser, value);
	else
		parse_inline_table(parser, (Place){ value, path });
	parser->depth--;
	return parser->fault ? NULL : json_incref(value);
}

/* After the first "[". The header's table becomes the place. */
static bool parse_header(TomlParser *parser, Place *place)
{
	bool is_array = take(parser, "[");
	g_auto(GStrv) path = NULL;
	if (!parse_key(parser, &path) || !take(parser, is_array ? "]]" : "]"))
		return reject(parser, "a table header is not closed");
	json_t *table = parser->toml->root;
	for (char **key = path; table && *key; key++) {
		if (!key[1] && is_array && !json_object_get(table, *key))
			json_object_set_new(table, *key, json_array());
		if (!key[1] && is_array && json_array_append_new(json_object_get(table, *key), json_object()) != 0)
			return reject(parser, "a key is defined twice");
		table = enter(parser, table, *key);
	}
	if (!table || !g_hash_table_add(parser->defined, table))
		return reject(parser, "a table is defined twice");
	*place = (Place){ table, add_entry(parser, &(TomlEntry){ .path = path, .base = strings_count(path) })->path };
	return true;
}

static void parse_lines(TomlParser *parser)
{
	Place place = { parser->toml->root, (char *const[]){ NULL } };
	while (*parser->at && !parser->fault) {
		size_t start = offset(parser);
		skip_comment(parser);
		if (!*parser->at || take_newline(parser))
			continue;
		if (!(take(parser, "[") ? parse_header(parser, &place) : parse_pair(parser, place)))
			return;
		skip_comment(parser);
		if (*parser->at && !take_newline(parser))
			reject(parser, "the end of the line is expected");
		last_entry(parser)->start = start;
		last_entry(parser)->end = offset(parser);
	}
}

static void free_entry(void *entry)
{
	g_strfreev(((TomlEntry *)entry)->path);
	g_free(entry);
}

Toml *toml_parse(const GString *text, const char *name, GError **error)
{
	g_autoptr(GRegex) number_or_date = g_regex_new(NUMBER_OR_DATE, G_REGEX_ANCHORED | G_REGEX_RAW, 0, NULL);
	g_autoptr(GHashTable) defined = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) sealed = g_hash_table_new(NULL, NULL);
	g_autoptr(Toml) toml = g_new(Toml, 1);
	*toml = (Toml){ json_object(), g_ptr_array_new_with_free_func(free_entry) };
	TomlParser parser = { text->str, .number_or_date = number_or_date, defined, sealed, toml };
	if (g_utf8_validate_len(text->str, text->len, &parser.at)) {
		parser.at = text->str;
		parse_lines(&parser);
	} else {
		reject(&parser, "the text is not UTF-8");
	}
	if (!parser.fault)
		return g_steal_pointer(&toml);
	size_t line = 1;
	for (const char *letter = text->str; letter < parser.at; letter++)
		line += *letter == '\n';
	error_set(error, EXIT_USAGE, "bad-toml", "%s:%zu: %s. Correct the TOML at line %zu.", name, line, parser.fault,
	          line);
	return NULL;
}

void toml_free(Toml *toml)
{
	json_decref(toml->root);
	g_ptr_array_unref(toml->entries);
	g_free(toml);
}
