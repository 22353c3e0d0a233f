#include "target.h"

#include "base/file.h"

#include <stdlib.h>

const Target TARGETS[] = {
	{ "acp", feed_acp },
	{ "agent", feed_agent },
	{ "contract", feed_contract },
	{ "hook", feed_hook },
	{ "list", feed_list },
	{ "mcp", feed_mcp },
	{ "options_file", feed_options_file },
	{ "output", feed_output },
	{ "remote", feed_remote },
	{ "settings", feed_settings },
	{ "store", feed_store },
	{ 0 },
};

static char *scratch;

static void remove_scratch(void)
{
	folder_remove(scratch);
}

const char *scratch_folder(void)
{
	if (!scratch) {
		g_autofree char *made = g_dir_make_tmp("raphael-fuzz-XXXXXX", NULL);
		g_assert_nonnull(made);
		scratch = realpath(made, NULL);
		atexit(remove_scratch);
	}
	return scratch;
}

char *scratch_write(const char *name, const GString *content)
{
	char *path = g_build_filename(scratch_folder(), name, NULL);
	g_autofree char *folder = g_path_get_dirname(path);
	(void)remove(path); /* ext4 flushes a file that is overwritten */
	g_assert_true(folder_make(folder, NULL) && file_write(path, content->str, content->len, NULL));
	return path;
}

void assert_answered(const void *result, const GError *error)
{
	g_assert_true(result ? !error : error && *error->message);
}
