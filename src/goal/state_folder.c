#include "goal/state_folder.h"

#include "base/clock.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "core/ownership.h"

#include <fcntl.h>
#include <unistd.h>

/* One more snapshot can add as much again. */
#define WARNING_BYTES INT64_C(450000000)

enum {
	TIME_PER_MEASURING = 100,
};

bool state_folder_protect(const Goal *goal, GError **error)
{
	static const char HEAD[] = "ref: refs/heads/none\n";
	g_autofree char *head = goal_path(goal, ".git/HEAD");
	g_autofree char *objects = goal_path(goal, ".git/objects");
	g_autofree char *refs = goal_path(goal, ".git/refs");
	g_autofree char *found = file_read_text_at(AT_FDCWD, head, 0);
	if (g_str_equal(found, HEAD))
		return true;
	return folder_make(objects, error) && folder_make(refs, error) && file_write(head, HEAD, strlen(HEAD), error);
}

static char *removal_note(const char *root, const char *request_key)
{
	g_autofree char *subject = g_strjoin("\n", root, request_key, NULL);
	g_autofree char *name = hash_bytes(subject, strlen(subject));
	return g_build_filename(g_get_user_data_dir(), "raphael", "removed", name, NULL);
}

void state_folder_note_if_removed(const Goal *goal)
{
	const State *state = goal->state;
	if (access(goal->store->state_path, F_OK) == 0 || ownership_is_quiet(state))
		return;
	g_autofree char *path = removal_note(goal->root, state->request_key);
	g_autofree char *folder = g_path_get_dirname(path);
	g_autoptr(GError) fault = NULL;
	const char *id = state->contract->goal_id;
	if (!folder_make(folder, &fault) || !file_replace(path, id, strlen(id), 0666, &fault))
		goal_say(goal, "warning: the same command would start with a new budget: %s", fault->message);
}

bool state_folder_require_not_removed(const char *root, const char *request_key, bool fresh, GError **error)
{
	g_autofree char *path = removal_note(root, request_key);
	if (fresh)
		unlink(path);
	g_autofree char *id = file_read_text_at(AT_FDCWD, path, 0);
	if (!*id)
		return true;
	g_autofree char *state_path = g_build_filename(root, STATE_FOLDER, id, STATE_FILE, NULL);
	if (access(state_path, F_OK) == 0) { /* it had only been moved, and is back with its spend */
		unlink(path);
		return true;
	}
	return fail(error, EXIT_STATE, "state-removed",
	            "the state of goal %s was removed while its agent was at work, and with it the record of what was "
	            "spent. Look over the work tree, then start anew with --fresh.",
	            id);
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the goal's folder
static int64_t measure(const char *folder)
{
	int64_t bytes = 0;
	g_auto(GStrv) names = folder_list(folder);
	EACH_STRING (name, names) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		struct stat info;
		if (lstat(path, &info) == 0)
			bytes += S_ISDIR(info.st_mode) ? measure(path) : info.st_size;
	}
	return bytes;
}

void state_folder_check_size(Goal *goal)
{
	int64_t began_us = g_get_monotonic_time();
	if (began_us < goal->next_measuring_us)
		return;
	int64_t bytes = measure(goal->store->folder);
	goal->next_measuring_us = began_us + TIME_PER_MEASURING * (g_get_monotonic_time() - began_us);
	if (bytes < WARNING_BYTES)
		return;
	goal->next_measuring_us = INT64_MAX;
	g_autofree char *size = g_format_size((guint64)bytes);
	goal_say(goal,
	         "warning: the goal's folder, %s, holds %s, and may soon pass 1 GB. It keeps copies of uncommitted "
	         "files: commit the large ones, or leave them out with --ignore.",
	         goal->store->folder, size);
}
