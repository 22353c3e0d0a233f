#include "tree/recent_files.h"

#include "base/clock.h"

enum {
	STAMP_LAG_MS = 20, /* file times come from a coarse clock */
};

struct RecentFiles {
	GHashTable *files; /* each as "SIZE PATH" */
	int64_t second;    /* in which the newest of them was written */
};

RecentFiles *recent_files_new(void)
{
	RecentFiles *recent = g_new0(RecentFiles, 1);
	recent->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	return recent;
}

void recent_files_free(RecentFiles *recent)
{
	g_hash_table_unref(recent->files);
	g_free(recent);
}

static int64_t time_until_after_ms(int64_t second)
{
	return (second + 1) * SECOND_MS + STAMP_LAG_MS - g_get_real_time() / 1000;
}

static bool is_recent(int64_t second)
{
	int64_t left_ms = time_until_after_ms(second);
	return left_ms > 0 && left_ms <= SECOND_MS + STAMP_LAG_MS;
}

static char *key_of(const char *path, off_t size)
{
	return g_strdup_printf("%jd %s", (intmax_t)size, path);
}

void recent_files_note(RecentFiles *recent, const char *path, const struct stat *info)
{
	if (!is_recent(info->st_mtime))
		return;
	if (!is_recent(recent->second))
		g_hash_table_remove_all(recent->files);
	recent->second = MAX(recent->second, info->st_mtime);
	g_hash_table_add(recent->files, key_of(path, info->st_size));
}

void recent_files_wait(RecentFiles *recent, const char *path, off_t size)
{
	if (!is_recent(recent->second))
		return;
	g_autofree char *key = key_of(path, size);
	int64_t left_ms = time_until_after_ms(recent->second);
	if (left_ms > 0 && g_hash_table_contains(recent->files, key))
		g_usleep((gulong)left_ms * 1000);
}
