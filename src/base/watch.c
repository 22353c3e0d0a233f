#include "base/watch.h"

#ifdef __linux__
#include <errno.h>
#include <linux/magic.h>
#include <pthread.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>

#define RENAMES (IN_CREATE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO)
/* A write through mmap shows only as the close. */
#define WRITES (IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_MOVE_SELF)
#define ZFS_MAGIC 0x2fc12fc1

struct Watch {
	int fd;
	pthread_mutex_t lock;
	GHashTable *labels; /* by watch descriptor */
};

Watch *watch_new(void)
{
	int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	if (fd < 0)
		return NULL;
	Watch *watch = g_new(Watch, 1);
	*watch = (Watch){ fd, PTHREAD_MUTEX_INITIALIZER, g_hash_table_new_full(NULL, NULL, NULL, g_free) };
	return watch;
}

void watch_free(Watch *watch)
{
	close(watch->fd);
	g_hash_table_unref(watch->labels);
	g_free(watch);
}

static bool is_local(const struct statfs *system)
{
	static const uint32_t LOCAL[] = { EXT4_SUPER_MAGIC, XFS_SUPER_MAGIC, BTRFS_SUPER_MAGIC,    F2FS_SUPER_MAGIC,
		                          TMPFS_MAGIC,      ZFS_MAGIC,       OVERLAYFS_SUPER_MAGIC };
	for (size_t i = 0; i < G_N_ELEMENTS(LOCAL); i++)
		if ((uint32_t)system->f_type == LOCAL[i])
			return true;
	return false;
}

bool watch_add(Watch *watch, const char *path, const char *label)
{
	struct statfs system;
	int id = inotify_add_watch(watch->fd, path, RENAMES | WRITES | IN_ONLYDIR | IN_DONT_FOLLOW | IN_EXCL_UNLINK);
	/* A folder that has just gone is an event of its parent. */
	if (id < 0 || statfs(path, &system) != 0)
		return errno == ENOENT || errno == ENOTDIR;
	pthread_mutex_lock(&watch->lock);
	g_hash_table_insert(watch->labels, GINT_TO_POINTER(id), g_strdup(label));
	pthread_mutex_unlock(&watch->lock);
	return is_local(&system);
}

bool watch_drain(Watch *watch, WatchHandler *handler, void *data)
{
	_Alignas(struct inotify_event) char buffer[16384];
	bool complete = true;
	ssize_t size = 0;
	while ((size = read(watch->fd, buffer, sizeof buffer)) > 0) {
		for (const char *at = buffer; at < buffer + size;) {
			const struct inotify_event *event = (const void *)at;
			const char *label = g_hash_table_lookup(watch->labels, GINT_TO_POINTER(event->wd));
			complete &= !(event->mask & IN_Q_OVERFLOW);
			if (label)
				handler(label, event->len ? event->name : "",
				        event->mask & RENAMES ? WATCH_RENAMED : WATCH_WRITTEN, data);
			if (event->mask & IN_IGNORED)
				g_hash_table_remove(watch->labels, GINT_TO_POINTER(event->wd));
			at += sizeof *event + event->len;
		}
	}
	return complete && errno == EAGAIN;
}

#else

Watch *watch_new(void)
{
	return NULL;
}

void watch_free(G_GNUC_UNUSED Watch *watch)
{
}

bool watch_add(G_GNUC_UNUSED Watch *watch, G_GNUC_UNUSED const char *path, G_GNUC_UNUSED const char *label)
{
	return false;
}

bool watch_drain(G_GNUC_UNUSED Watch *watch, G_GNUC_UNUSED WatchHandler *handler, G_GNUC_UNUSED void *data)
{
	return false;
}

#endif
