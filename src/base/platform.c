#include "base/platform.h"

#include "base/file.h"

#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	STAT_START_TIME = 19, /* among the fields of /proc/PID/stat that follow the name */
};

char *platform_executable(void)
{
	char *path = g_file_read_link("/proc/self/exe", NULL);
	if (!path)
		path = g_find_program_in_path("raphael");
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

char *platform_process_identity(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/stat", (int)pid);
	g_autofree char *status = NULL;
	g_autofree char *boot = NULL;
	if (!g_file_get_contents(path, &status, NULL, NULL) || !strrchr(status, ')') ||
	    !g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL))
		return NULL;
	g_auto(GStrv) fields = g_strsplit(strrchr(status, ')') + 2, " ", STAT_START_TIME + 2);
	if (g_strv_length(fields) <= STAT_START_TIME || strchr("ZX", *fields[0]))
		return NULL;
	return g_strdup_printf("%s@%s", fields[STAT_START_TIME], g_strchomp(boot));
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
