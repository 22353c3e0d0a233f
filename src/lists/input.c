#include "lists/input.h"

#include "base/file.h"
#include "base/text.h"
#include "contract/contract.h"

const char *input_name(const char *path)
{
	return g_str_equal(path, "-") ? "stdin" : path;
}

/* Windows PowerShell writes UTF-16 unless it is told otherwise. */
static void convert_utf16(GString *bytes)
{
	if (!g_str_has_prefix(bytes->str, "\xff\xfe") && !g_str_has_prefix(bytes->str, "\xfe\xff"))
		return;
	/* Not g_convert(): in a static binary, it needs a module that only the machine which built it has. */
	size_t count = bytes->len / sizeof(gunichar2);
	g_autofree gunichar2 *units = g_memdup2(bytes->str, bytes->len);
	bool swapped = units[0] != 0xfeff;
	for (size_t i = 0; swapped && i < count; i++)
		units[i] = GUINT16_SWAP_LE_BE(units[i]);
	long units_read = 0;
	g_autofree char *text = g_utf16_to_utf8(units, (long)count, &units_read, NULL, NULL);
	if (text && (size_t)units_read * sizeof(gunichar2) == bytes->len)
		g_string_assign(bytes, g_utf8_next_char(text)); /* after the BOM */
}

char *input_read_text(const char *path, GError **error)
{
	g_autoptr(GString) bytes = file_read_input(path, CONTRACT_MAX_BYTES, error);
	if (!bytes)
		return NULL;
	convert_utf16(bytes);
	const char *fault = NULL;
	if (g_utf8_validate_len(bytes->str, bytes->len, &fault))
		return g_strdup(bytes->str);
	size_t line = 1;
	for (const char *at = bytes->str; at < fault; at++)
		line += *at == '\n';
	error_set(error, EXIT_USAGE, "bad-encoding", "%s:%zu: byte 0x%02x is not UTF-8 text. Save the file as UTF-8.",
	          input_name(path), line, (unsigned char)*fault);
	return NULL;
}

bool input_check_parts(size_t count, const char *parts, const char *name, GError **error)
{
	return count <= INPUT_MAX_PARTS ||
	       fail(error, EXIT_USAGE, "too-large", "%s has over %d %s, and a goal at most %d tasks. Split it.", name,
	            INPUT_MAX_PARTS, parts, CONTRACT_MAX_TASKS);
}

json_t *input_parse_json(const char *text, const char *name, GError **error)
{
	size_t count = 0;
	bool in_string = false;
	for (const char *at = text; *at; at++) {
		if (in_string && *at == '\\' && at[1])
			at++;
		else if (*at == '"')
			in_string = !in_string;
		else if (!in_string && (*at == '{' || *at == '['))
			count++;
	}
	return input_check_parts(count, "objects and arrays", name, error) ? json_parse(text, strlen(text), name, error)
	                                                                   : NULL;
}

json_t *input_read_json(const char *path, GError **error)
{
	g_autofree char *text = input_read_text(path, error);
	return text ? input_parse_json(text, input_name(path), error) : NULL;
}

char *input_peek(const char *folder, const char *name)
{
	g_autofree char *path = g_build_filename(folder, name, NULL);
	g_autoptr(GString) bytes =
	        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? file_read_input(path, CONTRACT_MAX_BYTES, NULL) : NULL;
	if (!bytes)
		return NULL;
	convert_utf16(bytes);
	return g_utf8_make_valid(bytes->str, -1);
}

char *input_unify_line_ends(char *text)
{
	if (!text)
		return NULL;
	char *to = text;
	for (const char *from = text; *from; from++)
		if (*from != '\r' || from[1] != '\n')
			*to++ = *from;
	*to = '\0';
	return g_strdelimit(text, "\r", '\n');
}
