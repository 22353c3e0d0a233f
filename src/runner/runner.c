#include "runner/runner.h"

#include "base/child.h"
#include "base/signals.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/chain.h"
#include "core/holds.h"
#include "core/lifecycle.h"
#include "core/ownership.h"
#include "core/rounds.h"
#include "core/scope.h"
#include "goal/actions.h"
#include "goal/check.h"
#include "goal/person_work.h"
#include "goal/state_folder.h"
#include "goal/status.h"
#include "goal/tree_doubts.h"
#include "goal/uncommitted.h"
#include "runner/role_calls.h"
#include "runner/round_workers.h"
#include "runner/worker.h"
#include "steps/recover.h"
#include "steps/settle.h"
#include "tree/authors.h"

#include <inttypes.h>

enum {
	WAIT_POLL_MS = 250,
};

typedef struct {
	Goal *goal;
	Jobs *jobs;
	const Contract *contract; /* the one that this runner answers for */
	bool done;
} Runner;

static bool take_over(Goal *goal, const RunnerSetup *setup, Lift lift, const char *answer, GError **error)
{
	const State *state = goal->state;
	goal_await_dying_runner(goal);
	if (!recover_and_begin(goal, error))
		return false;
	int64_t died_ms = state->runner && !ownership_is_quiet(state) ? goal_last_beat_ms(goal) : 0;
	if (!goal_become_runner(goal, error) || !state_folder_protect(goal, error))
		return false;
	if (state_running_attempt(state, NULL))
		return fail(error, EXIT_REFUSED, "runner-died",
		            "the runner that called this agent has died, and an agent cannot take its place. Finish "
		            "and exit.");
	bool begins_to_commit = setup->options.commit.value && !state->run_options.commit.value;
	if (!call_prepare_folder(goal->store->folder, error) || !goal_look(goal, TREE_CACHED, error))
		return false;
	if (begins_to_commit && !authors_note_user_work(goal_tree(goal), (char *[]){ ".", NULL }, error))
		return false;
	bool had_agent = ownership_agent_may_have_worked(state);
	if (!goal_note_writer(goal, had_agent ? WRITER_AGENT : WRITER_PERSON, error))
		return false;
	lifecycle_runner_started(&goal->transition, &setup->options, setup->chain, setup->reviewer_label);
	bool lifts = lift == LIFT_ANY_HOLD || (lift == LIFT_PAUSE && state->hold.kind == HOLD_PAUSE);
	if (state->outcome != OUTCOME_RUNNING)
		return true;
	if (lifts && !goal_resume(goal, answer, error))
		return false;
	return !died_ms || person_work_after_death(goal, died_ms, error);
}

static bool begin(Runner *runner, GError **error)
{
	Goal *goal = runner->goal;
	if (!goal_begin_looking(goal, error))
		return false;
	if (text_equal(goal->state->contract->hash, runner->contract->hash))
		return true;
	return fail(error, EXIT_STATE, "contract-changed",
	            "the contract of goal %s was changed under its runner. Run `raphael audit` before you rely on it.",
	            runner->contract->goal_id);
}

static void tell_of_wait(const Goal *goal)
{
	const Hold *hold = &goal->state->hold;
	g_autofree char *end = hold->file ? g_strdup_printf("%s exists", hold->file) : clock_format(hold->until_ms);
	goal_say(goal, "waiting until %s (%s)", end, hold->reason);
}

/* It reads no tree, and the state only when that has changed. */
static bool sleep_through_wait(Goal *goal, GError **error)
{
	const State *state = goal->state;
	tell_of_wait(goal);
	bool had_time = budget_time_left_ms(state, &goal->transition.facts) > 0;
	do {
		signals_sleep(WAIT_POLL_MS);
		if (!goal_refresh(goal, error))
			return false;
		goal_tick(goal);
	} while (state->hold.kind == HOLD_WAIT && !signals_caught() &&
	         had_time == (budget_time_left_ms(state, &goal->transition.facts) > 0));
	return true;
}

/* For a step that only time, or an agent at work, can end. */
static bool idle(Runner *runner, GError **error)
{
	Goal *goal = runner->goal;
	bool sleeps = !runner->jobs->list->len && goal->state->hold.kind == HOLD_WAIT;
	if ((sleeps && !person_work_begin_quiet(goal, error)) || !goal_commit(goal, error))
		return false;
	if (runner->jobs->list->len) {
		if (!jobs_await(runner->jobs, NULL, error))
			return false;
		return !jobs_ended(runner->jobs) || worker_end(jobs_ended(runner->jobs), error);
	}
	if (goal->state->hold.kind == HOLD_WAIT)
		return sleep_through_wait(goal, error);
	signals_sleep(WAIT_POLL_MS);
	return true;
}

static bool plan(Runner *runner, GError **error)
{
	int64_t revision = runner->goal->state->revision;
	bool sound = role_call_plan(runner->jobs, error);
	if (runner->goal->state->revision == revision + 1)
		runner->contract = runner->goal->state->contract;
	return sound;
}

static bool put_to_work(Runner *runner, const Task *task, GError **error)
{
	Jobs *jobs = runner->jobs;
	/* Rounds are counted by the core, but no worker may be sent into the project itself beside them. */
	bool is_full = jobs->list->len >= jobs->setup->parallel;
	if (rounds_are_used(jobs->goal->state))
		is_full = jobs->list->len && !scope_is_clean(jobs->goal->state, &jobs->goal->transition.facts);
	if (is_full || jobs_ended(jobs))
		return idle(runner, error);
	return worker_begin(jobs, task, error);
}

static bool stop_for_person(Runner *runner, const Step *step, GError **error)
{
	if (runner->jobs->list->len)
		return idle(runner, error);
	if (step->kind == STEP_VISUAL)
		settle_pause(runner->goal,
		             "a person has to score the look, which needs %" PRId64
		             ": raphael signoff --gate visual --by WHO --score SCORE",
		             runner->contract->gates.visual);
	runner->done = true;
	return true;
}

/* Only now, when a call is due: all that needs no agent has been done, such as checking the tree. */
static bool hold_if_no_agent(Goal *goal, const Step *step)
{
	Role role = step_role(step);
	if (role == ROLE_NONE || chain_has_agent(goal->state, goal->transition.facts.now_ms, role, step->task))
		return false;
	attempt_postpone(&goal->transition, role, step->task);
	if (goal->state->hold.kind == HOLD_PAUSE)
		goal_say(goal, "paused: %s", goal->state->hold.reason);
	return true;
}

/* A pause, and no outcome: the goal's own limits are not reached, and a higher total lets it go on. */
static bool pause_for_total(Runner *runner, const char *reason, GError **error)
{
	if (runner->jobs->list->len)
		return idle(runner, error);
	settle_pause(runner->goal, "%s", reason);
	runner->done = true;
	return true;
}

static bool take_step(Runner *runner, GError **error)
{
	Jobs *jobs = runner->jobs;
	g_auto(Step) step = { 0 };
	if (!begin(runner, error) || !settle_advance(runner->goal, &step, error))
		return false;
	state_folder_check_size(runner->goal);
	runner->done = step.kind == STEP_DONE || signals_caught();
	if (runner->done || hold_if_no_agent(runner->goal, &step))
		return true;
	g_autofree char *total_spent = step_role(&step) != ROLE_NONE ? jobs_total_spent(jobs) : NULL;
	if (total_spent)
		return pause_for_total(runner, total_spent, error);
	switch (step.kind) {
	case STEP_CLAIM:
	case STEP_WORK:
	case STEP_RESTORE:
		return put_to_work(runner, step.task, error);
	case STEP_PLAN:
		return worker_try_workspace(jobs, error) && plan(runner, error);
	case STEP_REVIEW:
		return role_call_review(jobs, step.task, error);
	case STEP_CLEANUP:
		return role_call_cleanup(jobs, error);
	case STEP_PERSON:
	case STEP_APPROVE:
	case STEP_VISUAL:
		return stop_for_person(runner, &step, error);
	default:
		return idle(runner, error);
	}
}

/* Whatever interrupts a check is there for the next step to see: a signal, an outcome or another contract. */
static bool drive(Runner *runner, GError **error)
{
	while (!runner->done && !signals_caught()) {
		g_autoptr(GError) fault = NULL;
		bool is_sound = take_step(runner, &fault);
		if (runner->jobs->fault) {
			g_clear_error(&fault);
			fault = g_steal_pointer(&runner->jobs->fault);
			is_sound = false;
		}
		if (!is_sound && !check_was_interrupted(fault)) {
			g_propagate_error(error, g_steal_pointer(&fault));
			return false;
		}
	}
	return true;
}

static bool end_workers(Runner *runner, GError **error)
{
	Jobs *jobs = runner->jobs;
	jobs_interrupt(jobs);
	while (jobs->list->len) {
		Job *job = jobs->list->pdata[0];
		if (!goal_commit(runner->goal, error) || !jobs_await(jobs, job, error) || !worker_end(job, error))
			return false;
	}
	return true;
}

static json_t *wind_down(Runner *runner, GError **error)
{
	Goal *goal = runner->goal;
	const State *state = goal->state;
	if (!end_workers(runner, error) || !goal_commit(goal, error))
		return NULL;
	/* Before the stop is stored: only a runner that died is cleared up after. */
	g_ptr_array_set_size(runner->jobs->spare_workspaces, 0);
	if (!begin(runner, error))
		return NULL;
	if (signals_caught() && state->hold.kind <= HOLD_WAIT)
		settle_pause(goal, "the runner was stopped by a signal (%s)", g_strsignal(signals_caught()));
	uncommitted_note_at_stop(goal);
	if (!person_work_begin_quiet(goal, error))
		return NULL;
	if (state->outcome == OUTCOME_CANCELLED)
		lifecycle_note_violations(&goal->transition);
	lifecycle_runner_stopped(&goal->transition, false);
	if (!goal_commit(goal, error))
		return NULL;
	goal->runner_alive = false;
	return goal_status(goal);
}

json_t *runner_run(Goal *goal, const RunnerSetup *setup, Lift lift, const char *answer, GError **error)
{
	if (!take_over(goal, setup, lift, answer, error))
		return NULL;
	g_autoptr(Jobs) jobs = jobs_new(goal, setup);
	jobs->keep_busy = round_workers_keep_busy;
	Runner runner = { goal, jobs, goal->state->contract };
	g_autoptr(GError) fault = NULL;
	bool driven = drive(&runner, &fault);
	json_auto_t *status =
	        driven || error_status(fault) != EXIT_STATE ? wind_down(&runner, driven ? &fault : NULL) : NULL;
	child_end_leftovers(goal->children);
	if (!fault)
		return json_incref(status);
	g_propagate_error(error, g_steal_pointer(&fault));
	return NULL;
}
