#include "base/platform.h"

#include "base/child.h"
#include "base/file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

/* A live process, as each system's part of this file describes it. */
typedef struct {
	char name[32];
	char started[96]; /* the same for no two processes with one pid, even across a restart of the machine */
	pid_t group;
	pid_t foreground_group; /* of its terminal */
	bool stopped;
} ProcessFacts;

#ifdef __APPLE__

#include <libproc.h>
#include <sys/proc.h>
#include <sys/sysctl.h>

static char *read_own_path(void)
{
	char path[PROC_PIDPATHINFO_MAXSIZE];
	return proc_pidpath(getpid(), path, sizeof path) > 0 ? g_strdup(path) : NULL;
}

static GArray *list_pids(void)
{
	enum {
		ROOM_FOR_NEW = 256
	};
	guint room = (guint)MAX(proc_listallpids(NULL, 0), 0) + ROOM_FOR_NEW;
	GArray *pids = g_array_set_size(g_array_new(false, true, sizeof(pid_t)), room);
	int count = proc_listallpids(pids->data, (int)(room * sizeof(pid_t)));
	return g_array_set_size(pids, (guint)MAX(count, 0));
}

static bool read_process(pid_t pid, ProcessFacts *process)
{
	int question[] = { CTL_KERN, KERN_PROC, KERN_PROC_PID, pid };
	struct kinfo_proc info;
	size_t size = sizeof info;
	/* For a pid that no process has, it succeeds with no answer. */
	if (sysctl(question, G_N_ELEMENTS(question), &info, &size, NULL, 0) != 0 || size != sizeof info)
		return false;
	g_strlcpy(process->name, info.kp_proc.p_comm, sizeof process->name);
	g_snprintf(process->started, sizeof process->started, "%ld.%06d", info.kp_proc.p_starttime.tv_sec,
	           info.kp_proc.p_starttime.tv_usec);
	process->group = info.kp_eproc.e_pgid;
	process->foreground_group = info.kp_eproc.e_tpgid;
	process->stopped = info.kp_proc.p_stat == SSTOP;
	return info.kp_proc.p_stat != SZOMB;
}

/* The answer begins with the arguments. macOS may withhold the environment of its own programs, such as /bin/sh. */
static char *read_environment(pid_t pid, size_t *size)
{
	int question[] = { CTL_KERN, KERN_PROCARGS2, pid };
	*size = (size_t)sysconf(_SC_ARG_MAX);
	g_autofree char *answer = g_malloc(*size);
	if (sysctl(question, G_N_ELEMENTS(question), answer, size, NULL, 0) != 0)
		return NULL;
	return g_steal_pointer(&answer);
}

static pid_t last_pid_before(G_GNUC_UNUSED const char *entry)
{
	return 0;
}

void platform_mark_children(G_GNUC_UNUSED const char *entry)
{
}

void platform_unmark_children(void)
{
}

static bool has_inherited_mark(G_GNUC_UNUSED pid_t pid, G_GNUC_UNUSED const char *entry)
{
	return false;
}

int platform_exit_descriptor(G_GNUC_UNUSED pid_t pid)
{
	return -1;
}

/* Here fsync() leaves the data in the drive's cache. Some file systems, such as a network's, can do no more. */
bool platform_sync(int fd)
{
	if (fcntl(fd, F_FULLFSYNC) == 0)
		return true;
	bool unsupported = errno == ENOTSUP || errno == ENOTTY || errno == EINVAL;
	return unsupported && fsync(fd) == 0;
}

bool platform_sync_file_system(int fd)
{
	return fsync_volume_np(fd, SYNC_VOLUME_FULLSYNC | SYNC_VOLUME_WAIT) == 0;
}

#else /* Linux */

#include <sys/resource.h>
#include <sys/syscall.h>

#define MOMENT_US (50 * G_TIME_SPAN_MILLISECOND)

/* The fields of /proc/PID/stat, counted from the name. */
enum {
	STAT_STATE = 1,
	STAT_GROUP = 3,
	STAT_FOREGROUND_GROUP = 6,
	STAT_START_TIME = 20,
};

static char *read_own_path(void)
{
	return g_file_read_link("/proc/self/exe", NULL);
}

static GArray *list_pids(void)
{
	GArray *pids = g_array_new(false, false, sizeof(pid_t));
	g_auto(GStrv) names = folder_list("/proc");
	EACH_STRING (name, names) {
		pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);
		if (pid > 0)
			g_array_append_val(pids, pid);
	}
	return pids;
}

static bool read_process(pid_t pid, ProcessFacts *process)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/stat", (int)pid);
	g_autofree char *status = NULL;
	g_autofree char *boot = NULL;
	if (!g_file_get_contents(path, &status, NULL, NULL) ||
	    !g_file_get_contents("/proc/sys/kernel/random/boot_id", &boot, NULL, NULL))
		return false;
	/* The name is in parentheses, and may hold any character. */
	const char *name_start = strchr(status, '(');
	const char *name_end = strrchr(status, ')');
	if (!name_start || !name_end)
		return false;
	g_auto(GStrv) fields = g_strsplit(name_end, " ", STAT_START_TIME + 2);
	if (g_strv_length(fields) <= STAT_START_TIME)
		return false;
	g_strlcpy(process->name, name_start + 1, MIN(sizeof process->name, (size_t)(name_end - name_start)));
	g_snprintf(process->started, sizeof process->started, "%s@%s", fields[STAT_START_TIME], g_strchomp(boot));
	process->group = (pid_t)g_ascii_strtoll(fields[STAT_GROUP], NULL, 10);
	process->foreground_group = (pid_t)g_ascii_strtoll(fields[STAT_FOREGROUND_GROUP], NULL, 10);
	process->stopped = *fields[STAT_STATE] == 'T';
	return !strchr("ZX", *fields[STAT_STATE]);
}

static char *read_environment(pid_t pid, size_t *size)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/environ", (int)pid);
	char *environment = NULL;
	return g_file_get_contents(path, &environment, size, NULL) ? environment : NULL;
}

/* The mark is the limit on file locks: the kernel has long ignored it, and every descendant inherits it. */
static struct rlimit own_limit;

static rlim_t limit_for(const char *entry)
{
	uint64_t hash = UINT64_C(14695981039346656037); /* FNV-1a */
	for (const char *at = entry; *at; at++)
		hash = (hash ^ (guchar)*at) * UINT64_C(1099511628211);
	return (rlim_t)(hash >> 1);
}

/* The newest mark, and the last pid that the kernel had given out when it was made. */
static struct {
	rlim_t limit;
	pid_t last_pid;
	int64_t at_us;
} newest_mark;

/* 0 if the kernel does not tell. */
static pid_t read_last_pid(void)
{
	g_autofree char *text = file_read_text_at(AT_FDCWD, "/proc/sys/kernel/ns_last_pid", 0);
	return (pid_t)g_ascii_strtoll(text, NULL, 10);
}

/* No process up to this pid has the mark. Pids rise until they wrap, and cannot go all the way round in a moment. */
static pid_t last_pid_before(const char *entry)
{
	bool is_new = newest_mark.limit == limit_for(entry) && g_get_monotonic_time() - newest_mark.at_us < MOMENT_US;
	return is_new && read_last_pid() > newest_mark.last_pid ? newest_mark.last_pid : 0;
}

void platform_mark_children(const char *entry)
{
	newest_mark.limit = limit_for(entry);
	newest_mark.last_pid = read_last_pid();
	newest_mark.at_us = g_get_monotonic_time();
	getrlimit(RLIMIT_LOCKS, &own_limit);
	setrlimit(RLIMIT_LOCKS, &(struct rlimit){ limit_for(entry), own_limit.rlim_max });
}

void platform_unmark_children(void)
{
	setrlimit(RLIMIT_LOCKS, &own_limit);
}

static bool has_inherited_mark(pid_t pid, const char *entry)
{
	struct rlimit limit;
	if (prlimit(pid, RLIMIT_LOCKS, NULL, &limit) != 0 || limit.rlim_cur != limit_for(entry))
		return false;
	/* A process that has ended keeps its limits until it is reaped. */
	ProcessFacts process;
	return read_process(pid, &process);
}

int platform_exit_descriptor(G_GNUC_UNUSED pid_t pid)
{
#ifdef SYS_pidfd_open
	return (int)syscall(SYS_pidfd_open, pid, 0);
#else
	return -1;
#endif
}

bool platform_sync(int fd)
{
	return fsync(fd) == 0;
}

bool platform_sync_file_system(int fd)
{
	return syncfs(fd) == 0;
}

#endif

char *platform_executable(void)
{
	char *path = read_own_path();
	if (!path)
		path = child_find_program("raphael", NULL, NULL);
	return path ? path : g_strdup("raphael");
}

char *platform_process_identity(pid_t pid)
{
	ProcessFacts process;
	return read_process(pid, &process) ? g_strdup(process.started) : NULL;
}

GStrv platform_foreground_programs(pid_t pid)
{
	ProcessFacts own;
	if (!read_process(pid, &own))
		return NULL;
	g_autoptr(GArray) pids = list_pids();
	GStrv programs = NULL;
	for (guint i = 0; i < pids->len; i++) {
		ProcessFacts other;
		if (!read_process(g_array_index(pids, pid_t, i), &other))
			continue;
		if (other.group == own.foreground_group && !other.stopped)
			strings_add(&programs, other.name);
	}
	return programs;
}

static bool is_marked(pid_t pid, const char *entry)
{
	if (has_inherited_mark(pid, entry))
		return true;
	size_t size = 0;
	g_autofree char *environment = read_environment(pid, &size);
	return environment && memmem(environment, size, entry, strlen(entry) + 1);
}

int platform_signal_marked(const char *entry, int number)
{
	g_autoptr(GArray) pids = list_pids();
	pid_t older = MAX(last_pid_before(entry), 1);
	int count = 0;
	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);
		if (pid > older && pid != getpid() && is_marked(pid, entry))
			count += kill(pid, number) == 0;
	}
	return count;
}
