#include "base/text.h"
#include "commands/command.h"
#include "goal/project.h"
#include "goal/status.h"
#include "view/summary.h"

/* "name" is what --goal takes: the id, with a number after it where a later goal took the id. */
static json_t *entry_of(const char *folder, bool latest)
{
	static const char *const KEYS[] = { "goal_id",    "outcome",      "reason", "continuation", "phase",
		                            "active",     "hold",         "runner", "objective",    "counters",
		                            "created_at", "completed_at", NULL };
	g_autoptr(Goal) goal = goal_new(folder);
	g_autoptr(GError) fault = NULL;
	g_autofree char *name = g_path_get_basename(folder);
	json_auto_t *status = goal_read(goal, &fault) ? goal_status(goal) : NULL;
	json_t *entry = json_pack("{so so sb so}", "name", json_text(name), "state", json_text(goal->store->state_path),
	                          "latest", latest, "damage", json_text(fault ? fault->message : NULL));
	EACH_STRING (key, KEYS)
		json_object_set(entry, key, status ? json_object_get(status, key) : json_null());
	return entry;
}

static int newest_first(const void *a, const void *b)
{
	const json_t *first = *(json_t *const *)a, *second = *(json_t *const *)b;
	int by_pointer = json_get_bool(second, "latest") - json_get_bool(first, "latest");
	return by_pointer ? by_pointer
	                  : g_strcmp0(json_get_string(second, "created_at"), json_get_string(first, "created_at"));
}

static json_t *list_run(Invocation *invocation, GError **error)
{
	const char *project = json_get_string(invocation->args, "project");
	if (project && !g_file_test(project, G_FILE_TEST_IS_DIR)) {
		error_set(error, EXIT_USAGE, "no-project", "%s is not a folder. Check the path after --project.",
		          project);
		return NULL;
	}
	g_autofree char *start = g_canonicalize_filename(project ? project : ".", NULL);
	g_autofree char *root = project_find_root(start);
	g_autofree char *latest = root ? project_latest_folder(root) : NULL;
	g_auto(GStrv) folders = root ? project_goal_folders(root) : NULL;
	g_autoptr(GPtrArray) entries = g_ptr_array_new();
	EACH_STRING (folder, folders)
		g_ptr_array_add(entries, entry_of(folder, text_equal(folder, latest)));
	g_ptr_array_sort(entries, newest_first);
	json_t *goals = json_array();
	EACH (json_t, entry, entries)
		json_array_append_new(goals, entry);
	return json_pack("{so}", "goals", goals);
}

static void list_render(const Invocation *invocation, const json_t *result, GString *out)
{
	view_goals(json_object_get(result, "goals"), invocation->colour, invocation->columns, out);
}

static const Param LIST_PARAMS[] = {
	{ "project", PARAM_PATH, 0, "DIR", "The project (default: the nearest at or above this folder)" },
	{ 0 },
};

const Command LIST_COMMANDS[] = {
	{
	        .name = "list",
	        .section = SECTION_VIEW,
	        .flags = COMMAND_READ_ONLY | COMMAND_MCP_TOOL,
	        .summary = "List the project's goals, the newest first",
	        .description = "The first is the one that commands mean by default; --goal NAME chooses another.",
	        .params = { LIST_PARAMS },
	        .run = list_run,
	        .render = list_render,
	},
	{ 0 },
};
