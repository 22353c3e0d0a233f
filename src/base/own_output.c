#include "base/own_output.h"

#include "base/file.h"
#include "base/text.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
	MAX_PIPES = 16,
};

typedef struct {
	GStrv files;
	struct stat pipes[MAX_PIPES];
	size_t pipe_count;
} OutputSearch;

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static void add_pipe(OutputSearch *search, const struct stat *pipe)
{
	for (size_t i = 0; i < search->pipe_count; i++)
		if (same_file(&search->pipes[i], pipe))
			return;
	if (search->pipe_count < MAX_PIPES)
		search->pipes[search->pipe_count++] = *pipe;
}

/* A link under /proc/PID/fd has the write bit if its descriptor is open for writing. */
static void follow_descriptor(OutputSearch *search, const char *pid, const char *fd)
{
	g_autofree char *link = g_strdup_printf("/proc/%s/fd/%s", pid, fd);
	struct stat descriptor, target;
	if (lstat(link, &descriptor) != 0 || !(descriptor.st_mode & S_IWUSR) || stat(link, &target) != 0)
		return;
	if (S_ISFIFO(target.st_mode))
		add_pipe(search, &target);
	g_autofree char *path = S_ISREG(target.st_mode) && target.st_nlink ? g_file_read_link(link, NULL) : NULL;
	if (path && !strings_contain(search->files, path))
		strings_add(&search->files, path);
}

/* Only a process whose stdin it is: a program that merely started us has other files open that are not our output. */
static void follow_pipe(OutputSearch *search, const struct stat *pipe, char *const *pids)
{
	EACH_STRING (pid, pids) {
		if (!g_ascii_isdigit(*pid))
			continue;
		g_autofree char *input = g_strdup_printf("/proc/%s/fd/0", pid);
		struct stat info;
		if (stat(input, &info) != 0 || !same_file(&info, pipe))
			continue;
		g_autofree char *folder = g_path_get_dirname(input);
		g_auto(GStrv) descriptors = folder_list(folder);
		EACH_STRING (fd, descriptors)
			follow_descriptor(search, pid, fd);
	}
}

GStrv own_output_files(void)
{
	OutputSearch search = { 0 };
	follow_descriptor(&search, "self", G_STRINGIFY(STDOUT_FILENO));
	follow_descriptor(&search, "self", G_STRINGIFY(STDERR_FILENO));
	g_auto(GStrv) pids = search.pipe_count ? folder_list("/proc") : NULL;
	for (size_t i = 0; i < search.pipe_count; i++)
		follow_pipe(&search, &search.pipes[i], pids);
	return search.files;
}
