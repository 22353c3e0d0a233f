#include "goal/list_file.h"

#include "base/text.h"
#include "core/list_rules.h"
#include "lists/identity.h"
#include "lists/list.h"

TaskList *list_file_read(const Contract *contract, const char *root, GError **error)
{
	g_autofree char *path = g_canonicalize_filename(contract->list.path, root);
	/* Reading a pipe that took its place would never end. */
	if (!g_file_test(path, G_FILE_TEST_IS_REGULAR | G_FILE_TEST_IS_DIR)) {
		error_set(error, EXIT_USAGE, "bad-list", "%s is no longer there", contract->list.path);
		return NULL;
	}
	return list_read(path, contract->list.format, error);
}

char *list_file_digest(const Contract *contract, const char *root)
{
	g_autoptr(TaskList) list = contract->list.path ? list_file_read(contract, root, NULL) : NULL;
	return list ? list_digest(list) : NULL;
}

bool list_file_is_only_ticked(const State *state, const Workspace *workspace)
{
	if (!state->list_digest || !list_was_changed(state->contract, &workspace->facts))
		return false;
	g_autofree char *digest = list_file_digest(state->contract, workspace->root);
	return text_equal(digest, state->list_digest);
}

bool list_file_drop_ticks(const State *state, Workspace *copy, GError **error)
{
	if (!list_file_is_only_ticked(state, copy))
		return true;
	g_auto(GStrv) ticked = NULL;
	EACH_STRING (path, copy->facts.altered)
		if (list_holds_path(state->contract, path))
			strings_add(&ticked, path);
	if (!ticked)
		return true;
	return tree_restore(copy->tree, copy->scan, ticked, NULL, error) && workspace_scan(copy, TREE_CACHED, error);
}
