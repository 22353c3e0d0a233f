#include "core/attempt.h"

#include "base/clock.h"
#include "base/text.h"
#include "core/best.h"
#include "core/budget.h"
#include "core/chain.h"
#include "core/gates.h"
#include "core/holds.h"
#include "core/lifecycle.h"
#include "core/list_rules.h"
#include "core/progress.h"
#include "core/rounds.h"
#include "core/scope.h"
#include "core/work.h"

/* How long a goal waits for the reviewer of a second opinion that it can go without, and how often it calls. */
#define OPINION_PATIENCE_MS (5 * MINUTE_MS)
#define OPINION_CALLS 3

/* The number of the iteration that an attempt in this role belongs to, once it has begun. */
static int64_t attempt_iteration(const State *state, Role role)
{
	if (role == ROLE_WORKER)
		return state->iterations + budget_in_hand(state);
	return MAX(state->iterations, 1);
}

const Attempt *attempt_start_call(Transition *transition, Role role, const Task *task, const char *snapshot)
{
	const State *state = transition->state;
	/* A claim has put its iteration in hand already, but in a round it is the call that does. */
	bool in_round = role == ROLE_WORKER && state_task(state, task)->round.is_open;
	EMIT(transition, EVENT_CALL_STARTED, .call = state->call_count + 1, .role = role,
	     .task = task ? task->id : NULL, .iteration = attempt_iteration(state, role) + in_round,
	     .fingerprint = transition->facts.tree.fingerprint,
	     .agent = chain_choose(state, transition->facts.now_ms, role, task), .snapshot = snapshot);
	EACH (Attempt, attempt, state->attempts)
		if (attempt->call == state->call_count)
			return attempt;
	g_assert_not_reached();
}

void attempt_postpone(Transition *transition, Role role, const Task *task)
{
	const State *state = transition->state;
	Hold hold = chain_hold(state, transition->facts.now_ms, role, task);
	g_autofree char *reason = hold.reason;
	bool is_optional = role == ROLE_REVIEWER && !task && gates_review_is_optional(state, &transition->facts);
	bool is_back_soon = hold.kind == HOLD_WAIT && hold.until_ms - transition->facts.now_ms <= OPINION_PATIENCE_MS &&
	                    state->last_call.failures < OPINION_CALLS;
	if (is_optional && !is_back_soon) {
		gates_waive_review(transition, reason);
		return;
	}
	G_GNUC_UNUSED bool held = holds_begin(transition, &hold, NULL); /* else it needs a person already */
}

void attempt_charge_call(Transition *transition, int64_t attempt, const CallEnd *end)
{
	const Attempt *called = state_attempt(transition->state, attempt);
	if (called)
		EMIT(transition, EVENT_CALL_ENDED, .call = called->call, .role = called->role, .task = called->task,
		     .agent = called->agent, .usage = end->usage, .duration_ms = end->duration_ms, .text = end->ending,
		     .result = end->failed ? RESULT_FAILURE : RESULT_NONE, .last_words = end->last_words,
		     .items = end->denied_tools);
}

/* NULL where nothing marked its beginning, as for a review that is signed off by hand. */
static const Attempt *find_attempt(const State *state, const AttemptReport *report)
{
	if (report->attempt)
		return state_attempt(state, report->attempt);
	const char *task = report->role == ROLE_WORKER ? report->task->id : NULL;
	const Attempt *idle = state_idle_attempt(state, report->role, task);
	if (idle || report->role != ROLE_CLEANUP)
		return idle;
	const Attempt *turn = state_turn(state);
	return turn && turn->role == ROLE_CLEANUP ? turn : NULL;
}

static bool changed_tree(const Transition *transition, const Attempt *attempt)
{
	return attempt && !text_equal(attempt->fingerprint, transition->facts.tree.fingerprint);
}

/* Workers */

bool attempt_may_be_complete(const Transition *transition, int64_t id)
{
	const State *state = transition->state;
	const Attempt *attempt = state_attempt(state, id);
	if (!changed_tree(transition, attempt) || attempt->held || state->outcome != OUTCOME_RUNNING)
		return false;
	if (!scope_is_clean(state, &transition->facts) || budget_time_left_ms(state, &transition->facts) == 0)
		return false;
	/* Checks that passed before it began cannot tell finished work from half of it. */
	EACH (Predicate, predicate, contract_task(state->contract, attempt->task)->predicates)
		if (state_predicate(state, predicate)->evidence.status == EVIDENCE_FAILED)
			return true;
	return false;
}

static bool check_texts(const AttemptReport *report, GError **error)
{
	if (report->ending == ATTEMPT_FAILED) {
		if (!report->signature)
			return fail(error, EXIT_USAGE, "missing-option",
			            "a failure needs --failure-signature. Give the one that `raphael verify` reported, "
			            "or a "
			            "few words that are the same for the same failure.");
		if (!transition_require_text(report->signature, "the failure signature", TEXT_MAX_BYTES, error))
			return false;
	}
	EACH_STRING (artifact, report->artifacts)
		if (!transition_require_text(artifact, "an artifact", TEXT_MAX_BYTES, error))
			return false;
	return true;
}

static bool may_record(const Transition *transition, const AttemptReport *report, const char *owner, GError **error)
{
	const State *state = transition->state;
	if (!check_texts(report, error) || !work_require_lease(transition, report->task, owner, error))
		return false;
	bool in_hand = budget_task_in_hand(state, report->task);
	if (!in_hand && !holds_require_none(state, error))
		return false;
	if (!work_require_budget(budget_iterations_spent(state, in_hand ? 0 : budget_in_hand(state)), error))
		return false;
	/* By hand, the files can be put back and the delivery given again. An agent that has exited has failed. */
	if (report->driver == DRIVER_STEPS && report->ending == ATTEMPT_FINISHED)
		return scope_require_clean(state, &transition->facts, error);
	return true;
}

/* An agent that stopped because it was told to, or whose task was taken away, has neither delivered nor stalled. */
static bool was_cut_short(const State *state, const AttemptReport *report, const Attempt *attempt)
{
	if (report->ending == ATTEMPT_INTERRUPTED)
		return true;
	if (report->driver == DRIVER_STEPS)
		return false;
	if (state_task(state, report->task)->status != TASK_ACTIVE)
		return true;
	if (report->driver == DRIVER_SESSION)
		return state->hold.kind != HOLD_NONE;
	return attempt && attempt->held;
}

/* Adds to the event of an attempt in the project's own tree what core/best.h has to know of it. */
static void describe_tree(const Transition *transition, const Attempt *attempt, Event *event)
{
	if (!transition->facts.snapshot)
		return;
	event->snapshot = transition->facts.snapshot;
	event->fingerprint = transition->facts.tree.fingerprint;
	event->count = attempt && attempt->number ? attempt->number : event->iteration;
	event->on_best = attempt && best_is_origin_of(transition->state, attempt->fingerprint);
}

static void record_iteration(Transition *transition, const AttemptReport *report, const Attempt *attempt)
{
	const State *state = transition->state;
	const Facts *facts = &transition->facts;
	const Task *task = report->task;
	const TaskState *task_state = state_task(state, task);
	g_auto(GStrv) violations = scope_violations(state, facts);
	g_autofree char *violation = NULL;
	Event event = {
		.type = EVENT_RECORDED,
		.attempt = attempt ? attempt->id : 0,
		.task = task->id,
		.owner = task_state->owner,
		.iteration = state->iterations + 1,
		.signature = report->signature,
		.usage = report->usage,
		.text = report->text,
		.items = report->artifacts,
		.fingerprint = facts->tree.fingerprint,
		.changed = changed_tree(transition, attempt),
		/* A runner ends its attempt when the time is up, so what it records was always made in time. */
		.late = task_state->lease_ms && budget_time_left_ms(state, facts) == 0,
	};
	if (report->ending == ATTEMPT_FINISHED && *violations)
		event.signature = violation = scope_signature(violations);
	const char *stall = NULL;
	if (report->ending == ATTEMPT_FAILED || violation) {
		event.result = RESULT_FAILURE;
		event.phase = PHASE_FIXING;
		stall = "the attempt failed";
	} else if (report->ending == ATTEMPT_FINISHED) {
		event.result = RESULT_PROGRESS;
		event.phase = PHASE_VERIFYING;
	} else {
		event.result = RESULT_NO_PROGRESS;
		stall = "the attempt made no progress";
	}
	bool drops_delivery = task_state->delivery == DELIVERY_PENDING && !task_state->progressed;
	describe_tree(transition, attempt, &event);
	transition_emit(transition, &event);
	if (drops_delivery)
		progress_stalled(transition, task, "a delivery was dropped unverified");
	if (stall)
		progress_stalled(transition, task, stall);
}

static bool end_work(Transition *transition, const AttemptReport *report, const Attempt *attempt, GError **error)
{
	const State *state = transition->state;
	const char *holder = state_task(state, report->task)->owner;
	if (attempt && attempt->in_round) {
		rounds_record(transition, report, attempt);
	} else if (report->ending == ATTEMPT_UNUSED) {
		Event event = { .type = EVENT_RELEASED, .task = report->task->id, .text = report->text };
		describe_tree(transition, attempt, &event);
		if (state_task(state, report->task)->status == TASK_ACTIVE)
			transition_emit(transition, &event);
		return true;
	} else if (was_cut_short(state, report, attempt)) {
		Event event = { .type = EVENT_RECORDED,
			        .attempt = attempt ? attempt->id : 0,
			        .task = report->task->id,
			        .owner = holder,
			        .iteration = state->iterations + 1,
			        .result = RESULT_INTERRUPTED,
			        .usage = report->usage,
			        .text = report->text };
		describe_tree(transition, attempt, &event);
		transition_emit(transition, &event);
	} else if (may_record(transition, report, report->by ? report->by : holder, error)) {
		record_iteration(transition, report, attempt);
	} else {
		return false;
	}
	list_note_attempt(transition);
	if (report->ending != ATTEMPT_INTERRUPTED && report->ending != ATTEMPT_UNUSED)
		holds_mark_read(transition, report->task, report->inbox_seq);
	return true;
}

/* Reviewers, cleanups and planners */

/* Why the answer does not count, or NULL. */
static const char *why_void(const Transition *transition, const AttemptReport *report, const Attempt *attempt)
{
	if (report->driver == DRIVER_RUNNER && changed_tree(transition, attempt)) {
		if (report->role == ROLE_REVIEWER)
			return "the tree changed during the review";
		if (report->role == ROLE_PLANNER)
			return "the tree changed during the planning";
	}
	return report->ending == ATTEMPT_UNANSWERED ? report->text : NULL;
}

/* Asking again is bounded: a session's turn costs an iteration and a stall, and a runner asks twice. */
static void void_attempt(Transition *transition, const AttemptReport *report, const char *why)
{
	const State *state = transition->state;
	if (report->driver == DRIVER_SESSION) {
		gates_skipped(transition, report->role, &report->usage);
		return;
	}
	g_autofree char *spent = budget_usage_spent(state);
	if (spent || budget_time_left_ms(state, &transition->facts) == 0)
		return; /* the budget cut it short, and the outcome says so */
	bool is_second = state->void_attempt != NULL;
	g_autofree char *text = text_clip(why, TEXT_MAX_BYTES);
	EMIT(transition, EVENT_ATTEMPT_VOID, .attempt = report->attempt, .role = report->role, .text = text);
	if (is_second)
		holds_pause(transition, "the %s failed twice: %s", ROLE_NAMES[report->role], why);
}

bool attempt_end(Transition *transition, const AttemptReport *report, GError **error)
{
	const Attempt *attempt = find_attempt(transition->state, report);
	if (report->role == ROLE_WORKER)
		return end_work(transition, report, attempt, error);
	if (report->ending == ATTEMPT_INTERRUPTED || report->ending == ATTEMPT_UNUSED)
		return true;
	const char *why = why_void(transition, report, attempt);
	bool may_go_without = report->role == ROLE_REVIEWER && !changed_tree(transition, attempt) &&
	                      !transition->state->void_attempt &&
	                      gates_review_is_optional(transition->state, &transition->facts);
	if (why && may_go_without) {
		gates_waive_review(transition, report->driver == DRIVER_RUNNER ? "the reviewer gave no verdict"
		                                                               : "the session left the review undone");
		return true;
	}
	if (why) {
		void_attempt(transition, report, why);
		return true;
	}
	if (report->role == ROLE_PLANNER) {
		lifecycle_plan(transition, report->plan);
		return true;
	}
	Signoff signoff = { .by = report->by, .task = report->task };
	if (report->role == ROLE_REVIEWER) {
		signoff.gate = GATE_REVIEW;
		signoff.approve = report->approve;
		signoff.findings = report->findings;
	} else {
		signoff.gate = GATE_CLEANUP;
		signoff.changed_tree = changed_tree(transition, attempt);
	}
	return gates_signoff(transition, &signoff, error);
}
