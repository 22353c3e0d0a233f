#include "steps/workspace_setup.h"

#include "base/child.h"
#include "base/platform.h"
#include "base/text.h"
#include "git/local_files.h"
#include "steps/relocate.h"
#include "steps/user_commands.h"

#include <errno.h>
#include <sys/stat.h>

enum {
	POLL_MS = 100,
};

/* From the top of the checkout to the top of the worktree. */
typedef struct {
	const WorkspaceSetup *setup;
	const char *from, *to;
} Copying;

/* Gives each new folder the mode of its original. `*usable` is false if a file or a link is in the way. */
static bool make_parents(const Copying *copying, const char *path, bool *usable, GError **error)
{
	*usable = true;
	for (const char *slash = path; *usable && (slash = strchr(slash + 1, '/'));) {
		g_autofree char *part = g_strndup(path, (size_t)(slash - path));
		g_autofree char *source = g_build_filename(copying->from, part, NULL);
		g_autofree char *target = g_build_filename(copying->to, part, NULL);
		struct stat info;
		if (lstat(target, &info) == 0)
			*usable = S_ISDIR(info.st_mode);
		else if (stat(source, &info) != 0 || mkdir(target, (info.st_mode & 0777) | S_IRWXU) != 0)
			return fail_errno(error, "create", target);
	}
	return true;
}

static void keep_complaint(G_GNUC_UNUSED ChildStream stream, const char *bytes, size_t size, void *data)
{
	GString *complaint = data;
	if (complaint->len < LINE_MAX_BYTES)
		g_string_append_len(complaint, bytes, (gssize)size);
}

/* In a process of its own, since it may take minutes while agents have to be watched. */
static bool run_copy(const WorkspaceSetup *setup, const char *source, const char *target, GError **error)
{
	g_autoptr(GString) complaint = g_string_new(NULL);
	ChildSpec spec = { .argv = (const char *[]){ PLATFORM_COPY_COMMAND, source, target, NULL },
		           .registry = setup->registry,
		           .on_output = keep_complaint,
		           .data = complaint };
	g_autoptr(Child) child = child_start(&spec, error);
	if (!child)
		return false;
	const Observer *observer = setup->observer;
	while (!child_result(child)) {
		child_poll(&child, 1, POLL_MS);
		if (observer_interrupts(observer))
			return fail(error, EXIT_REFUSED, "interrupted", "the copying of %s was interrupted.", source);
	}
	if (child_result(child)->exit_code == 0)
		return true;
	g_autofree char *why = text_preview(complaint->str, LINE_MAX_BYTES);
	return fail(error, EXIT_USAGE, "cannot-copy",
	            "cannot copy %s into the new worktree: %s. Mend that, or have --setup make it.", source, why);
}

/* `copied` gets the paths that were not there yet. */
static bool copy_missing(const Copying *copying, char *const *paths, GStrv *copied, GError **error)
{
	EACH_STRING (path, paths) {
		g_autofree char *source = g_build_filename(copying->from, path, NULL);
		g_autofree char *target = g_build_filename(copying->to, path, NULL);
		struct stat info;
		bool usable = false;
		if (lstat(target, &info) == 0)
			continue;
		if (!make_parents(copying, path, &usable, error))
			return false;
		if (!usable)
			continue;
		if (!run_copy(copying->setup, source, target, error) ||
		    !relocate(copying->from, copying->to, path, error))
			return false;
		strings_add(copied, path);
	}
	return true;
}

bool workspace_set_up(const WorkspaceSetup *setup, GError **error)
{
	g_autofree char *from = tree_find_root(setup->checkout);
	g_autofree char *to = tree_find_root(setup->root);
	Copying copying = { setup, from, to };
	g_auto(GStrv) copied = NULL;
	g_auto(GStrv) included = local_files_included(from, setup->checkout, error);
	if (!included || !copy_missing(&copying, included, &copied, error))
		return false;
	if (setup->command &&
	    !shell_set_up(setup->command, setup->root, setup->slot, setup->registry, setup->observer, error))
		return false;
	g_auto(GStrv) dependencies = local_files_dependencies(from, error);
	if (!dependencies || !copy_missing(&copying, dependencies, &copied, error))
		return false;
	g_autofree char *named = strings_summary(copied, SHOWN_ITEMS);
	if (copied)
		observer_say(setup->observer, "copied into the worktree: %s", named);
	return true;
}

void workspace_warn_of_checkout(const char *checkout, const Observer *observer)
{
	g_autofree char *top = tree_find_root(checkout);
	g_auto(GStrv) warnings = relocate_python_warnings(top, checkout);
	EACH_STRING (warning, warnings)
		observer_say(observer, "warning: %s", warning);
}
