#include "base/platform.h"
#include "base/child.h"

#include "base/file.h"
#include "base/text.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	STAT_NAME = 0,
	STAT_STATE = 1,
	STAT_GROUP = 3,
	STAT_FOREGROUND_GROUP = 6,
	STAT_START_TIME = 20,
};

char *platform_executable(void)
{
	char *path = g_file_read_link("/proc/self/exe", NULL);
	if (!path)
		path = child_find_program("raphael", NULL, NULL);
	return path ? path : g_strdup("raphael");
}

int platform_exit_descriptor(G_GNUC_UNUSED pid_t pid)
{
#ifdef SYS_pidfd_open
	return (int)syscall(SYS_pidfd_open, pid, 0);
#else
	return -1;
#endif
}

/* The fields of /proc/PID/stat from the name on, up to the start time; NULL if the process has ended. */
static GStrv read_stat(const char *pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%s/stat", pid);
	g_autofree char *status = NULL;
	if (!g_file_get_contents(path, &status, NULL, NULL) || !strchr(status, '(') || !strrchr(status, ')'))
		return NULL;
	const char *name = strchr(status, '(') + 1, *name_end = strrchr(status, ')');
	g_auto(GStrv) fields = g_strsplit(name_end, " ", STAT_START_TIME + 2);
	if (g_strv_length(fields) <= STAT_START_TIME || strchr("ZX", *fields[STAT_STATE]))
		return NULL;
	g_free(fields[STAT_NAME]);
	fields[STAT_NAME] = g_strndup(name, (size_t)(name_end - name));
	return g_steal_pointer(&fields);
}

char *platform_process_identity(pid_t pid)
{
	g_autofree char *number = g_strdup_printf("%d", (int)pid);
	g_auto(GStrv) fields = read_stat(number);
	g_autofree char *boot = NULL;
	if (!fields || !g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL))
		return NULL;
	return g_strdup_printf("%s@%s", fields[STAT_START_TIME], g_strchomp(boot));
}

GStrv platform_foreground_programs(pid_t pid)
{
	g_autofree char *number = g_strdup_printf("%d", (int)pid);
	g_auto(GStrv) own = read_stat(number);
	g_auto(GStrv) names = folder_list("/proc");
	GStrv programs = NULL;
	EACH_STRING (name, own ? names : NULL) {
		g_auto(GStrv) fields = g_ascii_isdigit(*name) ? read_stat(name) : NULL;
		if (fields && g_str_equal(fields[STAT_GROUP], own[STAT_FOREGROUND_GROUP]) && *fields[STAT_STATE] != 'T')
			strings_add(&programs, fields[STAT_NAME]);
	}
	return programs;
}

int platform_signal_marked(const char *entry, int number)
{
	g_auto(GStrv) names = folder_list("/proc");
	int count = 0;
	EACH_STRING (name, names) {
		gint64 pid = 0;
		if (!g_ascii_string_to_signed(name, 10, 2, G_MAXINT, &pid, NULL) || pid == getpid())
			continue;
		g_autofree char *path = g_strdup_printf("/proc/%s/environ", name);
		g_autofree char *environment = NULL;
		size_t size = 0;
		if (g_file_get_contents(path, &environment, &size, NULL) &&
		    memmem(environment, size, entry, strlen(entry) + 1))
			count += kill((pid_t)pid, number) == 0;
	}
	return count;
}

bool platform_sync_file_system(G_GNUC_UNUSED int fd)
{
#ifdef __linux__
	return syncfs(fd) == 0;
#else
	return false;
#endif
}
