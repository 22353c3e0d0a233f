#include "intake/paths.h"

#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"

typedef struct {
	const char *name; /* for messages */
	const ListOption *given;
	bool takes_globs;
	bool anchored;       /* a glob starts where it was typed, even without a slash */
	bool may_be_missing; /* a path that does not exist draws no warning */
} PathOption;

char *paths_find_in_project(const char *path, const char *root)
{
	g_autofree char *here = g_get_current_dir();
	g_autofree char *real = path_resolve(path, here);
	g_autofree char *relative = path_relative_to(real, root);
	return relative && !path_is_reserved(relative) ? g_steal_pointer(&relative) : NULL;
}

/* From the folder `start`, as a shell would complete it; from the root if only that exists. */
static char *locate(const Request *request, const char *start, const char *typed)
{
	g_autofree char *folder = g_canonicalize_filename(start, request->root);
	g_autofree char *near = g_canonicalize_filename(typed, folder);
	g_autofree char *far = g_canonicalize_filename(typed, request->root);
	bool only_far = !g_file_test(near, G_FILE_TEST_EXISTS) && g_file_test(far, G_FILE_TEST_EXISTS);
	char *path = path_relative_to(only_far ? far : near, request->root);
	if (path)
		return path;
	/* It may reach the project through a symlink. */
	g_autofree char *real = path_resolve(typed, folder);
	return path_relative_to(real, request->root);
}

static char *read_path(const Request *request, const PathOption *option, const char *typed, GError **error)
{
	const char *start = request_folder_for(request, option->given->origin);
	bool is_glob = option->takes_globs && !pattern_is_path(typed);
	const char *slash = strchr(typed, '/');
	bool matches_at_any_depth = !slash || !slash[1] || *typed == '!' || g_str_has_prefix(typed, "**/");
	if (is_glob && !option->anchored && (matches_at_any_depth || (*typed != '/' && g_str_equal(start, "."))))
		return g_strdup(typed);
	g_autofree char *path = locate(request, start, typed);
	if (path && !path_is_reserved(path))
		return g_steal_pointer(&path);
	error_set(error, EXIT_USAGE, "bad-path", "--%s %s is %s. Name a path in %s.", option->name, typed,
	          path ? "in .git or " STATE_FOLDER ", which no goal may change" : "outside the project",
	          request->root);
	return NULL;
}

static bool read_paths(Request *request, const PathOption *option, GStrv *paths, GError **error)
{
	EACH_STRING (typed, option->given->value) {
		g_autofree char *path = read_path(request, option, typed, error);
		if (!path)
			return false;
		g_autofree char *absolute = g_build_filename(request->root, path, NULL);
		bool exists = g_file_test(absolute, G_FILE_TEST_EXISTS);
		if (!option->takes_globs && !exists && strchr(path, '*'))
			return fail(error, EXIT_USAGE, "bad-path",
			            "--%s takes files and folders, and %s is a glob. Name the folder, or use --freeze.",
			            option->name, typed);
		if (!exists && pattern_is_path(path) && !option->may_be_missing)
			request_tell(request, "warning: --%s %s names nothing that exists yet", option->name, typed);
		strings_add(paths, path);
	}
	return true;
}

static bool read_reference(Request *request, GError **error)
{
	const char *typed = request->options->reference.value;
	if (!typed)
		return true;
	if (!g_file_test(typed, G_FILE_TEST_IS_REGULAR))
		return fail(error, EXIT_USAGE, "unreadable-file", "--reference %s is not a file. Check the path.",
		            typed);
	request->reference = paths_find_in_project(typed, request->root);
	if (request->reference)
		strings_add(&request->freeze, request->reference);
	else
		request->reference = g_canonicalize_filename(typed, NULL);
	return true;
}

bool paths_read_options(Request *request, GError **error)
{
	g_auto(GStrv) allowed = NULL, prohibited = NULL, ignore = NULL;
	const RequestOptions *options = request->options;
	const PathOption allow = { "allow", &options->allow };
	const PathOption prohibit = { "prohibit", &options->prohibit };
	const PathOption ignored = { "ignore", &options->ignore, .takes_globs = true, .may_be_missing = true };
	const PathOption freeze = { "freeze", &options->freeze, .takes_globs = true };
	const PathOption unfreeze = { "unfreeze", &options->unfreeze, .takes_globs = true };
	const PathOption results = { "results", &options->results, .takes_globs = true, .anchored = true,
		                     .may_be_missing = true };
	if (!read_paths(request, &allow, &allowed, error) || !read_paths(request, &prohibit, &prohibited, error) ||
	    !read_paths(request, &ignored, &ignore, error) || !read_paths(request, &freeze, &request->freeze, error) ||
	    !read_paths(request, &unfreeze, &request->unfreeze, error) ||
	    !read_paths(request, &results, &request->results, error))
		return false;
	if (strings_contain(request->results, "."))
		return fail(
		        error, EXIT_USAGE, "bad-path",
		        "--results names the whole project. Name the JUnit XML files, as in --results 'build/*.xml'.");
	if (!allowed)
		strings_add(&allowed, ".");
	EACH_STRING (path, allowed)
		if (path_within_any(path, prohibited))
			return fail(error, EXIT_USAGE, "bad-path",
			            "%s is allowed, but lies at or under a --prohibit path, which wins. Prohibit less.",
			            g_str_equal(path, ".") ? "the project" : path);
	request->scope = json_pack("{so so so}", "allowed", json_strings(allowed), "prohibited",
	                           json_strings(prohibited), "ignore", json_strings(ignore));
	return read_reference(request, error);
}

static bool check_inside(char *const *paths, const char *root, GHashTable *seen, GError **error)
{
	EACH_STRING (path, paths) {
		g_autofree char *real = g_hash_table_add(seen, (char *)path) ? path_resolve(path, root) : NULL;
		if (real && !path_within(real, root))
			return fail(error, EXIT_USAGE, "outside-project",
			            "the path %s leads outside the project, to %s. Name a path that stays in %s.", path,
			            real, root);
	}
	return true;
}

bool paths_check_inside(const Contract *contract, const char *root, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
	EACH (const Task, task, contract->tasks)
		if (!check_inside(task->scope, root, seen, error))
			return false;
	EACH (const Predicate, predicate, contract->predicates)
		if (!check_inside((char *[]){ predicate->cwd, NULL }, root, seen, error))
			return false;
	return check_inside(contract->scope.allowed, root, seen, error) &&
	       check_inside(contract->scope.prohibited, root, seen, error);
}
