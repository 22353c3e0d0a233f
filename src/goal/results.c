#include "goal/results.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/signals.h"
#include "base/stamp.h"
#include "base/text.h"

enum {
	MAX_FILE_MIB = 64,
	CLOCK_TICK_MS = 20, /* within one, a file that is written again keeps its times */
};

struct Results {
	const char *root;
	char *const *globs;
	GHashTable *stamps; /* by path from the root */
};

/* Adds the files at or below `path` that match. `depth` is how many more folders the glob can pass through. */
// NOLINTNEXTLINE(misc-no-recursion): as deep as the folders are
static void collect(const char *root, const char *path, const char *glob, size_t depth, GStrv *found)
{
	g_autofree char *absolute = g_build_filename(root, path, NULL);
	if (!g_file_test(absolute, G_FILE_TEST_IS_DIR)) {
		if (g_file_test(absolute, G_FILE_TEST_IS_REGULAR) &&
		    patterns_match((char *[]){ (char *)glob, NULL }, path))
			strings_add(found, path);
		return;
	}
	g_auto(GStrv) names = depth > 0 ? folder_list(absolute) : NULL;
	EACH_STRING (name, names) {
		g_autofree char *below = *path ? g_build_filename(path, name, NULL) : g_strdup(name);
		g_autofree char *below_absolute = g_build_filename(root, below, NULL);
		bool is_linked_folder = g_file_test(below_absolute, G_FILE_TEST_IS_SYMLINK) &&
		                        g_file_test(below_absolute, G_FILE_TEST_IS_DIR);
		if (!is_linked_folder && !path_is_reserved(name) && !text_equal(name, "node_modules"))
			collect(root, below, glob, depth - 1, found);
	}
}

/* The search starts at the part of the glob that has no wildcard. */
static GStrv find_files(const char *root, const char *glob)
{
	GStrv found = NULL;
	const char *wildcard = strpbrk(glob, "*?[");
	if (!wildcard) {
		collect(root, glob, glob, 0, &found);
		return found;
	}
	const char *slash = g_strrstr_len(glob, wildcard - glob, "/");
	g_autofree char *folder = g_strndup(glob, slash ? (size_t)(slash - glob) : 0);
	size_t depth = strstr(glob, "**") ? SIZE_MAX : 1;
	for (const char *at = wildcard; *at && depth < SIZE_MAX; at++)
		depth += *at == '/';
	collect(root, folder, glob, depth, &found);
	return found;
}

static bool stat_file(const char *root, const char *path, struct stat *info)
{
	g_autofree char *absolute = g_build_filename(root, path, NULL);
	return stat(absolute, info) == 0;
}

Results *results_before_run(const char *root, char *const *globs)
{
	Results *results = g_new(Results, 1);
	*results = (Results){ root, globs, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free) };
	bool just_written = false;
	EACH_STRING (glob, globs) {
		g_auto(GStrv) paths = find_files(root, glob);
		EACH_STRING (path, paths) {
			struct stat info;
			if (!stat_file(root, path, &info))
				continue;
			uint64_t stamp = stamp_of(&info);
			g_hash_table_insert(results->stamps, g_strdup(path), g_memdup2(&stamp, sizeof stamp));
			just_written |= !stamp_if_settled(&info, clock_now_ms());
		}
	}
	if (just_written)
		signals_sleep(CLOCK_TICK_MS);
	return results;
}

void results_free(Results *results)
{
	g_hash_table_unref(results->stamps);
	g_free(results);
}

static bool read_file(const char *root, const char *path, const struct stat *info, OutputReading *reading,
                      GError **error)
{
	if ((size_t)info->st_size > MAX_FILE_MIB * MIB)
		return fail(
		        error, EXIT_USAGE, "bad-results",
		        "the results file %s is too large (over %d MiB); have the runner leave the tests' output out",
		        path, MAX_FILE_MIB);
	g_autofree char *absolute = g_build_filename(root, path, NULL);
	g_autoptr(GString) text = file_read_input(absolute, MAX_FILE_MIB * MIB, error);
	return text && output_add_junit(reading, text->str, text->len, path, error);
}

bool results_read(const Results *before, OutputReading *reading, GError **error)
{
	g_autoptr(GHashTable) done = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	EACH_STRING (glob, before->globs) {
		g_auto(GStrv) paths = find_files(before->root, glob);
		bool any_fresh = false;
		if (!paths)
			return fail(error, EXIT_USAGE, "bad-results", "the results file is missing: nothing matches %s",
			            glob);
		EACH_STRING (path, paths) {
			struct stat info;
			const uint64_t *stamp = g_hash_table_lookup(before->stamps, path);
			if (!stat_file(before->root, path, &info) || (stamp && *stamp == stamp_of(&info)))
				continue;
			any_fresh = true;
			if (g_hash_table_add(done, g_strdup(path)) &&
			    !read_file(before->root, path, &info, reading, error))
				return false;
		}
		if (!any_fresh)
			return fail(error, EXIT_USAGE, "bad-results",
			            "the results file %s is stale: this run did not write it", paths[0]);
	}
	return true;
}
