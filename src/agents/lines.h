/* Lines out of a stream of any bytes, or out of a file that grows, in bounded memory. */
#pragma once
#include "base/json.h"

#include <sys/types.h>

/* `line` has no newline, and ends in a NUL. */
typedef void (*LineHandler)(const char *line, size_t length, void *data);

/* Starts zeroed. */
typedef struct {
	GString *partial;
	off_t file_offset;
} Lines;

/* A line longer than any event is cut. */
void lines_feed(Lines *lines, const char *bytes, size_t size, LineHandler handle, void *data);

/* Feeds what a regular file has gained since the last time, and tells whether there was anything. */
bool lines_follow(Lines *lines, const char *path, LineHandler handle, void *data);

/* Hands over a last line that has no newline. */
void lines_flush(Lines *lines, LineHandler handle, void *data);

void lines_clear(Lines *lines);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lines, lines_clear)

/* The JSON object on a line, with its numbers as reals. NULL for anything else, and for one too big to hold. */
json_t *line_to_event(const char *line, size_t length);
