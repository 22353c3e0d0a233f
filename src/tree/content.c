#include "tree/content.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <nettle/base16.h>
#include <unistd.h>

#define GOLDEN UINT64_C(0x9e3779b97f4a7c15)

enum {
	FINE_TICK_MS = 30,     /* the kernel stamps files from a clock that lags by up to 10 ms */
	COARSE_TICK_MS = 2100, /* FAT counts in steps of 2 s */
	MAX_TEXT_MIB = 100,
	MAX_QUEUED_BYTES = 65000,
};

bool content_equal(const Content *a, const Content *b)
{
	return memcmp(a, b, sizeof *a) == 0;
}

bool content_has_bytes(const Content *content)
{
	return content->kind == KIND_FILE || content->kind == KIND_PROGRAM || content->kind == KIND_LINK;
}

Content content_of(Kind kind, const void *bytes, size_t size)
{
	Content content = { (uint8_t)kind };
	Hasher hasher;
	hash_init(&hasher);
	hash_update(&hasher, bytes, size);
	hash_finish(&hasher, content.digest);
	return content;
}

char *content_format(const Content *content)
{
	g_autofree char *hex = hash_to_hex(content->digest);
	return content->kind ? g_strdup_printf("%c%s", content->kind, hex) : g_strdup("-");
}

bool content_parse(const char *text, Content *content)
{
	*content = (Content){ 0 };
	if (g_str_equal(text, "-"))
		return true;
	if (strlen(text) != 1 + HASH_HEX_LENGTH || !strchr("fxlud", *text))
		return false;
	struct base16_decode_ctx decoder;
	size_t size = HASH_BYTES;
	content->kind = (uint8_t)*text;
	base16_decode_init(&decoder);
	return base16_decode_update(&decoder, &size, content->digest, HASH_HEX_LENGTH, text + 1) && size == HASH_BYTES;
}

bool content_stream(int folder_fd, const char *name, const struct stat *info, ContentSink *sink, void *data)
{
	char buffer[65536];
	if (S_ISLNK(info->st_mode)) {
		ssize_t length = readlinkat(folder_fd, name, buffer, sizeof buffer);
		return length >= 0 && sink(buffer, (size_t)length, data);
	}
	g_auto(Fd) fd = openat(folder_fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	/* Stopping at the known size saves a call, and ends the reading of a file that never stops growing. */
	for (off_t left = info->st_size; fd >= 0 && left > 0;) {
		ssize_t count = read(fd, buffer, (size_t)MIN(left, (off_t)sizeof buffer));
		if (count == 0)
			break;
		if (count < 0 ? errno != EINTR : !sink(buffer, (size_t)count, data))
			return false;
		left -= MAX(count, 0);
	}
	return fd >= 0;
}

static bool feed_hasher(const void *bytes, size_t size, void *hasher)
{
	hash_update(hasher, bytes, size);
	return true;
}

static bool append_bytes(const void *bytes, size_t size, void *whole)
{
	g_string_append_len(whole, bytes, (gssize)size);
	return true;
}

static bool hash_file(int folder_fd, const char *name, const struct stat *info, HashQueue *queue, uint8_t *digest)
{
	if (queue && info->st_size <= MAX_QUEUED_BYTES) {
		g_autoptr(GString) bytes = g_string_sized_new((size_t)info->st_size);
		if (!content_stream(folder_fd, name, info, append_bytes, bytes))
			return false;
		hash_queue_add(queue, g_steal_pointer(&bytes), digest);
		return true;
	}
	Hasher hasher;
	hash_init(&hasher);
	if (!content_stream(folder_fd, name, info, feed_hasher, &hasher))
		return false;
	hash_finish(&hasher, digest);
	return true;
}

bool content_read(int folder_fd, const char *name, const struct stat *info, HashQueue *queue, Content *content)
{
	*content = (Content){ 0 };
	if (!S_ISREG(info->st_mode) && !S_ISLNK(info->st_mode))
		return true;
	if (hash_file(folder_fd, name, info, queue, content->digest)) {
		content->kind = S_ISLNK(info->st_mode) ? KIND_LINK : info->st_mode & S_IXUSR ? KIND_PROGRAM : KIND_FILE;
		return true;
	}
	if (errno != EACCES && errno != EPERM) /* these mean that it went, or was replaced, after `info` was taken */
		return errno == ENOENT || errno == ELOOP || errno == EINVAL || errno == EISDIR;
	g_autofree char *facts = g_strdup_printf("%jd %jd.%09ld", (intmax_t)info->st_size,
	                                         (intmax_t)info->st_mtim.tv_sec, info->st_mtim.tv_nsec);
	*content = content_of(KIND_UNREADABLE, facts, strlen(facts));
	return true;
}

char *content_read_text(int folder_fd, const char *name, int flags)
{
	GString *text = g_string_new(NULL);
	struct stat info;
	if (fstatat(folder_fd, name, &info, 0) == 0 && S_ISREG(info.st_mode)) {
		g_auto(Fd) fd = openat(folder_fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC | flags);
		if (fd < 0 || !fd_read_all(fd, text, MAX_TEXT_MIB * MIB))
			g_string_truncate(text, 0);
	}
	return g_string_free(text, false);
}

static uint64_t mix_word(uint64_t key, uint64_t word)
{
	key = (key ^ word) * GOLDEN;
	key = (key ^ key >> 32) * UINT64_C(0xd6e8feb86659fd93);
	return key ^ key >> 29;
}

uint64_t key_mix(uint64_t key, const void *bytes, size_t size)
{
	/* Each word is mixed with its place alone, so that the processor need not wait for the one before. */
	const char *at = bytes;
	uint64_t word = 0, sum = 0, place = mix_word(key + 1, size);
	for (; size >= sizeof word; size -= sizeof word, at += sizeof word, place += GOLDEN) {
		memcpy(&word, at, sizeof word);
		sum += mix_word(place, word);
	}
	word = 0;
	memcpy(&word, at, size);
	return mix_word(sum, mix_word(place, word)) | 1;
}

uint64_t key_mix_text(uint64_t key, const char *text)
{
	return key_mix(key, text, strlen(text));
}

uint64_t stamp_of(const struct stat *info)
{
	int64_t facts[] = { (int64_t)info->st_ino, info->st_mode,        info->st_size,        info->st_mtim.tv_sec,
		            info->st_mtim.tv_nsec, info->st_ctim.tv_sec, info->st_ctim.tv_nsec };
	return key_mix(0, facts, sizeof facts);
}

uint64_t stamp_if_settled(const struct stat *info, int64_t now_ms)
{
	int64_t changed_ms = info->st_ctim.tv_sec * SECOND_MS + info->st_ctim.tv_nsec / 1000000;
	int64_t tick_ms = info->st_ctim.tv_nsec % 1000000 ? FINE_TICK_MS : COARSE_TICK_MS;
	return changed_ms + tick_ms < now_ms ? stamp_of(info) : 0;
}
