/* The commands that are about all of a project's goals: list and prune. */
#include "base/text.h"
#include "commands/command.h"
#include "goal/lookup.h"
#include "goal/status.h"
#include "steps/prune.h"
#include "view/printer.h"
#include "view/summary.h"

/* `*root` is NULL if there is no goal at or above the folder. */
static bool find_project(const Invocation *invocation, char **root, GError **error)
{
	const char *project = json_get_string(invocation->args, "project");
	if (project && !g_file_test(project, G_FILE_TEST_IS_DIR))
		return fail(error, EXIT_USAGE, "no-project", "%s is not a folder. Check the path after --project.",
		            project);
	g_autofree char *start = g_canonicalize_filename(project ? project : ".", NULL);
	*root = lookup_root(start);
	return true;
}

typedef struct {
	json_t *json;
	bool is_default;
	int64_t created_ms;
} ListRow;

static ListRow row_of(const FoundGoal *found, bool is_default)
{
	static const char *const STATUS_KEYS[] = { "goal_id",    "outcome",      "reason", "continuation", "phase",
		                                   "active",     "hold",         "runner", "objective",    "counters",
		                                   "created_at", "completed_at", NULL };
	g_autoptr(Goal) goal = goal_new(found->folder);
	g_autoptr(GError) fault = NULL;
	goal->store->may_have_moved = true;
	json_auto_t *status = goal_read(goal, &fault) ? goal_status(goal) : NULL;
	bool moved = status && !store_require_unmoved(goal->store, &fault);

	json_t *entry = json_object();
	json_set_text(entry, "name", found->name);
	json_set_text(entry, "state", goal->store->state_path);
	json_object_set_new(entry, "latest", json_boolean(is_default));
	json_set_text(entry, "damage", fault ? fault->message : NULL);
	json_object_set_new(entry, "moved", json_boolean(moved));
	json_set_text(entry, "worktree", found->worktree);
	EACH_STRING (key, STATUS_KEYS)
		json_object_set(entry, key, status ? json_object_get(status, key) : json_null());
	return (ListRow){ entry, is_default, status ? goal->state->created_ms : 0 };
}

static int default_then_newest(const void *a, const void *b)
{
	const ListRow *first = a, *second = b;
	if (first->is_default != second->is_default)
		return first->is_default ? -1 : 1;
	return (first->created_ms < second->created_ms) - (first->created_ms > second->created_ms);
}

static json_t *list_run(Invocation *invocation, GError **error)
{
	g_autofree char *root = NULL;
	if (!find_project(invocation, &root, error))
		return NULL;
	g_autofree char *default_folder = root ? lookup_default(root, NULL) : NULL;
	g_autoptr(GPtrArray) found_goals = root ? lookup_goals(root) : NULL;
	g_autoptr(GArray) rows = g_array_new(false, false, sizeof(ListRow));
	EACH (FoundGoal, found, found_goals) {
		ListRow row = row_of(found, text_equal(found->folder, default_folder));
		g_array_append_val(rows, row);
	}
	g_array_sort(rows, default_then_newest);
	json_t *goals = json_array();
	for (guint i = 0; i < rows->len; i++)
		json_array_append_new(goals, g_array_index(rows, ListRow, i).json);
	return json_pack("{so}", "goals", goals);
}

static void list_render(const Invocation *invocation, const json_t *result, GString *out)
{
	view_goals(json_object_get(result, "goals"), invocation->colour, invocation->columns, out);
}

static const char *const PRUNE_KINDS[] = {
	[PRUNE_GOAL] = "goal",
	[PRUNE_WORKTREE] = "worktree",
	[PRUNE_TEMPORARY] = "temporary",
	NULL,
};

/* clang-format off */
static const RecordType PRUNE_ITEM_RECORD = RECORD(PruneItem,
	FIELD(PruneItem, kind, FIELD_ENUM, .names = PRUNE_KINDS),
	FIELD(PruneItem, name, FIELD_TEXT),
	FIELD(PruneItem, path, FIELD_TEXT),
	FIELD(PruneItem, kept_because, FIELD_TEXT));

typedef struct {
	bool dry_run;
	GPtrArray *removed, *kept; /* PruneItem */
} PruneResult;

static const RecordType PRUNE_RESULT_RECORD = RECORD(PruneResult,
	FIELD(PruneResult, dry_run, FIELD_BOOL),
	FIELD(PruneResult, removed, FIELD_LIST, .type = &PRUNE_ITEM_RECORD),
	FIELD(PruneResult, kept, FIELD_LIST, .type = &PRUNE_ITEM_RECORD));
/* clang-format on */

static json_t *prune_run(Invocation *invocation, GError **error)
{
	bool dry_run = json_get_bool(invocation->args, "dry-run");
	g_autofree char *root = NULL;
	if (!find_project(invocation, &root, error))
		return NULL;
	g_autoptr(GPtrArray) items = root ? prune_project(root, dry_run, error) : g_ptr_array_new();
	if (!items)
		return NULL;
	json_t *removed = json_array(), *kept = json_array();
	EACH (PruneItem, item, items) {
		json_t *entry = record_to_json(&PRUNE_ITEM_RECORD, item);
		json_set_text(entry, "kind", PRUNE_KINDS[item->kind]); /* a record leaves its first value out */
		json_array_append_new(item->kept_because ? kept : removed, entry);
	}
	return json_pack("{sb so so}", "dry_run", dry_run, "removed", removed, "kept", kept);
}

static void put_item(Printer *printer, Tone tone, const char *verb, const PruneItem *item)
{
	g_autofree char *line =
	        g_strconcat(PRUNE_KINDS[item->kind], " ", item->kind == PRUNE_GOAL ? item->name : item->path,
	                    item->kept_because ? ": " : NULL, item->kept_because, NULL);
	printer_printf(printer, tone, "%s ", verb);
	printer_unbroken(printer, TONE_PLAIN, line);
}

static void prune_render(const Invocation *invocation, const json_t *json, GString *out)
{
	Printer printer = { out, invocation->colour, invocation->columns };
	PruneResult result = { 0 };
	bool read = record_from_json(&PRUNE_RESULT_RECORD, &result, json);
	g_assert(read);
	EACH (PruneItem, item, result.removed)
		put_item(&printer, TONE_GOOD, result.dry_run ? "Would remove" : "Removed", item);
	EACH (PruneItem, item, result.kept)
		put_item(&printer, TONE_WARN, result.dry_run ? "Would keep" : "Kept", item);
	if (!result.removed)
		printer_wrap(&printer, TONE_PLAIN, "There is nothing to remove.");
	if (result.kept)
		printer_wrap(&printer, TONE_DIM,
		             "To give up one that is kept, delete its folder in .raphael-loop, or for a worktree run "
		             "`git worktree remove --force PATH`.");
	record_clear(&PRUNE_RESULT_RECORD, &result);
}

static const Param PROJECT_PARAMS[] = {
	{ "project", PARAM_PATH, 0, "DIR", "The project (default: the nearest at or above this folder)" },
	{ 0 },
};

static const Param PRUNE_PARAMS[] = {
	{ "dry-run", PARAM_FLAG, 0, NULL, "Only say what would be removed, and why the rest would stay" },
	{ 0 },
};

const Command LIST_COMMANDS[] = {
	{
	        .name = "list",
	        .section = SECTION_VIEW,
	        .flags = COMMAND_READ_ONLY | COMMAND_MCP_TOOL,
	        .summary = "List the project's goals, the newest first",
	        .description = "Goals that were run with --worktree are among them. The first is the one that commands "
	                       "mean by default; --goal NAME chooses another.",
	        .params = { PROJECT_PARAMS },
	        .run = list_run,
	        .render = list_render,
	},
	{
	        .name = "prune",
	        .section = SECTION_RUN,
	        .flags = COMMAND_FOR_PEOPLE,
	        .summary = "Remove finished goals, with their worktrees and temporary files",
	        .description = "It removes only goals that succeeded or were cancelled, and keeps any goal or worktree "
	                       "that holds work which is nowhere else. Branches stay.",
	        .params = { PRUNE_PARAMS, PROJECT_PARAMS },
	        .run = prune_run,
	        .render = prune_render,
	},
	{ 0 },
};
