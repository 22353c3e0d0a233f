#include "tree/ignore_rules.h"

#include "scan/tool_output.h"
#include "tree/internal.h"

/* Under the present .gitignore files, and the baseline's other rules. */
static bool is_ignored(const LiveTree *live, Objects *objects, const Snapshot *baseline, const char *root,
                       const char *path, bool is_folder)
{
	g_autoptr(Repository) repository = repository_around(root);
	TreeRules rules = { live->ignore, live->covered };
	CoverFacts facts = { root, &rules, live->builtin, repository, baseline->excludes, objects, baseline->root };
	CoverScope outside;
	g_autoptr(Coverage) coverage = coverage_new(&facts, &outside);
	return coverage_leaves_out(coverage, outside, path, is_folder);
}

typedef struct {
	const LiveTree *live;
	Objects *objects;
	const Snapshot *baseline;
	const IgnoreFile *excludes; /* the present ones */
	const OutputRules *output;
	bool found;
} ExcludeSearch;

static bool is_tool_output(const OutputRules *rules, const char *path, bool is_folder)
{
	g_auto(GStrv) names = g_strsplit(path, "/", -1);
	for (char **name = names; *name; name++)
		if (output_has_name(rules, *name, is_folder || name[1], false))
			return true;
	return false;
}

static void find_newly_excluded(const char *path, bool is_folder, void *data)
{
	ExcludeSearch *search = data;
	const LiveTree *live = search->live;
	g_autofree char *absolute = g_build_filename(live->root, path, NULL);
	if (search->found || !ignore_file_matches(search->excludes, absolute, is_folder, live->excludes.fold_case))
		return;
	search->found = !is_tool_output(search->output, path, is_folder) &&
	                !is_ignored(live, search->objects, search->baseline, live->root, path, is_folder);
}

bool ignore_rules_hide_more(const LiveTree *live, Objects *objects, const Snapshot *baseline)
{
	if (!live->repository || g_str_equal(live->excludes.local, baseline->excludes.local))
		return false;
	g_autoptr(IgnoreFile) excludes = ignore_file_new(NULL, live->repository->top, g_strdup(live->excludes.local));
	g_autoptr(OutputRules) output = output_rules_new();
	ExcludeSearch search = { live, objects, baseline, excludes, output };
	live_tree_each_left_out(live, find_newly_excluded, &search);
	return search.found;
}

PathState tree_path_state(Tree *tree, const char *baseline, const char *root, const char *path)
{
	g_autoptr(Snapshot) snapshot = snapshot_load(tree->objects, baseline, NULL);
	Content held;
	if (!snapshot || !objects_find(tree->objects, &snapshot->root, path, &held, NULL) || held.kind)
		return TREE_HELD;
	if (by_products_refresh(&tree->by_products, false, NULL) && g_hash_table_contains(tree->by_products.left, path))
		return TREE_LEFT_OUT;
	return is_ignored(tree->live, tree->objects, snapshot, root, path, false) ? TREE_LEFT_OUT : TREE_NEW;
}
