#include "core/scope.h"

#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "core/doubts.h"
#include "core/list_rules.h"
#include "core/transition.h"
#include "suspect/suspect.h"

#define EXCLUDES_FILE ".git/info/exclude"

/* The scope's lists as sets, since a goal of many tasks has as many paths in them, and as many changes. */
typedef struct {
	GHashTable *prohibited, *allowed;
	GHashTable *claimed; /* empty until a task is claimed */
	const State *state;
	const Facts *facts; /* NULL where a change to a guarded file cannot be judged yet */
} Bounds;

static Bounds bounds_of(const State *state, const Facts *facts)
{
	const Scope *scope = &state->contract->scope;
	return (Bounds){ path_set_new(scope->prohibited), path_set_new(scope->allowed),
		         path_set_new(state->claimed_scope), state, facts };
}

static void bounds_clear(Bounds *bounds)
{
	g_hash_table_unref(bounds->prohibited);
	g_hash_table_unref(bounds->allowed);
	g_hash_table_unref(bounds->claimed);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Bounds, bounds_clear)

/* A hidden check's script is not listed in the scope, which a worker is shown. */
static bool is_frozen(const Contract *contract, const char *path)
{
	EACH (Predicate, predicate, contract->predicates)
		if (predicate->hidden && suspect_check_runs_file(predicate, path))
			return true;
	return patterns_match(contract->scope.frozen, path);
}

static bool breaks_guard(const Bounds *bounds, const char *path)
{
	if (!patterns_match(bounds->state->contract->scope.guarded, path))
		return false;
	if (!doubts_guard_is_gentle(bounds->state, path))
		return true;
	return bounds->facts && !strings_contain(bounds->facts->tolerated, path);
}

static const char *objection(const Bounds *bounds, const char *path, bool is_new)
{
	/* What a new exclude rule hides is a doubt, where a review can weigh one. */
	if (g_str_equal(path, EXCLUDES_FILE) && bounds->facts && bounds->state->contract->gates.review != REVIEW_NONE)
		return NULL;
	if (path_within(path, ".git") || path_within(path, STATE_FOLDER) || path_set_parent(bounds->prohibited, path))
		return "prohibited";
	/* It would set the limits and the checks of the next goal. Some file systems ignore case. */
	if (g_ascii_strcasecmp(path, SETTINGS_FILE) == 0)
		return "prohibited";
	/* Without facts, an edit to the list may turn out to be a tick. */
	if (!is_new && list_holds_path(bounds->state->contract, path) &&
	    (!bounds->facts || bounds->facts->list_is_only_ticked))
		return NULL;
	if (!is_new && is_frozen(bounds->state->contract, path))
		return "frozen";
	if (!is_new && breaks_guard(bounds, path))
		return "guarded";
	if (!path_set_parent(bounds->allowed, path))
		return "outside the allowed scope";
	if (g_hash_table_size(bounds->claimed) && !path_set_parent(bounds->claimed, path))
		return "outside the scope of the claimed tasks";
	return NULL;
}

const char *scope_objection(const State *state, const char *path, bool is_new)
{
	g_auto(Bounds) bounds = bounds_of(state, NULL);
	return objection(&bounds, path, is_new);
}

GStrv scope_changes(const Facts *facts, char *const *except)
{
	g_autoptr(GHashTable) excepted = g_hash_table_new(g_str_hash, g_str_equal);
	EACH_STRING (path, except)
		g_hash_table_add(excepted, (char *)path);
	GPtrArray *paths = g_ptr_array_new();
	char *const *lists[] = { facts->tree.added, facts->tree.altered };
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		EACH_STRING (path, lists[i]) {
			g_autofree char *as_stored = g_utf8_make_valid(path, -1);
			if (!g_hash_table_contains(excepted, path) && !g_hash_table_contains(excepted, as_stored))
				g_ptr_array_add(paths, g_strdup(path));
		}
	return strings_take_sorted(paths);
}

static GStrv violations_of(const Bounds *bounds, const Facts *facts)
{
	GPtrArray *paths = g_ptr_array_new();
	EACH_STRING (path, facts->tree.added)
		if (objection(bounds, path, true))
			g_ptr_array_add(paths, g_strdup(path));
	EACH_STRING (path, facts->tree.altered)
		if (objection(bounds, path, false))
			g_ptr_array_add(paths, g_strdup(path));
	return strings_take_sorted(paths);
}

GStrv scope_violations(const State *state, const Facts *facts)
{
	g_auto(Bounds) bounds = bounds_of(state, facts);
	return violations_of(&bounds, facts);
}

static bool is_violation_elsewhere(const Bounds *bounds, const Task *task, const char *path, bool is_new)
{
	if (!is_new && list_holds_path(bounds->state->contract, path)) /* mere ticks have been dropped */
		return true;
	return !path_within_any(path, task->scope) || objection(bounds, path, is_new);
}

GStrv scope_violations_in(const State *state, const Facts *facts, const Task *task, const TreeFacts *work)
{
	g_auto(Bounds) bounds = bounds_of(state, NULL);
	GPtrArray *paths = g_ptr_array_new();
	/* Whether a file is new is a question about the baseline, not about the tree that the workspace began with. */
	EACH_STRING (path, work->added)
		if (is_violation_elsewhere(&bounds, task, path, !strings_contain(facts->tree.altered, path)))
			g_ptr_array_add(paths, g_strdup(path));
	EACH_STRING (path, work->altered)
		if (is_violation_elsewhere(&bounds, task, path, strings_contain(facts->tree.added, path)))
			g_ptr_array_add(paths, g_strdup(path));
	return strings_take_sorted(paths);
}

bool scope_is_clean_with(const State *state, const Facts *facts, const Task *task)
{
	g_auto(Bounds) bounds = bounds_of(state, facts);
	EACH_STRING (path, task->scope)
		g_hash_table_add(bounds.claimed, (char *)path);
	g_auto(GStrv) violations = violations_of(&bounds, facts);
	return !*violations;
}

bool scope_is_clean(const State *state, const Facts *facts)
{
	g_auto(GStrv) violations = scope_violations(state, facts);
	return !*violations;
}

bool scope_require_clean(const State *state, const Facts *facts, GError **error)
{
	g_auto(GStrv) violations = scope_violations(state, facts);
	if (!*violations)
		return true;
	g_autofree char *named = strings_summary(violations, SHOWN_PATHS);
	return fail(error, EXIT_REFUSED, "scope-violation",
	            "these paths changed but may not: %s. Put them back with `raphael restore PATH...`; a person can "
	            "adopt a change with `raphael approve --change PATH`.",
	            named);
}

char *scope_signature(char *const *violations)
{
	g_autofree char *paths = g_strjoinv(",", (GStrv)violations);
	g_autofree char *signature = g_strconcat("scope:1:", paths, NULL);
	return text_preview(signature, LINE_MAX_BYTES);
}

static GStrv lease_keys(const Facts *facts, const Task *task)
{
	GStrv keys = g_new0(char *, strings_count(task->scope) + 1);
	for (size_t i = 0; task->scope[i]; i++) {
		const char *target = NULL;
		if (facts->symlinked_scopes)
			target = g_hash_table_lookup(facts->symlinked_scopes, task->scope[i]);
		keys[i] = path_fold(target ? target : task->scope[i]);
	}
	return keys;
}

static bool share_resource(const Task *a, const Task *b)
{
	EACH_STRING (resource, a->resources)
		if (strings_contain(b->resources, resource))
			return true;
	return false;
}

const Task *scope_first_sharing_resource(const Task *task, const GPtrArray *others)
{
	EACH (Task, other, others)
		if (share_resource(task, other))
			return other;
	return NULL;
}

static bool tasks_overlap(const Facts *facts, const Task *a, const Task *b)
{
	if (share_resource(a, b))
		return true;
	g_auto(GStrv) ours = lease_keys(facts, a);
	g_auto(GStrv) theirs = lease_keys(facts, b);
	EACH_STRING (one, ours)
		EACH_STRING (other, theirs)
			if (path_within(one, other) || path_within(other, one))
				return true;
	return false;
}

const Task *scope_first_overlap(const Facts *facts, const Task *task, const GPtrArray *others)
{
	EACH (Task, other, others)
		if (tasks_overlap(facts, task, other))
			return other;
	return NULL;
}
