#include "intake/frozen.h"

#include "base/path.h"
#include "base/text.h"
#include "intake/scripts.h"
#include "tree/tree.h"

#include <fnmatch.h>

/* Names of test folders (ending in a slash) and test files. A file counts for the first that it matches. */
/* clang-format off */
static const char *const TEST_NAMES[] = {
	"tests/", "test/", "Tests/", "__tests__/", "__snapshots__/", "testdata/", "androidTest/", "e2e/", "*.Tests/",
	"*.test.*", "*.spec.*", "*.e2e-spec.*", "*.cy.*", "*.test-d.ts", "*_test.*", "*_tests.*", "*_unittest.*",
	"*-test.js", "*-test.ts", "*_spec.rb", "*_spec.lua", "*_spec.sh", "*Spec.js", "*Spec.scala", "*Spec.hs",
	"test_*.py", "test_*.c", "test_*.cc", "test_*.cpp", "test_*.rb", "test_*.sh", "test-*.c", "test-*.js", "test-*.sh",
	"conftest.py", "tests.py", "test.py", "test.js", "test.mjs", "test.cjs", "test.ts", "test.c", "tests.c", "tests.rs",
	"*Test.java", "*Tests.java", "*Test.kt", "*Test.php", "*Test.cs", "*Tests.cs", "*Tests.swift", "*.Tests.ps1",
	"*.bats", "*.feature", "*.t", "*.snap", "*.golden", NULL,
};
/* clang-format on */

/* A new test must be entered in these, and a change to them is suspect anyway. */
static const char *const TEST_REGISTERS[] = { "CMakeLists.txt", "meson.build", "Makefile.am", "Makefile", NULL };

static bool name_matches(const char *glob, const char *name)
{
	if (*glob != '*' && *glob != *name)
		return false;
	return fnmatch(glob, name, 0) == 0;
}

static const char *find_test_name(const char *path)
{
	for (const char *name = path; *name;) {
		size_t length = strcspn(name, "/");
		length += name[length] == '/';
		g_autofree char *part = g_strndup(name, length);
		bool is_folder = part[length - 1] == '/';
		EACH_STRING (glob, TEST_NAMES)
			if (g_str_has_suffix(glob, "/") == is_folder && name_matches(glob, part))
				return glob;
		name += length;
	}
	return NULL;
}

static void add_once(GStrv *patterns, const char *prefix, const char *name)
{
	g_autofree char *pattern = g_strconcat(prefix, name, NULL);
	if (!strings_contain(*patterns, pattern))
		strings_add(patterns, pattern);
}

static GStrv find_test_patterns(char *const *files)
{
	GStrv patterns = NULL;
	g_auto(GStrv) exceptions = NULL;
	EACH_STRING (path, files) {
		const char *glob = find_test_name(path);
		if (!glob)
			continue;
		add_once(&patterns, strchr(glob, '*') ? "" : "**/", glob);
		const char *slash = strrchr(path, '/');
		if (slash && g_strv_contains(TEST_REGISTERS, slash + 1))
			add_once(&exceptions, "!**/", slash + 1);
	}
	EACH_STRING (exception, exceptions)
		strings_add(&patterns, exception);
	return patterns;
}

bool frozen_find(Request *request, GError **error)
{
	g_auto(GStrv) files = tree_list_files(request->root, error);
	if (!files)
		return false;
	request->test_patterns = find_test_patterns(files);
	/* The worker is shown what is frozen, so the script of a hidden check cannot be among it. */
	json_auto_t *commands = json_array();
	EACH_JSON (predicate, request->predicates)
		if (!json_get_bool(predicate, "hidden"))
			json_array_append(commands, (json_t *)predicate);
	if (request->check_wrapper)
		json_array_append_new(
		        commands,
		        json_pack("{so so}", "command", json_strings(request->check_wrapper), "cwd",
		                  json_text(request_folder_for(request, request->options->check_wrapper.origin))));
	request->scripts = scripts_named(commands, request->root, files);
	return true;
}

/* The patterns, less what --unfreeze takes from them. */
static json_t *except_unfrozen(const Request *request, char *const *patterns)
{
	json_t *entries = json_strings(patterns);
	EACH_STRING (pattern, patterns ? request->unfreeze : NULL) {
		g_autofree char *exception = g_strconcat("!", pattern, NULL);
		json_array_append_new(entries, json_text(exception));
	}
	return entries;
}

json_t *frozen_guarded_entries(const Request *request)
{
	return except_unfrozen(request, request->test_patterns);
}

/* The last match wins: a wide --unfreeze spares neither a narrower --freeze nor a script that it does not name. */
json_t *frozen_entries(const Request *request)
{
	json_t *entries = except_unfrozen(request, request->freeze);
	EACH_STRING (pattern, request->freeze)
		if (path_within_any(pattern, request->unfreeze) && !strings_contain(request->unfreeze, pattern))
			json_array_append_new(entries, json_text(pattern));
	EACH_STRING (script, request->scripts)
		if (!strings_contain(request->unfreeze, script))
			json_array_append_new(entries, json_text(script));
	if (request->list_path && !strings_contain(request->unfreeze, request->list_path))
		json_array_append_new(entries, json_text(request->list_path));
	return entries;
}
