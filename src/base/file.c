#include "base/file.h"

#include "base/clock.h"
#include "base/platform.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	MAX_TEXT_MIB = 100,
};

void fd_close(Fd *fd)
{
	int saved = errno;
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
	errno = saved;
}

bool fd_write_all(int fd, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(fd, (const char *)data + done, size - done);
		if (count < 0 && errno != EINTR)
			return false;
		done += (size_t)MAX(count, 0);
	}
	return true;
}

bool fd_read_all(int fd, GString *out, size_t max_bytes)
{
	char buffer[16384];
	while (out->len <= max_bytes) {
		ssize_t count = read(fd, buffer, sizeof buffer);
		if (count == 0)
			break;
		if (count < 0 && errno != EINTR)
			return false;
		g_string_append_len(out, buffer, MAX(count, 0));
	}
	return true;
}

GString *file_read_bytes(const char *path, size_t max_bytes, GError **error)
{
	g_auto(Fd) fd =
	        g_str_equal(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
	g_autoptr(GString) content = g_string_new(NULL);
	if (fd < 0 || !fd_read_all(fd, content, max_bytes)) {
		error_set(error, EXIT_USAGE, "unreadable-file", "cannot read %s: %s. Check %s.", path,
		          g_strerror(errno), errno == EACCES ? "its permissions" : "the path");
		return NULL;
	}
	if (content->len > max_bytes) {
		error_set(error, EXIT_USAGE, "too-large", "%s is over the limit of %zu MiB. Split or shorten it.", path,
		          max_bytes / MIB);
		return NULL;
	}
	return g_steal_pointer(&content);
}

static GString *drop_bom(GString *text)
{
	return g_string_erase(text, 0, text_skip_bom(text->str, text->len) - text->str);
}

GString *file_read_input(const char *path, size_t max_bytes, GError **error)
{
	GString *text = file_read_bytes(path, max_bytes, error);
	return text ? drop_bom(text) : NULL;
}

char *file_read_text_at(int folder_fd, const char *name, int flags)
{
	GString *text = g_string_new(NULL);
	struct stat info;
	if (fstatat(folder_fd, name, &info, 0) == 0 && S_ISREG(info.st_mode)) {
		g_auto(Fd) fd = openat(folder_fd, name, O_RDONLY | O_NONBLOCK | O_CLOEXEC | flags);
		if (fd < 0 || !fd_read_all(fd, text, MAX_TEXT_MIB * MIB))
			g_string_truncate(text, 0);
	}
	return g_string_free(drop_bom(text), false);
}

bool file_write(const char *path, const void *data, size_t size, GError **error)
{
	g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
	if (fd >= 0 && fd_write_all(fd, data, size))
		return true;
	return fail_errno(error, "write", path);
}

/* Not g_file_set_contents_full(): it skips the sync for a new file, and hides a failed sync of the folder. */
bool file_replace(const char *path, const void *data, size_t size, int mode, GError **error)
{
	g_autofree char *temporary = g_strconcat(path, ".tmp-XXXXXX", NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	g_auto(Fd) fd = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, mode);
	if (fd >= 0 && fd_write_all(fd, data, size) && platform_sync(fd) && rename(temporary, path) == 0)
		return folder_sync(folder, error);
	error_set_errno(error, "write", path);
	if (fd >= 0)
		unlink(temporary);
	return false;
}

bool folder_sync(const char *path, GError **error)
{
	g_auto(Fd) fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0 && (platform_sync(fd) || errno == EINVAL))
		return true;
	return fail(error, EXIT_STATE, "not-synced",
	            "cannot sync %s: %s. The last change there was made, but may not outlast a power cut. Mend that, "
	            "and see whether the command took effect before you run it again.",
	            path, g_strerror(errno));
}

bool file_is_forbidden(const char *path)
{
	return faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) != 0 && errno == EACCES;
}

/* Reading it sets it, so that is done once. */
mode_t file_creation_mask(void)
{
	static gsize known;
	static mode_t mask;
	if (g_once_init_enter(&known)) {
		mask = umask(0077);
		umask(mask);
		g_once_init_leave(&known, 1);
	}
	return mask;
}

bool folder_make(const char *path, GError **error)
{
	if (g_mkdir_with_parents(path, 0777) == 0)
		return true;
	return fail_errno(error, "create", path);
}

GStrv folder_list(const char *path)
{
	GPtrArray *names = g_ptr_array_new();
	g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
	for (const char *name = NULL; folder && (name = g_dir_read_name(folder));)
		g_ptr_array_add(names, g_strdup(name));
	return strings_take_sorted(names);
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *info, G_GNUC_UNUSED int type,
                        G_GNUC_UNUSED struct FTW *place)
{
	(void)remove(path);
	return 0;
}

void folder_remove(const char *path)
{
	nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

int file_lock(const char *path, LockKind kind, int64_t patience_ms, GError **error)
{
	int access = kind == LOCK_EXCLUSIVE ? O_RDWR | O_CREAT : O_RDONLY;
	int operation = (kind == LOCK_EXCLUSIVE ? LOCK_EX : LOCK_SH) | (patience_ms < 0 ? 0 : LOCK_NB);
	int64_t give_up_ms = clock_monotonic_ms() + patience_ms;
	int fd = open(path, access | O_CLOEXEC, 0666);
	while (fd >= 0 && flock(fd, operation) != 0) {
		if (errno != EINTR && (errno != EWOULDBLOCK || clock_monotonic_ms() >= give_up_ms))
			fd_close(&fd);
		else
			g_usleep(2000);
	}
	if (fd < 0 && errno == EWOULDBLOCK)
		error_set(error, EXIT_REFUSED, "busy", "another process holds %s. Try again when it has ended.", path);
	else if (fd < 0)
		error_set_errno(error, "lock", path);
	return fd;
}
