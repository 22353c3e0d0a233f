#include "forge/api_reply.h"

#include "base/clock.h"
#include "base/text.h"

enum {
	HTTP_FORBIDDEN = 403,
	HTTP_TOO_MANY_REQUESTS = 429,
	COMPLAINT_MAX_BYTES = 400,
};

/* Borrowed from `lines`; NULL if there is no such header. */
static const char *header(char *const *lines, const char *name)
{
	size_t length = strlen(name);
	EACH_STRING (line, lines)
		if (g_ascii_strncasecmp(line, name, length) == 0 && line[length] == ':')
			return line + length + 1 + strspn(line + length + 1, " ");
	return NULL;
}

static int64_t seconds_as_ms(const char *text)
{
	int64_t seconds = g_ascii_strtoll(text, NULL, 10);
	return CLAMP(seconds, 0, INT64_C(1) << 40) * SECOND_MS;
}

/* GitHub's rules: Retry-After if it is there; else the reset time once none remain; else a minute. */
static int64_t rate_limit_wait_ms(const ApiReply *reply, char *const *headers, int64_t now_ms)
{
	if (reply->status != HTTP_FORBIDDEN && reply->status != HTTP_TOO_MANY_REQUESTS)
		return 0;
	const char *retry_after = header(headers, "retry-after"), *reset = header(headers, "x-ratelimit-reset");
	if (retry_after)
		return MAX(seconds_as_ms(retry_after), SECOND_MS);
	if (reset && text_equal(header(headers, "x-ratelimit-remaining"), "0"))
		return MAX(seconds_as_ms(reset) - now_ms, 0) + SECOND_MS;
	const char *message = json_get_string(reply->body, "message");
	bool names_limit = message && strstr(message, "rate limit");
	return reply->status == HTTP_TOO_MANY_REQUESTS || names_limit ? MINUTE_MS : 0;
}

ApiReply api_reply_read(const char *output, int64_t now_ms)
{
	ApiReply reply = { 0 };
	const char *space = strchr(output, ' ');
	if (!g_str_has_prefix(output, "HTTP/") || !space)
		return reply;
	reply.status = (int)g_ascii_strtoll(space, NULL, 10);
	g_auto(GStrv) headers = NULL;
	const char *rest = output;
	while (*rest) {
		size_t length = strcspn(rest, "\n");
		g_autofree char *line = g_strchomp(g_strndup(rest, length));
		rest += length + (rest[length] == '\n');
		if (!*line)
			break;
		strings_add(&headers, line);
	}
	reply.body = json_parse_foreign(rest, strlen(rest), JSON_DECODE_ANY, NULL);
	const char *links = header(headers, "link");
	reply.has_next_page = links && strstr(links, "rel=\"next\"");
	reply.retry_after_ms = rate_limit_wait_ms(&reply, headers, now_ms);
	return reply;
}

void api_reply_clear(ApiReply *reply)
{
	json_decref(g_steal_pointer(&reply->body));
}

char *api_reply_complaint(const ApiReply *reply)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "HTTP %d", reply->status);
	if (json_get_string(reply->body, "message"))
		g_string_append_printf(text, ": %s", json_get_string(reply->body, "message"));
	EACH_JSON (detail, json_object_get(reply->body, "errors"))
		if (json_get_string(detail, "message"))
			g_string_append_printf(text, "; %s", json_get_string(detail, "message"));
	return text_preview(text->str, COMPLAINT_MAX_BYTES);
}
