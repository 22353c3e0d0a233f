#include "agents/lines.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	LINE_MAX_BYTES = 2 * MIB - 1,
	LINE_KEPT_BYTES = 65536, /* a buffer that grew beyond this is given back */
	EVENT_MAX_VALUES = 20000,
};

void lines_clear(Lines *lines)
{
	if (lines->partial)
		g_string_free(g_steal_pointer(&lines->partial), true);
}

void lines_flush(Lines *lines, LineHandler handle, void *data)
{
	if (!lines->partial || !lines->partial->len)
		return;
	handle(lines->partial->str, lines->partial->len, data);
	if (lines->partial->len > LINE_KEPT_BYTES)
		lines_clear(lines);
	else
		g_string_truncate(lines->partial, 0);
}

void lines_feed(Lines *lines, const char *bytes, size_t size, LineHandler handle, void *data)
{
	for (const char *end = bytes + size; bytes < end;) {
		const char *newline = memchr(bytes, '\n', (size_t)(end - bytes));
		size_t length = (size_t)((newline ? newline : end) - bytes);
		if (!lines->partial)
			lines->partial = g_string_new(NULL);
		g_string_append_len(lines->partial, bytes, (gssize)MIN(length, LINE_MAX_BYTES - lines->partial->len));
		if (!newline)
			return;
		lines_flush(lines, handle, data);
		bytes = newline + 1;
	}
}

bool lines_follow(Lines *lines, const char *path, LineHandler handle, void *data)
{
	g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat file;
	if (fd < 0 || fstat(fd, &file) != 0)
		return false;
	off_t start = lines->file_offset;
	char buffer[32768];
	ssize_t count = 0;
	while (lines->file_offset < file.st_size &&
	       (count = pread(fd, buffer, sizeof buffer, lines->file_offset)) > 0) {
		lines->file_offset += count;
		lines_feed(lines, buffer, (size_t)count, handle, data);
	}
	return lines->file_offset > start;
}

json_t *line_to_event(const char *line, size_t length)
{
	if (line[0] != '{' || length == LINE_MAX_BYTES || json_count_values(line, length) > EVENT_MAX_VALUES)
		return NULL;
	return json_parse_foreign(line, length, JSON_DECODE_INT_AS_REAL, NULL);
}
