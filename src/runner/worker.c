#include "runner/worker.h"

#include "base/path.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/scope.h"
#include "core/work.h"
#include "prompt/prompt.h"
#include "steps/user_commands.h"

#include <inttypes.h>

/* Why a worktree's changes stayed out of the project. Both are NULL if they went in. */
typedef struct {
	char *signature;
	char *explanation;
} Rejection;

static void rejection_clear(Rejection *rejection)
{
	g_free(rejection->signature);
	g_free(rejection->explanation);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Rejection, rejection_clear)

static bool claim(Goal *goal, const Task *task, GError **error)
{
	work_release(&goal->transition, task, "a runner took it over");
	return work_claim(&goal->transition, task, RUNNER_OWNER, 0, error);
}

static bool start(Team *team, const Task *task, Worktree *worktree, Job **job, GError **error)
{
	Goal *goal = team->goal;
	const State *state = goal->state;
	Job wanted = { ROLE_WORKER, task, worktree };
	g_autofree char *prompt = prompt_for_worker(goal, task, &wanted.inbox_seq);
	goal_say(goal, "iteration %" PRId64 " of %" PRId64 ": task %s", state->iterations + budget_in_hand(state),
	         state->contract->limits.max_iterations, task->id);
	*job = team_start(team, &wanted, prompt, error);
	if (!*job)
		work_release(&goal->transition, task, "its agent could not start");
	return *job != NULL;
}

/* With the state unlocked, for a checkout and its setup may take minutes. */
static Worktree *make_worktree(Team *team, const Task *task, GError **error)
{
	Goal *goal = team->goal;
	const char *setup = team->options->setup;
	if (!goal_commit(goal, error))
		return NULL;
	g_autoptr(Worktree) worktree = worktree_new(goal_tree(goal), goal->scan, task->id, error);
	if (worktree && setup &&
	    (!shell_set_up(setup, worktree_root(worktree), goal->children, &goal->observer, error) ||
	     !worktree_mark_start(worktree, error)))
		return NULL;
	return g_steal_pointer(&worktree);
}

static bool begin_in_worktree(Team *team, const Task *task, GError **error)
{
	Goal *goal = team->goal;
	g_autoptr(Worktree) worktree = make_worktree(team, task, error);
	if (!worktree || !goal_begin(goal, error) || !goal_look(goal, TREE_CACHED, error))
		return false;
	Job *job = NULL;
	/* A hold or an outcome may have come meanwhile, which the next step tells. */
	return !claim(goal, task, NULL) || start(team, task, g_steal_pointer(&worktree), &job, error);
}

bool worker_begin(Team *team, const Task *task, GError **error)
{
	Goal *goal = team->goal;
	/* A violation can be mended only where it is. */
	if (team->options->parallel > 1 && scope_is_clean(goal->state, &goal->transition.facts))
		return begin_in_worktree(team, task, error);
	Job *job = NULL;
	return claim(goal, task, error) && start(team, task, NULL, &job, error) && team_await(team, job, error) &&
	       worker_end(job, error);
}

static GStrv trespasses(const Goal *goal, const Task *task, const TreeScan *work)
{
	const Facts *facts = &goal->transition.facts;
	GPtrArray *paths = g_ptr_array_new();
	EACH (TreeChange, change, work->changes) {
		bool is_new = change->kind == TREE_ADDED ? !strings_contain(facts->altered, change->path)
		                                         : strings_contain(facts->added, change->path);
		if (!path_within_any(change->path, task->scope) || scope_objection(goal->state, change->path, is_new))
			g_ptr_array_add(paths, g_strdup(change->path));
	}
	return strings_take_sorted(paths);
}

static bool try_to_apply(const Job *job, const TreeScan *work, Rejection *rejection, GError **error)
{
	const State *state = job->team->goal->state;
	g_auto(GStrv) outside = trespasses(job->team->goal, job->task, work);
	g_autofree char *named = strings_summary(outside, SHOWN_PATHS);
	g_autoptr(GError) fault = NULL;
	if (*outside)
		*rejection = (Rejection){ scope_signature(outside), g_strdup_printf("it may not change %s", named) };
	else if (state_task(state, job->task)->status != TASK_ACTIVE)
		*rejection = (Rejection){ NULL, g_strdup("its task or its goal has ended") };
	else if (worktree_apply(job->worktree, work, &fault))
		return true;
	else if (error_status(fault) == EXIT_REFUSED)
		*rejection = (Rejection){ g_strdup("apply:1:conflict"), g_strdup(fault->message) };
	else
		g_propagate_error(error, g_steal_pointer(&fault));
	return rejection->explanation != NULL;
}

static bool bring_work_home(const Job *job, Rejection *rejection, GError **error)
{
	Goal *goal = job->team->goal;
	g_autoptr(TreeScan) work = worktree_scan(job->worktree, error);
	if (!work || !work->changes->len)
		return work != NULL;
	if (!try_to_apply(job, work, rejection, error))
		return false;
	if (!rejection->explanation)
		return goal_look(goal, TREE_CACHED, error);
	g_autofree char *path = call_file(goal->store->folder, job->number, "patch");
	g_autofree char *why = rejection->explanation;
	rejection->explanation = g_strdup_printf("Its work was not applied, and is kept in %s: %s", path, why);
	goal_say(goal, "task %s: %s", job->task->id, rejection->explanation);
	return worktree_save_patch(job->worktree, work, path, error);
}

static bool record(Job *job, const Rejection *rejection, GError **error)
{
	Goal *goal = job->team->goal;
	g_autofree char *summary = rejection->explanation ? text_preview(rejection->explanation, TEXT_MAX_BYTES)
	                                                  : call_summary(job->result);
	bool held = false;
	if (!team_saw_hold(job, &held, error))
		return false;
	if (held || job->interrupted || state_task(goal->state, job->task)->status != TASK_ACTIVE) {
		work_record_interrupted(&goal->transition, job->task, summary);
		prompt_mark_read(goal, job->task, job->interrupted ? 0 : job->inbox_seq);
		return true;
	}
	if (rejection->signature)
		return work_record(
		        &goal->transition, job->task,
		        &(Iteration){ RUNNER_OWNER, RESULT_FAILURE, .signature = rejection->signature, summary },
		        error);
	return settle_attempt(goal, &(Attempt){ job->task, .summary = summary, job->number, job->inbox_seq }, error);
}

bool worker_end(Job *job, GError **error)
{
	Goal *goal = job->team->goal;
	g_auto(Rejection) rejection = { 0 };
	if (!team_charge(job, error) || (job->worktree && !bring_work_home(job, &rejection, error)))
		return false;
	if (team_hold_for_fault(job))
		work_release(&goal->transition, job->task, "its model could not be used");
	else if (!record(job, &rejection, error))
		return false;
	/* The worktree goes only once what became of its work is stored. */
	if (job->worktree && !goal_commit(goal, error))
		return false;
	team_dismiss(job);
	return true;
}
