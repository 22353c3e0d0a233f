#include "runner/jobs.h"

#include "base/signals.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/holds.h"
#include "goal/activity.h"

#include <inttypes.h>

#define FIRST_BACKOFF_MS SECOND_MS
#define MAX_BACKOFF_MS (15 * MINUTE_MS)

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

void team_interrupt(Team *team)
{
	EACH (Job, job, team->jobs)
		stop(job, &job->interrupted);
}

/* What the agents at work have reported so far counts, or one long call could spend without bound. */
static void enforce_budget(Team *team)
{
	const State *state = team->goal->state;
	const Limits *limits = &state->contract->limits;
	double tokens = (double)state->usage.tokens, cost = (double)state->usage.cost_micros;
	EACH (Job, job, team->jobs) {
		Usage usage = call_usage(&job->usage, team->options->stored);
		tokens += (double)usage.tokens;
		cost += (double)usage.cost_micros;
	}
	if ((limits->max_tokens && tokens > (double)limits->max_tokens) ||
	    (limits->max_cost_micros && cost > (double)limits->max_cost_micros))
		EACH (Job, job, team->jobs)
			stop(job, &job->over_budget);
}

static void tick(Team *team)
{
	team->ticked_ms = clock_monotonic_ms();
	goal_runner_beat(team->goal);
	EACH (Job, job, team->jobs)
		if (!job->result)
			job->usage = call_tick(job->call);
	enforce_budget(team);
}

static void serve(Team *team, int patience_ms)
{
	g_autoptr(GPtrArray) children = g_ptr_array_new();
	EACH (Job, job, team->jobs)
		if (!job->result)
			g_ptr_array_add(children, call_child(job->call));
	if (children->len)
		child_poll((Child *const *)children->pdata, children->len, patience_ms);
	else if (patience_ms)
		signals_sleep(patience_ms);
	EACH (Job, job, team->jobs)
		if (!job->result && child_result(call_child(job->call))) {
			job->result = call_finish(job->call);
			job->usage = job->result->usage;
		}
	if (clock_monotonic_ms() - team->ticked_ms >= AGENT_TICK_MS)
		tick(team);
	if (signals_caught() || team->goal->state->outcome != OUTCOME_RUNNING)
		team_interrupt(team);
}

static bool serve_during_check(void *data)
{
	Team *team = data;
	serve(team, 0);
	return goal_refresh(team->goal, NULL) && team->goal->state->outcome == OUTCOME_RUNNING;
}

static void relay(const char *line, void *data)
{
	const Team *team = data;
	if (team->observer.say)
		team->observer.say(line, team->observer.data);
}

Team *team_new(Goal *goal, const RunOptions *options)
{
	Team *team = g_new(Team, 1);
	*team = (Team){ goal, options, g_ptr_array_new(), goal->observer, .own_waits = g_hash_table_new(NULL, NULL) };
	goal->observer = (Observer){ relay, serve_during_check, team };
	return team;
}

void team_dismiss(Job *job)
{
	g_ptr_array_remove(job->team->jobs, job);
	g_clear_pointer(&job->call, call_free);
	g_clear_pointer(&job->worktree, worktree_free);
	g_free(job);
}

void team_free(Team *team)
{
	team_interrupt(team);
	while (team->jobs->len) {
		Job *job = team->jobs->pdata[0];
		if (job->worktree)
			goal_say(team->goal, "the work on task %s is left in %s", job->task->id,
			         worktree_root(job->worktree));
		g_clear_pointer(&job->worktree, worktree_leave);
		team_dismiss(job);
	}
	team->goal->observer = team->observer;
	g_ptr_array_unref(team->jobs);
	g_hash_table_unref(team->own_waits);
	g_free(team->misfire);
	g_free(team);
}

static void show_activity(const char *line, void *data)
{
	const Job *job = data;
	const Team *team = job->team;
	activity_note(team->goal, line, NULL);
	if (!team->options->quiet)
		goal_say(team->goal, "  %s%s| %s", job->worktree ? job->task->id : "", job->worktree ? " " : "", line);
}

static CallSpec describe_call(Job *job, const char *prompt)
{
	const Goal *goal = job->team->goal;
	const State *state = goal->state;
	const RunOptions *options = job->team->options;
	int64_t max_cost = state->contract->limits.max_cost_micros;
	int64_t sharers = job->worktree ? MIN(options->parallel, state->contract->limits.max_workers) : 1;
	return (CallSpec){
		.folder = goal->store->folder,
		.state_path = goal->store->state_path,
		.task = job->task ? job->task->id : NULL,
		.number = job->number,
		.iteration = job->role == ROLE_WORKER ? state->iterations + budget_in_hand(state)
		                                      : MAX(state->iterations, 1),
		.role = job->role,
		.agent = run_options_agent(options, job->role),
		.prompt = prompt,
		.cwd = job->worktree ? worktree_root(job->worktree) : goal->root,
		.in_worktree = job->worktree != NULL,
		.timeout_ms =
		        MIN(options->timeout_ms, budget_time_left_ms(state, &goal->transition.facts)) + CLOCK_SLACK_MS,
		.idle_timeout_ms = options->idle_timeout_ms,
		.budget_micros = max_cost ? MAX((max_cost - state->usage.cost_micros) / sharers, 1) : 0,
		.on_activity = show_activity,
		.data = job,
	};
}

/* Stored at once: a runner that a full disk ends stores nothing more, and the next would charge the call. */
static void take_back(const Job *job)
{
	Goal *goal = job->team->goal;
	if (!goal_begin(goal, NULL))
		return;
	EMIT(&goal->transition, EVENT_CALL_ENDED, .call = job->number, .role = job->role,
	     .task = job->task ? job->task->id : NULL, .text = "it could not start");
	G_GNUC_UNUSED bool stored = goal_commit(goal, NULL) && goal_begin(goal, NULL);
}

Job *team_start(Team *team, const Job *wanted, const char *prompt, GError **error)
{
	Goal *goal = team->goal;
	g_autoptr(Job) job = g_memdup2(wanted, sizeof *wanted);
	job->team = team;
	job->number = goal->state->call_count + 1;
	CallSpec spec = describe_call(job, prompt);
	EMIT(&goal->transition, EVENT_CALL_STARTED, .call = job->number, .role = job->role, .task = spec.task,
	     .iteration = spec.iteration);
	if (!goal_commit(goal, error))
		return NULL;
	job->began = goal->store->head;
	job->call = call_start(&spec, error);
	if (job->call) {
		g_ptr_array_add(team->jobs, job);
		return g_steal_pointer(&job);
	}
	take_back(job);
	return NULL;
}

Job *team_ended(const Team *team)
{
	EACH (Job, job, team->jobs)
		if (job->result)
			return job;
	return NULL;
}

bool team_await(Team *team, const Job *job, GError **error)
{
	Goal *goal = team->goal;
	int64_t seq = goal->state->seq;
	while (job ? !job->result : !team_ended(team) && goal->state->seq == seq) {
		serve(team, POLL_MS);
		if (!goal_refresh(goal, error))
			return false;
		if (!job)
			goal_tick(goal);
	}
	return true;
}

static char *describe_ending(const Job *job)
{
	const AgentResult *result = job->result;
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

bool team_charge(Job *job, GError **error)
{
	Goal *goal = job->team->goal;
	Usage usage = call_usage(&job->result->usage, job->team->options->stored);
	g_autofree char *ending = describe_ending(job);
	g_autofree char *duration = clock_format_duration(job->result->child.duration_ms);
	g_autofree char *tokens = usage.unknown_tokens ? NULL : g_strdup_printf(", %" PRId64 " tokens", usage.tokens);
	goal_say(goal, "the %s%s%s %s (%s%s)", ROLE_NAMES[job->role], job->worktree ? " on " : "",
	         job->worktree ? job->task->id : "", ending, duration, tokens ? tokens : "");
	if (!goal_begin(goal, error) || !goal_look(goal, TREE_CACHED, error))
		return false;
	EMIT(&goal->transition, EVENT_CALL_ENDED, .call = job->number, .role = job->role,
	     .task = job->task ? job->task->id : NULL, .usage = usage, .duration_ms = job->result->child.duration_ms,
	     .text = ending);
	job->usage = (AgentUsage){ 0 };
	return true;
}

/* Never sooner than the backoff, or a host that keeps naming a time just past would be called in a tight loop. */
static void wait_for_model(Team *team, const AgentResult *result)
{
	Goal *goal = team->goal;
	team->backoff_ms = CLAMP(2 * team->backoff_ms, FIRST_BACKOFF_MS, MAX_BACKOFF_MS);
	int64_t now_ms = goal->transition.facts.now_ms, until_ms = MAX(result->reset_at_ms, now_ms + team->backoff_ms);
	g_autofree char *reason = g_strdup_printf(
	        "%s: %s", result->fault == AGENT_FAULT_OUTAGE ? "an outage" : "a rate limit", result->cause);
	const Hold *present = &goal->state->hold;
	if (present->kind == HOLD_WAIT && (present->file || present->until_ms >= until_ms))
		return;
	if (holds_begin(&goal->transition, &(Hold){ HOLD_WAIT, reason, .until_ms = until_ms }, NULL))
		g_hash_table_add(team->own_waits, GSIZE_TO_POINTER(goal->state->seq));
}

bool team_hold_for_fault(Job *job)
{
	Team *team = job->team;
	const AgentResult *result = job->result;
	const char *name = agent_name(run_options_agent(team->options, job->role));
	if (result->fault == AGENT_FAULT_NEEDS_PERSON)
		settle_pause(team->goal, "%s needs a person to log in or to add credit: %s", name, result->cause);
	else if (result->fault != AGENT_FAULT_NONE)
		wait_for_model(team, result);
	else if (result->failed_at_start && !job->interrupted)
		settle_pause(team->goal, "%s failed before its model answered; check its options and its model: %s",
		             name, result->cause);
	else {
		team->backoff_ms = 0;
		return false;
	}
	return true;
}

bool team_saw_hold(const Job *job, bool *seen, GError **error)
{
	const Goal *goal = job->team->goal;
	JournalHead from = job->began;
	*seen = false;
	if (from.seq == goal->store->head.seq)
		return true;
	json_auto_t *events = goal_events(goal, &from, error);
	size_t index = 0;
	const json_t *event = NULL;
	json_array_foreach (events, index, event) {
		const char *kind = json_get_string(json_object_get(event, "hold"), "kind");
		*seen |= kind && !text_equal(kind, HOLD_NAMES[HOLD_PAUSE]) &&
		         !g_hash_table_contains(job->team->own_waits, GSIZE_TO_POINTER(json_get_integer(event, "seq")));
	}
	return events != NULL;
}
