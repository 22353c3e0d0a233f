#include "runner/jobs.h"

#include "base/signals.h"
#include "base/suspend.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/chain.h"
#include "core/ownership.h"
#include "core/rounds.h"
#include "goal/activity.h"
#include "goal/edit_rule.h"
#include "goal/person_work.h"
#include "runner/total_file.h"

#include <inttypes.h>

enum {
	POLL_MS = 100,
	CLOCK_SLACK_MS = 2, /* so that a call which the goal's time ends leaves none of it */
};

static void stop(Job *job, bool *why)
{
	if (child_result(call_child(job->call)) || job->interrupted || job->over_budget)
		return;
	*why = true;
	child_stop(call_child(job->call));
}

void jobs_interrupt(Jobs *jobs)
{
	EACH (Job, job, jobs->list)
		stop(job, &job->interrupted);
}

/* What the agents at work have reported so far counts, or one long call could spend without bound. */
static void enforce_budget(Jobs *jobs)
{
	const State *state = jobs->goal->state;
	const Limits *limits = &state->contract->limits;
	double tokens = (double)state->usage.tokens, cost = (double)state->usage.cost_micros;
	EACH (Job, job, jobs->list) {
		Usage usage = call_usage(&job->usage, &jobs->setup->options);
		tokens += (double)usage.tokens;
		cost += (double)usage.cost_micros;
	}
	/* A call's own timeout does not count the time for which the runner was suspended, or the machine slept. */
	bool past_deadline = limits->deadline_ms && clock_now_ms() > limits->deadline_ms + AGENT_TICK_MS;
	if (past_deadline || (limits->max_tokens && tokens > (double)limits->max_tokens) ||
	    (limits->max_cost_micros && cost > (double)limits->max_cost_micros))
		EACH (Job, job, jobs->list)
			stop(job, &job->over_budget);
}

/* Tells the other goals of the batch what this one has spent, with its calls in hand. */
static bool share_spend(const Jobs *jobs, Total *total, GError **error)
{
	const State *state = jobs->goal->state;
	Spend spend = { state->usage.tokens, state->usage.cost_micros };
	EACH (Job, job, jobs->list) {
		Usage usage = call_usage(&job->usage, &jobs->setup->options);
		spend = spend_add(spend, (Spend){ usage.tokens, usage.cost_micros });
	}
	g_autofree char *created_at = clock_format(state->created_ms);
	g_autofree char *key = total_key(state->contract->goal_id, created_at);
	return total_file_note(jobs->setup->total_file, key, spend, total, error);
}

static void enforce_total(Jobs *jobs)
{
	Total total;
	if (jobs->setup->total_file && share_spend(jobs, &total, NULL) && total_is_passed(&total))
		jobs_interrupt(jobs);
}

char *jobs_total_spent(Jobs *jobs)
{
	if (!jobs->setup->total_file)
		return NULL;
	Total total;
	g_autoptr(GError) fault = NULL;
	if (!share_spend(jobs, &total, &fault))
		return g_strdup(fault->message);
	return total_is_reached(&total) ? g_strdup("the total of its batch is used up") : NULL;
}

static void tick(Jobs *jobs)
{
	jobs->ticked_ms = clock_monotonic_ms();
	goal_runner_beat(jobs->goal);
	EACH (Job, job, jobs->list)
		if (!job->result)
			job->usage = call_tick(job->call);
	enforce_budget(jobs);
	enforce_total(jobs);
}

static void serve(Jobs *jobs, int patience_ms)
{
	g_autoptr(GPtrArray) children = g_ptr_array_new();
	EACH (Job, job, jobs->list)
		if (!job->result)
			g_ptr_array_add(children, call_child(job->call));
	if (children->len)
		child_poll((Child *const *)children->pdata, children->len, patience_ms);
	else if (patience_ms)
		signals_sleep(patience_ms);
	EACH (Job, job, jobs->list)
		if (!job->result && child_result(call_child(job->call))) {
			job->result = call_finish(job->call);
			job->usage = job->result->usage;
			enforce_total(jobs);
		}
	if (clock_monotonic_ms() - jobs->ticked_ms >= AGENT_TICK_MS)
		tick(jobs);
	EACH (Job, job, jobs->list)
		if (rounds_attempt_is_needless(jobs->goal->state, state_attempt(jobs->goal->state, job->attempt)))
			stop(job, &job->interrupted);
	if (signals_caught() || jobs->goal->state->outcome != OUTCOME_RUNNING)
		jobs_interrupt(jobs);
}

static bool keep_busy(Jobs *jobs, GError **error)
{
	if (!jobs->keep_busy || jobs->is_starting || jobs->goal->locked || signals_caught())
		return true;
	return jobs->keep_busy(jobs, error);
}

static bool serve_during_check(void *data)
{
	Jobs *jobs = data;
	serve(jobs, 0);
	if (!goal_refresh(jobs->goal, NULL) || jobs->goal->state->outcome != OUTCOME_RUNNING)
		return false;
	return !jobs->fault && keep_busy(jobs, &jobs->fault);
}

static void relay(const char *line, void *data)
{
	const Jobs *jobs = data;
	if (jobs->observer.say)
		jobs->observer.say(line, jobs->observer.data);
}

/* Ctrl-Z has suspended the runner with its agents, so a quiet period begins, if it can. */
static void begin_suspension(Goal *goal)
{
	if (store_is_busy(goal->store)) /* an agent's own command may have been suspended with the lock */
		return;
	g_autoptr(GError) fault = NULL;
	bool begun = goal_begin_looking(goal, &fault) && person_work_begin_quiet(goal, &fault);
	if (!goal_commit(goal, begun ? &fault : NULL) || !begun)
		goal_say(goal, "warning: what you change meanwhile will count as the agent's: %s", fault->message);
}

/* Adopts what was changed meanwhile. If that fails, the agents must not go on. */
static bool end_suspension(Goal *goal)
{
	if (!ownership_is_quiet(goal->state))
		return true;
	if (goal_begin_looking(goal, NULL) && goal->state->outcome == OUTCOME_RUNNING)
		ownership_end_quiet(&goal->transition);
	return goal_commit(goal, NULL) && !ownership_is_quiet(goal->state);
}

/* It listens before any agent does, so it is called while they all stand still. */
static void follow_suspension(bool suspended, void *data)
{
	Jobs *jobs = data;
	if (!jobs->only_agents_run)
		return;
	if (suspended)
		begin_suspension(jobs->goal);
	else if (!end_suspension(jobs->goal))
		jobs_interrupt(jobs);
}

Jobs *jobs_new(Goal *goal, const RunnerSetup *setup)
{
	Jobs *jobs = g_new(Jobs, 1);
	*jobs = (Jobs){ goal, setup, g_ptr_array_new(), goal->observer };
	jobs->spare_workspaces = g_ptr_array_new_with_free_func((GDestroyNotify)workspace_free);
	goal->observer = (Observer){ relay, serve_during_check, jobs };
	suspend_listen(follow_suspension, jobs);
	return jobs;
}

void job_free(Job *job)
{
	g_ptr_array_remove(job->jobs->list, job);
	g_clear_pointer(&job->call, call_free);
	g_clear_pointer(&job->workspace, workspace_free);
	g_free(job->label);
	g_free(job);
}

void jobs_free(Jobs *jobs)
{
	jobs_interrupt(jobs);
	while (jobs->list->len) {
		Job *job = jobs->list->pdata[0];
		if (job->workspace)
			goal_say(jobs->goal, "the work on task %s is left in %s", job->task->id, job->workspace->root);
		g_clear_pointer(&job->workspace, workspace_abandon);
		job_free(job);
	}
	suspend_stop_listening(jobs);
	jobs->goal->observer = jobs->observer;
	g_ptr_array_unref(jobs->spare_workspaces);
	g_clear_error(&jobs->fault);
	g_ptr_array_unref(jobs->list);
	g_free(jobs);
}

static void show_activity(const char *line, void *data)
{
	const Job *job = data;
	const Jobs *jobs = job->jobs;
	activity_note(jobs->goal, line, NULL);
	if (jobs->setup->quiet)
		return;
	if (jobs->setup->best_of > 1 && job->in_round)
		goal_say(jobs->goal, "  #%" PRId64 " | %s", job->iteration, line);
	else
		goal_say(jobs->goal, "  %s%s| %s", job->workspace ? job->task->id : "", job->workspace ? " " : "",
		         line);
}

static char *object_to_edit(const char *path, void *data)
{
	const Job *job = data;
	Goal *goal = job->jobs->goal;
	const char *worktree = job->workspace ? job->workspace->root : NULL;
	Editor editor = { worktree ? worktree : goal->root, job->task ? job->task->id : NULL, worktree };
	return edit_rule_objection(goal, &editor, path);
}

static CallSpec describe_call(Job *job, const char *prompt)
{
	const Goal *goal = job->jobs->goal;
	const State *state = goal->state;
	const RunnerSetup *setup = job->jobs->setup;
	int64_t max_cost = state->contract->limits.max_cost_micros;
	int64_t sharers =
	        job->workspace ? MIN(setup->parallel, state->contract->limits.max_workers) * setup->best_of : 1;
	return (CallSpec){
		.folder = goal->store->folder,
		.state_path = goal->store->state_path,
		.task = job->task ? job->task->id : NULL,
		.number = job->number,
		.iteration = job->iteration,
		.role = job->role,
		.agent = job->agent,
		.prompt = prompt,
		.cwd = job->workspace ? job->workspace->root : goal->root,
		.in_worktree = job->workspace != NULL,
		.slot = job->workspace ? job->workspace->slot : 0,
		.timeout_ms =
		        MIN(setup->timeout_ms, budget_time_left_ms(state, &goal->transition.facts)) + CLOCK_SLACK_MS,
		.idle_timeout_ms = setup->idle_timeout_ms,
		.budget_micros = max_cost ? MAX((max_cost - state->usage.cost_micros) / sharers, 1) : 0,
		.object_to_edit = object_to_edit,
		.on_activity = show_activity,
		.data = job,
	};
}

/* Stored at once: a runner that a full disk ends stores nothing more, and the next would charge the call. */
static void take_back(const Job *job)
{
	Goal *goal = job->jobs->goal;
	if (!goal_begin(goal, NULL))
		return;
	attempt_charge_call(&goal->transition, job->attempt, &(CallEnd){ .ending = "it could not start" });
	AttemptReport report = { DRIVER_RUNNER, job->role,      job->task,
		                 job->attempt,  ATTEMPT_UNUSED, .text = "its agent could not start" };
	if (!attempt_end(&goal->transition, &report, NULL) || !goal_commit(goal, NULL))
		return;
	G_GNUC_UNUSED bool begun = goal_begin(goal, NULL);
}

Job *jobs_start(Jobs *jobs, const Job *wanted, const char *prompt, GError **error)
{
	Goal *goal = jobs->goal;
	g_autoptr(Job) job = g_memdup2(wanted, sizeof *wanted);
	job->jobs = jobs;
	const Attempt *attempt = attempt_start_call(&goal->transition, job->role, job->task,
	                                            job->workspace ? job->workspace->start : NULL);
	job->attempt = attempt->id;
	job->number = attempt->call;
	job->iteration = attempt->number;
	job->in_round = attempt->in_round;
	job->label = g_strdup(attempt->agent);
	job->agent = runner_setup_agent(jobs->setup, job->role, job->label);
	CallSpec spec = describe_call(job, prompt);
	if (!goal_commit(goal, error))
		return NULL;
	job->call = call_start(&spec, error);
	if (job->call) {
		g_ptr_array_add(jobs->list, job);
		return g_steal_pointer(&job);
	}
	take_back(job);
	return NULL;
}

Job *jobs_ended(const Jobs *jobs)
{
	EACH (Job, job, jobs->list)
		if (job->result)
			return job;
	return NULL;
}

bool jobs_await(Jobs *jobs, const Job *job, GError **error)
{
	Goal *goal = jobs->goal;
	int64_t seq = goal->state->seq;
	while (job ? !job->result : !jobs_ended(jobs) && goal->state->seq == seq) {
		jobs->only_agents_run = true;
		serve(jobs, POLL_MS);
		jobs->only_agents_run = false;
		if (!goal_refresh(goal, error))
			return false;
		if (!job)
			goal_tick(goal);
		else if (job->role != ROLE_WORKER && !job->result && !keep_busy(jobs, error))
			return false;
	}
	return true;
}

static char *describe_ending(const Job *job)
{
	const AgentResult *result = job->result;
	const State *state = job->jobs->goal->state;
	if (job->interrupted && rounds_attempt_is_needless(state, state_attempt(state, job->attempt)))
		return g_strdup("was stopped: its round is over");
	if (job->interrupted)
		return g_strdup("was interrupted");
	if (job->over_budget)
		return g_strdup("was stopped: the budget is used up");
	if (result->child.ending == CHILD_TIMED_OUT)
		return g_strdup("was stopped: its time is up");
	if (result->child.ending == CHILD_WENT_IDLE)
		return g_strdup("was stopped: it had gone silent");
	return result->cause ? g_strconcat("failed: ", result->cause, NULL) : g_strdup("finished");
}

static void tell_of_end(const Job *job, const CallEnd *end)
{
	const Goal *goal = job->jobs->goal;
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *duration = clock_format_duration(end->duration_ms);
	g_string_printf(line, "the %s", ROLE_NAMES[job->role]);
	if (job->jobs->setup->fallbacks->len)
		g_string_append_printf(line, " %s", job->label);
	if (job->workspace)
		g_string_append_printf(line, " on %s", job->task->id);
	if (job->in_round)
		g_string_append_printf(line, " in iteration %" PRId64, job->iteration);
	g_string_append_printf(line, " %s (%s", end->ending, duration);
	if (!end->usage.unknown_tokens)
		g_string_append_printf(line, ", %" PRId64 " tokens", end->usage.tokens);
	goal_say(goal, "%s)", line->str);
	EACH_STRING (tool, end->denied_tools)
		if (!strings_contain(goal->state->denied_tools, tool))
			goal_say(goal, "warning: %s was denied %s", job->label, tool);
}

bool job_charge(Job *job, GError **error)
{
	Goal *goal = job->jobs->goal;
	const AgentResult *result = job->result;
	g_autofree char *ending = describe_ending(job);
	g_autofree char *last_words = call_last_words(result);
	bool timed_out = result->child.ending == CHILD_TIMED_OUT || result->child.ending == CHILD_WENT_IDLE;
	CallEnd end = {
		.usage = call_usage(&result->usage, &job->jobs->setup->options),
		.duration_ms = result->child.duration_ms,
		.ending = ending,
		.failed = !job->interrupted && !job->over_budget && (timed_out || result->cause),
		.last_words = last_words,
		.denied_tools = result->denied,
	};
	tell_of_end(job, &end);
	if (!goal_begin(goal, error) || (!job->in_round && !goal_look(goal, TREE_CACHED, error)))
		return false;
	attempt_charge_call(&goal->transition, job->attempt, &end);
	job->usage = (AgentUsage){ 0 };
	return true;
}

/* The words before the cause, if the job's model could not be used; else NULL. */
static const char *kind_of_outage(const Job *job)
{
	switch (job->result->fault) {
	case AGENT_FAULT_RATE_LIMITED:
		return "a rate limit";
	case AGENT_FAULT_OUTAGE:
		return "an outage";
	case AGENT_FAULT_NEEDS_PERSON:
		return "needs a person to log in or to add credit";
	default:
		if (job->result->failed_at_start && !job->interrupted)
			return "failed before its model answered; check its options and its model";
		return NULL;
	}
}

static void mark_unavailable(const Job *job, const char *kind)
{
	Goal *goal = job->jobs->goal;
	const AgentResult *result = job->result;
	const char *cause = result->cause ? result->cause : "no cause was given";
	g_autofree char *reason = g_strdup_printf("%s: %s", kind, cause);
	bool ends_by_itself = result->fault == AGENT_FAULT_RATE_LIMITED || result->fault == AGENT_FAULT_OUTAGE;
	chain_mark_unavailable(&goal->transition, job->label,
	                       &(AgentOutage){ reason, !ends_by_itself, result->reset_at_ms });
	if (!job->jobs->setup->fallbacks->len || goal->state->outcome != OUTCOME_RUNNING)
		return;
	g_autofree char *until = clock_format(state_agent(goal->state, job->label)->unavailable.until_ms);
	if (ends_by_itself)
		goal_say(goal, "%s has met %s, and is left out until %s", job->label, kind, until);
	else
		goal_say(goal, "warning: %s %s. It is left out until %s", job->label, kind, until);
}

AttemptReport job_report(Job *job)
{
	AttemptReport report = { DRIVER_RUNNER, job->role, job->task, job->attempt, .inbox_seq = job->inbox_seq };
	const char *outage = kind_of_outage(job);
	if (outage) {
		mark_unavailable(job, outage);
		report.ending = ATTEMPT_UNUSED;
		report.text = "its model could not be used";
	} else if (job->interrupted) {
		report.ending = ATTEMPT_INTERRUPTED;
	}
	return report;
}
