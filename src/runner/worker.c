#include "runner/worker.h"

#include "base/path.h"
#include "base/signals.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/chain.h"
#include "core/rounds.h"
#include "core/scope.h"
#include "core/work.h"
#include "goal/kept_trees.h"
#include "goal/list_file.h"
#include "goal/verify.h"
#include "prompt/prompt.h"
#include "runner/round_workers.h"
#include "runner/slots.h"
#include "steps/settle.h"

#include <inttypes.h>

/* Why a workspace's changes stayed out of the project. Both are NULL if they went in. */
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

static void tell_of_start(const Jobs *jobs, const Task *task)
{
	const Goal *goal = jobs->goal;
	const State *state = goal->state;
	const char *agent = chain_choose(state, goal->transition.facts.now_ms, ROLE_WORKER, task);
	g_autofree char *by = jobs->setup->fallbacks->len ? g_strconcat(", by ", agent, NULL) : g_strdup("");
	goal_say(goal, "iteration %" PRId64 " of %" PRId64 ": task %s%s", state->iterations + budget_in_hand(state),
	         state->contract->limits.max_iterations, task->id, by);
}

static void tell_of_hand_over(const Goal *goal, const Task *task)
{
	const TaskState *task_state = state_task(goal->state, task);
	if (task_state->handed_over && task_state->agent)
		goal_say(goal, "%s makes no progress with task %s, so the next agent gets it", task_state->agent,
		         task->id);
}

static bool start(Jobs *jobs, const Task *task, Workspace *workspace, Job **job, GError **error)
{
	Goal *goal = jobs->goal;
	Job wanted = { ROLE_WORKER, task, workspace };
	g_autofree char *prompt = prompt_for_worker(goal, task, &wanted.inbox_seq);
	tell_of_start(jobs, task);
	*job = jobs_start(jobs, &wanted, prompt, error);
	return *job != NULL;
}

static Workspace *make_workspace(Jobs *jobs, const char *name, GError **error)
{
	g_autofree char *origin = tree_snapshot(goal_tree(jobs->goal), goal_scan(jobs->goal), error);
	return origin ? slots_make(jobs, origin, name, error) : NULL;
}

bool worker_try_workspace(Jobs *jobs, GError **error)
{
	if ((jobs->setup->parallel == 1 && jobs->setup->best_of == 1) || jobs->made_a_workspace)
		return true;
	g_autoptr(Workspace) workspace = make_workspace(jobs, "trial", error);
	return workspace && goal_begin(jobs->goal, error) && goal_look(jobs->goal, TREE_CACHED, error);
}

static bool begin_in_copy(Jobs *jobs, const Task *task, GError **error)
{
	Goal *goal = jobs->goal;
	g_autoptr(Workspace) workspace = make_workspace(jobs, task->id, error);
	if (!workspace || !goal_begin(goal, error) || !goal_look(goal, TREE_CACHED, error))
		return false;
	Job *job = NULL;
	/* A hold or an outcome may have come meanwhile, which the next step tells. */
	return !claim(goal, task, NULL) || start(jobs, task, g_steal_pointer(&workspace), &job, error);
}

bool worker_begin(Jobs *jobs, const Task *task, GError **error)
{
	Goal *goal = jobs->goal;
	tell_of_hand_over(goal, task);
	/* A violation can be mended only where it is. */
	bool is_clean = scope_is_clean(goal->state, &goal->transition.facts);
	if (is_clean && rounds_are_used(goal->state))
		return round_workers_begin(jobs, task, error);
	if (is_clean && jobs->setup->parallel > 1)
		return begin_in_copy(jobs, task, error);
	Job *job = NULL;
	return claim(goal, task, error) && start(jobs, task, NULL, &job, error) && jobs_await(jobs, job, error) &&
	       worker_end(job, error);
}

static bool try_to_apply(const Job *job, Rejection *rejection, GError **error)
{
	const State *state = job->jobs->goal->state;
	g_auto(GStrv) outside =
	        scope_violations_in(state, &job->jobs->goal->transition.facts, job->task, &job->workspace->facts);
	g_autofree char *named = strings_summary(outside, SHOWN_PATHS);
	g_autoptr(GError) fault = NULL;
	if (*outside)
		*rejection = (Rejection){ scope_signature(outside), g_strdup_printf("it may not change %s", named) };
	else if (state_task(state, job->task)->status != TASK_ACTIVE)
		*rejection = (Rejection){ NULL, g_strdup("its task or its goal has ended") };
	else if (workspace_apply(job->workspace, &fault))
		return true;
	else if (error_status(fault) == EXIT_REFUSED)
		*rejection = (Rejection){ g_strdup("apply:1:conflict"), g_strdup(fault->message) };
	else
		g_propagate_error(error, g_steal_pointer(&fault));
	return rejection->explanation != NULL;
}

static bool apply_work(const Job *job, Rejection *rejection, GError **error)
{
	Goal *goal = job->jobs->goal;
	if (!workspace_scan(job->workspace, TREE_CACHED, error))
		return false;
	if (!list_file_drop_ticks(goal->state, job->workspace, error))
		return false;
	if (!job->workspace->scan->changes->len)
		return true;
	if (!try_to_apply(job, rejection, error))
		return false;
	if (!rejection->explanation)
		return goal_look(goal, TREE_CACHED, error);
	g_autofree char *path = call_file(goal->store->folder, job->number, "patch");
	g_autofree char *why = rejection->explanation;
	rejection->explanation = g_strdup_printf("Its work was not applied, and is kept in %s: %s", path, why);
	goal_say(goal, "task %s: %s", job->task->id, rejection->explanation);
	return workspace_save_patch(job->workspace, path, error);
}

/* A limit can strike between the last edit and the last message, and may last for days. */
static bool deliver_if_complete(const Job *job, AttemptReport *report, GError **error)
{
	Goal *goal = job->jobs->goal;
	if (!attempt_may_be_complete(&goal->transition, job->attempt) || signals_caught())
		return true;
	g_autoptr(GPtrArray) results = verify_predicates(goal, job->task->predicates, 0, error);
	if (!results)
		return false;
	EACH (Evidence, evidence, results)
		if (evidence->status != EVIDENCE_PASSED)
			return true;
	report->ending = ATTEMPT_FINISHED;
	return true;
}

static bool end_attempt(Job *job, const Rejection *rejection, GError **error)
{
	Goal *goal = job->jobs->goal;
	g_autofree char *summary = rejection->explanation ? text_preview(rejection->explanation, TEXT_MAX_BYTES)
	                                                  : call_summary(job->result);
	AttemptReport report = job_report(job);
	if (report.ending == ATTEMPT_UNUSED && !rejection->explanation && !deliver_if_complete(job, &report, error))
		return false;
	if (report.ending != ATTEMPT_UNUSED)
		report.text = summary;
	if (report.ending == ATTEMPT_FINISHED && rejection->signature) {
		report.ending = ATTEMPT_FAILED;
		report.signature = rejection->signature;
	}
	if (!kept_trees_note_attempt(goal, error) || !attempt_end(&goal->transition, &report, error))
		return false;
	return report.ending != ATTEMPT_FINISHED || settle_show_violations(goal, job->number, error);
}

bool worker_end(Job *job, GError **error)
{
	Goal *goal = job->jobs->goal;
	if (job->in_round)
		return round_workers_end(job, error);
	g_auto(Rejection) rejection = { 0 };
	if (!job_charge(job, error) || (job->workspace && !apply_work(job, &rejection, error)))
		return false;
	if (!end_attempt(job, &rejection, error))
		return false;
	/* The workspace goes only once what became of its work is stored. */
	if (job->workspace && !goal_commit(goal, error))
		return false;
	job_free(job);
	return true;
}
