#include "lists/ticks.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "contract/contract.h"

#include <sys/stat.h>

/* A file's bytes, walked in step with the text that was made of them. */
typedef struct {
	const GString *bytes;
	size_t unit; /* 2 in UTF-16, else 1 */
	bool big_endian;
	size_t at;     /* in the bytes */
	size_t offset; /* in the text */
} TextCursor;

static unsigned unit_at(const TextCursor *cursor, size_t at)
{
	const unsigned char *byte = (const unsigned char *)cursor->bytes->str + at;
	if (at + cursor->unit > cursor->bytes->len)
		return 0;
	if (cursor->unit == 1)
		return byte[0];
	return cursor->big_endian ? byte[0] * 256U + byte[1] : byte[1] * 256U + byte[0];
}

static TextCursor cursor_at_start(const GString *bytes)
{
	TextCursor cursor = { bytes, 1, g_str_has_prefix(bytes->str, "\xfe\xff") };
	if (cursor.big_endian || g_str_has_prefix(bytes->str, "\xff\xfe"))
		cursor.at = cursor.unit = 2;
	else
		cursor.at = (size_t)(text_skip_bom(bytes->str, bytes->len) - bytes->str);
	return cursor;
}

static void advance_to(TextCursor *cursor, size_t offset)
{
	while (cursor->offset < offset && cursor->at + cursor->unit <= cursor->bytes->len) {
		unsigned value = unit_at(cursor, cursor->at);
		cursor->at += cursor->unit;
		if (value == '\r' && unit_at(cursor, cursor->at) == '\n')
			cursor->at += cursor->unit;
		bool is_half_of_pair = value >= 0xd800 && value <= 0xdfff; /* which has four bytes in UTF-8 */
		if (cursor->unit == 1)
			cursor->offset++;
		else
			cursor->offset += is_half_of_pair ? 2 : (size_t)g_unichar_to_utf8(value, NULL);
	}
}

static void append_unit(GString *out, const TextCursor *cursor, char ascii)
{
	if (cursor->big_endian)
		g_string_append_c(out, '\0');
	g_string_append_c(out, ascii);
	if (cursor->unit == 2 && !cursor->big_endian)
		g_string_append_c(out, '\0');
}

/* In the file's own encoding, and with its line ends. */
static void append_text(GString *out, const TextCursor *cursor, const char *text)
{
	for (; *text; text++) {
		if (*text == '\n' && memchr(cursor->bytes->str, '\r', cursor->bytes->len))
			append_unit(out, cursor, '\r');
		append_unit(out, cursor, *text);
	}
}

static void collect_ticks(const ListEntry *entry, bool done, GArray *ticks)
{
	for (unsigned i = 0; i < entry->ticks->len; i++)
		if (g_array_index(entry->ticks, Tick, i).is_set != done)
			g_array_append_val(ticks, g_array_index(entry->ticks, Tick, i));
	EACH (const ListEntry, step, entry->steps)
		if (done && step->state == ENTRY_OPEN)
			collect_ticks(step, done, ticks);
}

static int compare_ticks(const void *a, const void *b)
{
	size_t one = ((const Tick *)a)->start, other = ((const Tick *)b)->start;
	return (one > other) - (one < other);
}

static GString *apply_ticks(const GString *bytes, const GArray *ticks, bool done)
{
	GString *out = g_string_new(NULL);
	TextCursor cursor = cursor_at_start(bytes);
	size_t copied = 0;
	for (unsigned i = 0; i < ticks->len; i++) {
		const Tick *tick = &g_array_index(ticks, Tick, i);
		if (i > 0 && tick->start == tick[-1].start) /* one YAML node, through two aliases */
			continue;
		advance_to(&cursor, tick->start);
		g_string_append_len(out, bytes->str + copied, (gssize)(cursor.at - copied));
		append_text(out, &cursor, done ? tick->done : tick->open);
		advance_to(&cursor, tick->end);
		copied = cursor.at;
	}
	return g_string_append_len(out, bytes->str + copied, (gssize)(bytes->len - copied));
}

bool list_write_ticks(const TaskList *list, const ListEntry *entry, bool done, GError **error)
{
	if (entry->ticks->len == 0)
		return fail(error, EXIT_REFUSED, "no-tick", "its entry has no checkbox, flag or status to set");
	g_autoptr(GArray) ticks = g_array_new(false, false, sizeof(Tick));
	collect_ticks(entry, done, ticks);
	if (ticks->len == 0)
		return true;
	g_array_sort(ticks, compare_ticks);
	g_autofree char *here = g_get_current_dir();
	g_autofree char *path = path_resolve(entry->file ? entry->file : list->path, here); /* a symlink stays one */
	struct stat info;
	if (stat(path, &info) != 0)
		return fail_errno(error, "read", path);
	g_autoptr(GString) bytes = file_read_bytes(path, CONTRACT_MAX_BYTES, error);
	if (!bytes)
		return false;
	g_autoptr(GString) ticked = apply_ticks(bytes, ticks, done);
	return file_replace(path, ticked->str, ticked->len, (int)(info.st_mode & 0777), error);
}
