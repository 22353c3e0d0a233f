#include "goal/uncommitted.h"

#include "base/path.h"
#include "base/text.h"
#include "core/committing.h"
#include "core/doubts.h"
#include "tree/authors.h"

static const char *const REASONS[] = {
	[OMITTED_USER_WORK] = "it may hold your own uncommitted work",
	[OMITTED_OTHER_REPOSITORY] = "it lies in a submodule or another repository",
	[OMITTED_IGNORED] = "git ignores it",
	[OMITTED_BY_PRODUCT] = "it first appeared while a check ran, so it counts as a by-product",
	[OMITTED_SECRET] = "it is a new .env or key file, and the scope does not name it",
	[OMITTED_UNVERIFIED] = "it holds work that is not verified",
};

/* The scopes of leased tasks do not overlap. */
static const char *leased_task_at(const char *path, void *leased)
{
	const GPtrArray *tasks = leased;
	if (tasks->len == 1)
		return ((const Task *)tasks->pdata[0])->id;
	EACH (Task, task, tasks)
		if (path_within_any(path, task->scope))
			return task->id;
	return NULL;
}

bool uncommitted_note_authors(Goal *goal, GError **error)
{
	const State *state = goal->state;
	if (!goal->locked || !state->run_options.commit.value || state->quiet.snapshot)
		return true;
	if (state->merge.task || state->switch_due.to)
		return true;
	g_autoptr(GPtrArray) leased = state_leased_tasks(state);
	return authors_note_task_work(goal_tree(goal), goal_scan(goal), leased_task_at, leased, error);
}

static const char *merged_task_at(G_GNUC_UNUSED const char *path, void *id)
{
	return id;
}

bool uncommitted_note_merge(Goal *goal, GError **error)
{
	const State *state = goal->state;
	return !state->run_options.commit.value ||
	       authors_note_task_work(goal_tree(goal), goal_scan(goal), merged_task_at, state->merge.task, error);
}

typedef struct {
	const State *state;
	const Task *task;
} CommitFor;

static bool commit_takes(const char *path, char *const *tasks, void *data)
{
	const CommitFor *commit = data;
	return committing_takes(commit->state, commit->task, path, tasks);
}

static bool is_verified(G_GNUC_UNUSED const char *path, char *const *tasks, void *state)
{
	return committing_is_verified(state, tasks);
}

static CommitPlan *make_plan(Goal *goal, IsVerified *takes, void *data, GError **error)
{
	const Contract *contract = goal->state->contract;
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	g_strv_builder_addv(builder, (const char **)contract->scope.allowed);
	EACH (Task, task, contract->tasks)
		g_strv_builder_addv(builder, (const char **)task->scope);
	g_auto(GStrv) named = g_strv_builder_end(builder);
	g_auto(GStrv) ignored = doubts_raised_paths(goal->state);
	return commit_plan_new(goal_tree(goal), goal_scan(goal), &(CommitRules){ takes, data, named, ignored }, error);
}

CommitPlan *uncommitted_plan(Goal *goal, const Task *task, GError **error)
{
	return make_plan(goal, commit_takes, &(CommitFor){ goal->state, task }, error);
}

static void add_all(GStrvBuilder *paths, GStrvBuilder *reasons, char *const *files, const char *reason)
{
	EACH_STRING (file, files) {
		g_strv_builder_add(paths, file);
		g_strv_builder_add(reasons, reason);
	}
}

void uncommitted_note(Goal *goal, const CommitPlan *plan, bool was_committed)
{
	g_autoptr(GStrvBuilder) path_list = g_strv_builder_new();
	g_autoptr(GStrvBuilder) reason_list = g_strv_builder_new();
	if (!was_committed) {
		const char *reason = goal->state->commits.fault ? "the commit failed"
		                                                : "the goal's last checks and gates have not passed";
		add_all(path_list, reason_list, plan->present, reason);
		add_all(path_list, reason_list, plan->gone, reason);
	}
	EACH (OmittedPath, omitted, plan->omitted) {
		g_strv_builder_add(path_list, omitted->path);
		g_strv_builder_add(reason_list, REASONS[omitted->why]);
	}
	g_auto(GStrv) paths = g_strv_builder_end(path_list);
	g_auto(GStrv) reasons = g_strv_builder_end(reason_list);
	committing_note_uncommitted(&goal->transition, paths, reasons);
}

void uncommitted_note_at_stop(Goal *goal)
{
	const State *state = goal->state;
	bool has_looked = goal->transition.facts.tree.fingerprint != NULL;
	/* During a quiet period the scan holds a person's changes too, and the goal's were noted as it began. */
	if (!state->run_options.commit.value || !has_looked || state->outcome == OUTCOME_SUCCEEDED ||
	    state->quiet.snapshot)
		return;
	g_autoptr(CommitPlan) plan = make_plan(goal, is_verified, goal->state, NULL);
	if (plan)
		uncommitted_note(goal, plan, false);
}
