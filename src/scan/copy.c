#include "scan/copy.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Copies are private: the original may be a secret such as .env. */
void copy_begin(Copy *copy, const char *target)
{
	copy->target = target;
	copy->fd = open(target, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
	copy->fault = copy->fd < 0 ? errno : 0;
	hash_init(&copy->hasher);
}

bool copy_write(const void *bytes, size_t size, void *data)
{
	Copy *copy = data;
	hash_update(&copy->hasher, bytes, size);
	if (!copy->fault && !fd_write_all(copy->fd, bytes, size))
		copy->fault = errno;
	return !copy->fault;
}

bool copy_end(Copy *copy, const Content *content, bool *matched, GError **error)
{
	uint8_t digest[HASH_BYTES];
	hash_finish(&copy->hasher, digest);
	fd_close(&copy->fd);
	*matched = !copy->fault && memcmp(digest, content->digest, HASH_BYTES) == 0;
	if (!*matched)
		unlink(copy->target);
	errno = copy->fault;
	return !copy->fault || fail_errno(error, "write", copy->target);
}

bool copy_file(const char *source, const char *target, const Content *content, bool *matched, GError **error)
{
	struct stat info;
	*matched = false;
	if (lstat(source, &info) != 0 || !(S_ISREG(info.st_mode) || S_ISLNK(info.st_mode)))
		return true;
	Copy copy;
	copy_begin(&copy, target);
	G_GNUC_UNUSED bool whole = content_stream(AT_FDCWD, source, &info, copy_write, &copy); /* the hash tells */
	return copy_end(&copy, content, matched, error);
}
