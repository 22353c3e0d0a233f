/* A folder of its own for each test. Not G_TEST_OPTION_ISOLATE_DIRS, which leaks in GLib 2.74. */
#pragma once
#include "base/file.h"

static char *scratch;

static inline void run_with_scratch(const void *test)
{
	scratch = g_dir_make_tmp("raphael-XXXXXX", NULL);
	g_assert_nonnull(scratch);
	((GTestFunc)test)();
	folder_remove(scratch);
	g_clear_pointer(&scratch, g_free);
}

static inline void add_with_scratch(const char *path, GTestFunc test)
{
	g_test_add_data_func(path, (const void *)test, run_with_scratch);
}
