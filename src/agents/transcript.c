#include "agents/transcript.h"

#include "agents/adapter.h"
#include "base/file.h"
#include "base/hash.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define BOOKMARK_MAX_BYTES MIB

enum {
	BOOKMARKED_BYTES = 64 * 1024, /* a shorter transcript is read as quickly as a bookmark */
	SAMPLE_BYTES = 2048,
};

static void read_event(CallProgress *progress, const char *type, const json_t *event)
{
	claude_read_transcript(progress, type, event);
	codex_read_transcript(progress, type, event);
}

static void read_line(const char *line, size_t length, void *progress)
{
	call_progress_read_line(progress, read_event, line, length);
}

/* Tells a file that has only grown beyond `offset` from one that was written anew. NULL if it is shorter. */
static char *identify(const char *path, off_t offset)
{
	g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat file;
	char ends[2][SAMPLE_BYTES];
	if (fd < 0 || fstat(fd, &file) != 0 || offset < SAMPLE_BYTES ||
	    pread(fd, ends[0], SAMPLE_BYTES, 0) != SAMPLE_BYTES ||
	    pread(fd, ends[1], SAMPLE_BYTES, offset - SAMPLE_BYTES) != SAMPLE_BYTES)
		return NULL;
	g_autofree char *hash = hash_bytes(ends, sizeof ends);
	return g_strdup_printf("%ju %s", (uintmax_t)file.st_ino, hash);
}

static void add_part(json_t *parts, const char *id, const AgentUsage *usage)
{
	if (usage->has_tokens)
		json_array_append_new(parts, json_pack("[s? I I I]", id, (json_int_t)usage->input_tokens,
		                                       (json_int_t)usage->output_tokens,
		                                       (json_int_t)usage->cache_read_tokens));
}

/* It holds the parts that are still open, for the host may repeat or revise one. */
static void save_bookmark(const char *bookmark, const char *path, off_t offset, const CallProgress *progress)
{
	g_autofree char *identity = identify(path, offset);
	json_t *parts = json_array();
	add_part(parts, NULL, &progress->settled);
	for (size_t i = 0; i < OPEN_USAGE_PARTS; i++) {
		const UsagePart *part = &progress->parts[(progress->parts_seen + i) % OPEN_USAGE_PARTS];
		add_part(parts, part->id, &part->usage);
	}
	json_auto_t *document = json_pack("{ss? sI so sO?}", "identity", identity, "offset", (json_int_t)offset,
	                                  "parts", parts, "quota", progress->quota);
	g_autofree char *line = json_line(document);
	G_GNUC_UNUSED bool written = file_write(bookmark, line, strlen(line), NULL);
}

static int64_t count_at(const json_t *part, size_t index)
{
	return CLAMP(json_integer_value(json_array_get(part, index)), 0, INT64_MAX / 4);
}

/* Returns where to read on, and gives `progress` what came before. */
static off_t load_bookmark(const char *bookmark, const char *path, CallProgress *progress)
{
	g_autoptr(GString) text = file_read_input(bookmark, BOOKMARK_MAX_BYTES, NULL);
	json_auto_t *document = text ? json_parse(text->str, text->len, bookmark, NULL) : NULL;
	off_t offset = json_get_integer(document, "offset");
	g_autofree char *identity = identify(path, offset);
	if (!identity || !text_equal(identity, json_get_string(document, "identity")))
		return 0;
	EACH_JSON (part, json_object_get(document, "parts"))
		call_progress_usage(progress, json_string_value(json_array_get(part, 0)),
		                    agent_usage_of_tokens(count_at(part, 1), count_at(part, 2), count_at(part, 3)));
	json_t *quota = json_object_get(document, "quota");
	progress->quota = json_is_object(quota) ? json_incref(quota) : NULL;
	return offset;
}

AgentUsage agent_transcript_usage(const char *path, const char *bookmark, json_t **quota)
{
	g_auto(Lines) lines = { 0 };
	g_auto(CallProgress) progress;
	call_progress_init(&progress);
	progress.logs.current = "transcript"; /* the part that Codex's running total revises */
	if (path && bookmark)
		lines.file_offset = load_bookmark(bookmark, path, &progress);
	bool has_grown = path && lines_follow(&lines, path, read_line, &progress);
	bool ends_in_a_line = lines.partial && lines.partial->len;
	if (bookmark && has_grown && !ends_in_a_line && lines.file_offset >= BOOKMARKED_BYTES)
		save_bookmark(bookmark, path, lines.file_offset, &progress);
	lines_flush(&lines, read_line, &progress);
	if (quota)
		*quota = json_incref(progress.quota);
	return call_progress_spent(&progress);
}
