#include "prompt/undone_work.h"

#include "base/text.h"
#include "output/output.h"
#include "store/logs.h"

#define DIFF_MAX_BYTES (6 * KIB)
#define LOG_PART_BYTES (2 * KIB)

static void add_diff(GString *out, Goal *goal, const UndoneWork *undone)
{
	g_autoptr(GPtrArray) diffs = tree_diff_snapshots(goal_tree(goal), undone->start, undone->snapshot, NULL, NULL);
	g_autoptr(GString) whole = g_string_new(NULL);
	EACH (const TreeDiff, diff, diffs)
		if (whole->len <= DIFF_MAX_BYTES)
			g_string_append(whole, diff->patch);
	g_autofree char *shown = text_clip(whole->str, DIFF_MAX_BYTES);
	if (*shown)
		parts_fence(out, shown);
	if (undone->patch)
		g_string_append_printf(out, "\nThe whole patch is %s/%s.\n", goal->root, undone->patch);
}

static void add_log(GString *out, const Goal *goal, const Evidence *failure)
{
	g_autoptr(GString) log = logs_read(goal->store->folder, failure);
	if (!log || !log->len)
		return;
	g_autofree char *part = output_failing_part(log->str, log->len, LOG_PART_BYTES);
	g_string_append_printf(out, "\nWith it, %s printed:\n\n", failure->predicate);
	parts_fence(out, part);
}

void parts_add_undone_work(Parts *parts, Goal *goal, const Task *task)
{
	const UndoneWork *undone = &state_task(goal->state, task)->undone;
	if (!undone->snapshot)
		return;
	g_autofree char *why = text_preview(undone->why ? undone->why : "it was cut short", LINE_MAX_BYTES);
	g_autoptr(GString) text = g_string_new(NULL);
	g_string_printf(text, "How it ended: %s\n\n", why);
	add_diff(text, goal, undone);
	add_log(text, goal, &undone->failure);
	if (text->len > parts->room) /* a fence must not be cut */
		g_string_printf(text, "How it ended: %s\n", why);
	parts_add(parts, "undone", text->str, text->len);
	json_set_text(parts->values, undone->is_continued ? "is_continued" : "is_undone", "yes");
}
