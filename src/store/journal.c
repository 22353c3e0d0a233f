#include "store/journal.h"

#include "base/file.h"
#include "base/platform.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HASH_KEY ",\"hash\":\""
#define LINE_END "\"}\n"

enum {
	SEAL_LENGTH = sizeof HASH_KEY - 1 + HASH_HEX_LENGTH + sizeof LINE_END - 1,
};

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

static bool damaged(GError **error, const char *path, const char *what, int64_t seq)
{
	return fail(
	        error, EXIT_STATE, "journal-damaged",
	        "%s is damaged: %s event %" PRId64
	        ". Put the goal's folder back from a copy, or start anew with --fresh; the files are left as they are.",
	        path, what, seq);
}

/* Moves `head` past the line that begins with `body`. */
static void chain(JournalHead *head, const char *body, size_t length)
{
	Hasher hasher;
	uint8_t digest[HASH_BYTES];
	hash_init(&hasher);
	hash_update(&hasher, head->hash, strlen(head->hash));
	hash_update(&hasher, body, length);
	hash_finish(&hasher, digest);
	g_autofree char *hex = hash_to_hex(digest);
	g_strlcpy(head->hash, hex, sizeof head->hash);
	head->seq++;
	head->bytes += (int64_t)(length + SEAL_LENGTH);
}

static bool is_sealed_with(const char *seal, const JournalHead *head)
{
	char expected[SEAL_LENGTH + 1];
	g_snprintf(expected, sizeof expected, HASH_KEY "%s" LINE_END, head->hash);
	return memcmp(seal, expected, SEAL_LENGTH) == 0;
}

static FILE *open_at(const char *path, int64_t offset, GError **error)
{
	g_autoptr(FILE) file = fopen(path, "re");
	if (file && fseeko(file, MAX(offset, 0), SEEK_SET) == 0)
		return g_steal_pointer(&file);
	error_set_errno(error, "read", path);
	return NULL;
}

/* The journal, positioned just after `head`, if it holds that line. */
static FILE *open_after(const char *path, const JournalHead *head, GError **error)
{
	char seal[SEAL_LENGTH];
	g_autoptr(FILE) file = open_at(path, head->bytes - SEAL_LENGTH, error);
	if (!file)
		return NULL;
	if (fread(seal, sizeof seal, 1, file) == 1 && is_sealed_with(seal, head))
		return g_steal_pointer(&file);
	damaged(error, path, "it was cut or edited at or before", head->seq);
	return NULL;
}

bool journal_holds(const char *path, const JournalHead *head, GError **error)
{
	g_autoptr(FILE) file = open_after(path, head, error);
	return file != NULL;
}

bool journal_ends_at(const char *path, const JournalHead *head, GError **error)
{
	g_autoptr(FILE) file = open_after(path, head, error);
	g_autofree char *line = NULL;
	size_t capacity = 0;
	for (ssize_t length = 0; file && (length = getline(&line, &capacity, file)) > 0;) {
		json_auto_t *event = json_loadb(line, (size_t)length, 0, NULL); /* a torn line is no event */
		if (json_object_get(event, "txn") && json_get_integer(event, "txn") != head->seq + 1)
			return damaged(error, path, "state.json was set back, for the journal goes on well past",
			               head->seq);
	}
	return file != NULL;
}

bool journal_append(const char *path, JournalHead *head, const json_t *events, GError **error)
{
	JournalHead next = *head;
	g_autoptr(GString) lines = g_string_new(NULL);
	for (size_t i = 0; i < json_array_size(events); i++) {
		g_autofree char *object = json_format(json_array_get(events, i), JSON_COMPACT);
		size_t start = lines->len;
		g_string_append_len(lines, object, (gssize)strlen(object) - 1);
		g_string_append_printf(lines, ",\"txn\":%" PRId64, head->seq + 1);
		chain(&next, lines->str + start, lines->len - start);
		g_string_append_printf(lines, HASH_KEY "%s" LINE_END, next.hash);
	}
	struct stat info;
	g_auto(Fd) fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | (head->seq ? 0 : O_CREAT), 0666);
	if (fd < 0 || fstat(fd, &info) != 0 || (info.st_size != head->bytes && ftruncate(fd, head->bytes) != 0) ||
	    !fd_write_all(fd, lines->str, lines->len) || !platform_sync(fd))
		return fail_errno(error, "write", path);
	*head = next;
	return true;
}

bool journal_read(const char *path, JournalHead *from, const JournalHead *to, JournalVisitor *visit, void *data,
                  GError **error)
{
	g_autoptr(FILE) file = open_at(path, from->bytes, error);
	g_autofree char *line = NULL;
	size_t capacity = 0;
	if (!file)
		return false;
	while (from->seq < to->seq) {
		ssize_t length = getline(&line, &capacity, file);
		if (length <= SEAL_LENGTH)
			return damaged(error, path, "it lacks", from->seq + 1);
		chain(from, line, (size_t)length - SEAL_LENGTH);
		json_auto_t *event = json_loadb(line, (size_t)length, 0, NULL);
		if (!event || !is_sealed_with(line + length - SEAL_LENGTH, from))
			return damaged(error, path, "the chain of hashes breaks at", from->seq);
		json_object_del(event, "txn");
		json_object_del(event, "hash");
		if (!visit(event, data, error))
			return false;
	}
	return g_str_equal(from->hash, to->hash) || damaged(error, path, "state.json has another hash for", to->seq);
}
