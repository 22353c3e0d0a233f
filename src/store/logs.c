#include "store/logs.h"

#include "base/hash.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

bool logs_store(const char *folder, Evidence *evidence, const GString *log, GError **error)
{
	evidence->log_sha256 = hash_bytes(log->str, log->len);
	evidence->log = g_strdup_printf(LOGS_FOLDER "/%s-%.16s.log", evidence->predicate, evidence->log_sha256);
	if (logs_intact(folder, evidence))
		return true;
	g_autofree char *logs = g_build_filename(folder, LOGS_FOLDER, NULL);
	g_autofree char *path = g_build_filename(folder, evidence->log, NULL);
	if (mkdir(logs, 0777) != 0 && errno != EEXIST)
		return fail_errno(error, "create", logs);
	return file_replace(path, log->str, log->len, 0666, error);
}

GString *logs_read(const char *folder, const Evidence *evidence)
{
	g_autofree char *path = evidence->log ? g_build_filename(folder, evidence->log, NULL) : NULL;
	g_auto(Fd) fd = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
	g_autoptr(GString) log = g_string_new(NULL);
	if (fd < 0 || !fd_read_all(fd, log, LOG_MAX_BYTES))
		return NULL;
	g_autofree char *hash = hash_bytes(log->str, log->len);
	return text_equal(hash, evidence->log_sha256) ? g_steal_pointer(&log) : NULL;
}

bool logs_intact(const char *folder, const Evidence *evidence)
{
	g_autoptr(GString) log = logs_read(folder, evidence);
	return log != NULL;
}
