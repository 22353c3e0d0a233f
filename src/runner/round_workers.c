#include "runner/round_workers.h"

#include "base/path.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/chain.h"
#include "core/rounds.h"
#include "core/scope.h"
#include "core/work.h"
#include "goal/list_file.h"
#include "prompt/prompt.h"
#include "runner/slots.h"

#include <inttypes.h>

static bool prepare(Jobs *jobs, const Task *task, const char *origin, guint size, GError **error)
{
	const UndoneWork *undone = &state_task(jobs->goal->state, task)->undone;
	g_autofree char *from = undone->is_continued ? g_strdup(undone->start) : NULL;
	g_autofree char *to = undone->is_continued ? g_strdup(undone->snapshot) : NULL;
	jobs->is_starting = true;
	bool prepared = slots_prepare(jobs, origin, size, task->id, error);
	jobs->is_starting = false;
	for (guint i = 0; prepared && to && i < size; i++)
		prepared = workspace_take_changes(jobs->spare_workspaces->pdata[i], from, to, error);
	return prepared;
}

static bool start_one(Jobs *jobs, Job wanted, const char *prompt, GError **error)
{
	const Goal *goal = jobs->goal;
	const State *state = goal->state;
	const char *agent = chain_choose(state, goal->transition.facts.now_ms, ROLE_WORKER, wanted.task);
	g_autofree char *by = jobs->setup->fallbacks->len ? g_strconcat(", by ", agent, NULL) : g_strdup("");
	goal_say(goal, "iteration %" PRId64 " of %" PRId64 ": task %s%s", state->iterations + budget_in_hand(state) + 1,
	         state->contract->limits.max_iterations, wanted.task->id, by);
	wanted.workspace = g_ptr_array_steal_index(jobs->spare_workspaces, 0);
	return jobs_start(jobs, &wanted, prompt, error) != NULL;
}

bool round_workers_begin(Jobs *jobs, const Task *task, GError **error)
{
	Goal *goal = jobs->goal;
	const State *state = goal->state;
	bool is_beside_merge = state->merge.task != NULL;
	g_autofree char *origin = is_beside_merge ? g_strdup(state->merge.before)
	                                          : tree_snapshot(goal_tree(goal), goal_scan(goal), error);
	work_release(&goal->transition, task, "a runner took it over");
	int64_t size = rounds_size(state, task);
	if (!origin || !prepare(jobs, task, origin, (guint)size, error) || !goal_begin(goal, error))
		return false;
	if (!is_beside_merge && !goal_look(goal, TREE_CACHED, error))
		return false;
	/* A hold or an outcome may have come meanwhile, which the next step tells. */
	if (!work_claim(&goal->transition, task, RUNNER_OWNER, 0, NULL))
		return true;
	rounds_begin(&goal->transition, task, origin, size);
	Job wanted = { ROLE_WORKER, task };
	g_autofree char *prompt = prompt_for_worker(goal, task, &wanted.inbox_seq);
	for (int64_t started = 0; started < size; started++) {
		if (started && !goal_begin(goal, error))
			return false;
		if (started && !rounds_may_call(state, &goal->transition.facts, task))
			break;
		if (!start_one(jobs, wanted, prompt, error))
			return false;
	}
	return true;
}

/* What a worker left in its workspace. */
typedef struct {
	char *snapshot, *patch;
	char *signature, *objection; /* why it cannot be merged; or NULL */
} WorkerOutput;

static void worker_output_clear(WorkerOutput *work)
{
	g_free(work->snapshot);
	g_free(work->patch);
	g_free(work->signature);
	g_free(work->objection);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(WorkerOutput, worker_output_clear)

static bool collect(const Job *job, WorkerOutput *work, GError **error)
{
	Goal *goal = job->jobs->goal;
	Workspace *workspace = job->workspace;
	if (!g_file_test(workspace->root, G_FILE_TEST_IS_DIR)) {
		work->signature = g_strdup("workspace:1:it was removed");
		work->objection = g_strdup("its workspace is gone");
		return true;
	}
	if (!workspace_scan(workspace, TREE_CACHED, error) || !list_file_drop_ticks(goal->state, workspace, error))
		return false;
	if (!workspace->scan->changes->len)
		return true;
	g_autofree char *path = call_file(goal->store->folder, job->number, "patch");
	work->patch = path_relative_to(path, goal->root);
	work->snapshot = tree_snapshot(workspace->tree, workspace->scan, error);
	if (!work->snapshot || !workspace_save_patch(workspace, path, error))
		return false;
	Facts project = { .tree = goal->workspace->facts };
	g_auto(GStrv) outside = scope_violations_in(goal->state, &project, job->task, &workspace->facts);
	if (*outside) {
		g_autofree char *named = strings_summary(outside, SHOWN_PATHS);
		g_autofree char *objection = g_strdup_printf("it may not change %s", named);
		work->signature = scope_signature(outside);
		work->objection = text_preview(objection, TEXT_MAX_BYTES);
	}
	return true;
}

bool round_workers_end(Job *job, GError **error)
{
	Goal *goal = job->jobs->goal;
	g_auto(WorkerOutput) work = { 0 };
	if (!job_charge(job, error) || !collect(job, &work, error))
		return false;
	g_autofree char *summary = call_summary(job->result);
	AttemptReport report = job_report(job);
	report.snapshot = work.snapshot;
	report.patch = work.patch;
	if (report.ending != ATTEMPT_UNUSED)
		report.text = work.objection ? work.objection : summary;
	if (report.ending == ATTEMPT_FINISHED && work.objection) {
		report.ending = ATTEMPT_FAILED;
		report.signature = work.signature;
		goal_say(goal, "iteration %" PRId64 " is not merged: %s", job->iteration, work.objection);
	}
	if (!attempt_end(&goal->transition, &report, error))
		return false;
	goal_tick(goal);
	if (!goal_commit(goal, error))
		return false;
	slots_give_back(job);
	job_free(job);
	return true;
}

static Job *first_ended_in_round(const Jobs *jobs)
{
	EACH (Job, job, jobs->list)
		if (job->in_round && job->result)
			return job;
	return NULL;
}

bool round_workers_keep_busy(Jobs *jobs, GError **error)
{
	Goal *goal = jobs->goal;
	if (!goal->state->merge.task)
		return true;
	for (Job *job = NULL; (job = first_ended_in_round(jobs));)
		if (!round_workers_end(job, error))
			return false;
	/* One task at a time, since whatever this interrupts has to be served too. */
	if (!next_task_beside_merge(goal->state, &(Facts){ .now_ms = clock_now_ms() }))
		return true;
	g_autofree char *total_spent = jobs_total_spent(jobs);
	if (total_spent)
		return true;
	if (!goal_begin(goal, error))
		return false;
	const Task *task = next_task_beside_merge(goal->state, &goal->transition.facts);
	return (!task || round_workers_begin(jobs, task, error)) && goal_commit(goal, error);
}
