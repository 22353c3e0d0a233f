#include "core/scope.h"

#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "core/transition.h"

enum {
	NAMED_PATHS = 20,
};

const char *scope_objection(const State *state, const char *path, bool is_new)
{
	const Scope *scope = &state->contract->scope;
	if (path_within(path, ".git") || path_within(path, STATE_FOLDER) || path_within_any(path, scope->prohibited))
		return "prohibited";
	if (!is_new && patterns_match(scope->frozen, path))
		return "frozen";
	if (!path_within_any(path, scope->allowed))
		return "outside the allowed scope";
	if (state->claimed_scope && !path_within_any(path, state->claimed_scope))
		return "outside the scope of the claimed tasks";
	return NULL;
}

GStrv scope_violations(const State *state, const Facts *facts)
{
	GPtrArray *paths = g_ptr_array_new();
	EACH_STRING (path, facts->added)
		if (scope_objection(state, path, true))
			g_ptr_array_add(paths, g_strdup(path));
	EACH_STRING (path, facts->altered)
		if (scope_objection(state, path, false))
			g_ptr_array_add(paths, g_strdup(path));
	return strings_take_sorted(paths);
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
	g_autofree char *named = strings_summary(violations, NAMED_PATHS);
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

static GStrv lease_keys(const State *state, const Facts *facts, const Task *task)
{
	GStrv keys = g_new0(char *, strings_count(task->scope) + 1);
	for (size_t i = 0; task->scope[i]; i++) {
		g_autofree char *resolved =
		        facts->resolve_path ? facts->resolve_path(task->scope[i], state->project_root) : NULL;
		keys[i] = path_fold(resolved ? resolved : task->scope[i]);
	}
	return keys;
}

bool scope_tasks_overlap(const State *state, const Facts *facts, const Task *a, const Task *b)
{
	EACH_STRING (resource, a->resources)
		if (strings_contain(b->resources, resource))
			return true;
	g_auto(GStrv) ours = lease_keys(state, facts, a);
	g_auto(GStrv) theirs = lease_keys(state, facts, b);
	EACH_STRING (one, ours)
		EACH_STRING (other, theirs)
			if (path_within(one, other) || path_within(other, one))
				return true;
	return false;
}
