#include "scan/content.h"

#include "base/file.h"
#include "base/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <nettle/base16.h>
#include <unistd.h>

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

static bool hash_file(int folder_fd, const char *name, const struct stat *info, uint8_t *digest)
{
	Hasher hasher;
	hash_init(&hasher);
	if (!content_stream(folder_fd, name, info, feed_hasher, &hasher))
		return false;
	hash_finish(&hasher, digest);
	return true;
}

bool content_read(int folder_fd, const char *name, const struct stat *info, Content *content)
{
	*content = (Content){ 0 };
	if (!S_ISREG(info->st_mode) && !S_ISLNK(info->st_mode))
		return true;
	if (hash_file(folder_fd, name, info, content->digest)) {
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
