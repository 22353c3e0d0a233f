#include "batch/pod_log.h"

#include <stdlib.h>

#define EXIT_LINE "\nraphael-exit "

static GByteArray *decode_lines(char *const *lines, const char *prefix)
{
	GByteArray *bytes = g_byte_array_new();
	g_autoptr(GString) encoded = g_string_new(NULL);
	EACH_STRING (line, lines)
		if (g_str_has_prefix(line, prefix))
			g_string_append(encoded, line + strlen(prefix));
	gsize size = 0;
	g_autofree guchar *decoded = g_base64_decode(encoded->str, &size);
	return g_byte_array_append(bytes, decoded, (guint)size);
}

bool pod_log_read(const char *log, PodResult *result)
{
	/* The last one counts: an agent's words may look the same, but they come before it. */
	const char *start = g_strrstr(log, EXIT_LINE);
	*result = (PodResult){ .said_bytes = start ? (size_t)(start - log) : strlen(log) };
	if (!start || !strstr(start, "\nraphael-end\n"))
		return false;
	result->exit_code = (int)strtol(start + strlen(EXIT_LINE), NULL, 10);
	g_auto(GStrv) lines = g_strsplit(start, "\n", -1);
	g_autoptr(GByteArray) answer = decode_lines(lines, "raphael-answer ");
	if (answer->len)
		result->answer = json_loadb((const char *)answer->data, answer->len, 0, NULL);
	result->bundle = decode_lines(lines, "raphael-bundle ");
	return true;
}

void pod_result_clear(PodResult *result)
{
	json_decref(g_steal_pointer(&result->answer));
	g_clear_pointer(&result->bundle, g_byte_array_unref);
}
