#include "core/next.h"

#include "base/text.h"
#include "core/best.h"
#include "core/budget.h"
#include "core/chain.h"
#include "core/evidence.h"
#include "core/gates.h"
#include "core/lifecycle.h"
#include "core/list_rules.h"
#include "core/rounds.h"
#include "core/scope.h"
#include "core/work.h"

#include <inttypes.h>

const char *const STEP_NAMES[] = {
	[STEP_DONE] = "done",           [STEP_DECIDE] = "decide",         [STEP_WAIT] = "wait",
	[STEP_PERSON] = "person",       [STEP_APPROVE] = "approve",       [STEP_BUSY] = "busy",
	[STEP_RESTORE] = "restore",     [STEP_CLAIM] = "claim",           [STEP_WORK] = "work",
	[STEP_VERIFY] = "verify",       [STEP_CHECKPOINT] = "checkpoint", [STEP_RETRY] = "retry",
	[STEP_CLEANUP] = "cleanup",     [STEP_REVIEW] = "review",         [STEP_VISUAL] = "visual",
	[STEP_PLAN] = "plan",           [STEP_PUT_BACK] = "restore", /* by hand, the two are the same command */
	[STEP_COMMIT] = "commit",       [STEP_PROVE] = "prove",           [STEP_SET_ASIDE] = "set-aside",
	[STEP_MARK_DONE] = "mark-done", [STEP_DISCARD] = "discard",       [STEP_KEEP] = "keep",
	[STEP_MERGE] = "merge",         [STEP_ACCEPT] = "accept",         [STEP_TAKE_OUT] = "take-out",
	[STEP_SWITCH] = "switch",
};

/* The answer of a rule that has nothing to say; from wanted_step(), it means that nothing safe is left to do. */
#define NO_STEP ((Step){ STEP_DONE })

void step_clear(Step *step)
{
	g_clear_pointer(&step->predicates, g_ptr_array_unref);
}

Role step_role(const Step *step)
{
	switch (step->kind) {
	case STEP_CLAIM:
	case STEP_WORK:
	case STEP_RESTORE:
		return ROLE_WORKER;
	case STEP_PLAN:
		return ROLE_PLANNER;
	case STEP_REVIEW:
		return ROLE_REVIEWER;
	case STEP_CLEANUP:
		return ROLE_CLEANUP;
	default:
		return ROLE_NONE;
	}
}

bool next_subagents_active(const State *state, int64_t now_ms)
{
	EACH (Subagent, subagent, state->subagents)
		if (subagent->active_until_ms > now_ms)
			return true;
	return false;
}

static void want_check(Step *step, const Predicate *predicate)
{
	if (!step->predicates)
		step->predicates = g_ptr_array_new();
	g_ptr_array_add(step->predicates, (Predicate *)predicate);
	step->kind = STEP_VERIFY;
}

static Step settle_delivery(const State *state, const Facts *facts)
{
	EACH (Task, task, state->contract->tasks) {
		if (state_task(state, task)->delivery != DELIVERY_PENDING)
			continue;
		Step step = { STEP_RESTORE, task };
		if (!scope_is_clean(state, facts))
			return step;
		step.kind = work_awaits_review(state, facts, task) ? STEP_REVIEW : STEP_CHECKPOINT;
		EACH (Predicate, predicate, task->predicates)
			if (!evidence_covers_delivery(state, facts, task, predicate))
				want_check(&step, predicate);
		return step;
	}
	return NO_STEP;
}

static Step pass_gates(const State *state, const Facts *facts)
{
	if (!gates_are_due(state, facts))
		return NO_STEP;
	/* The rivals of a trial work on while it meets the gates. */
	bool has_workers = !state->merge.is_trial && state_running_attempt(state, NULL);
	if (has_workers || next_subagents_active(state, facts->now_ms))
		return (Step){ STEP_BUSY };
	const char *gate = gates_first_unmet(state, facts);
	if (!gate)
		return (Step){ STEP_DECIDE };
	if (text_equal(gate, GATE_CLEANUP))
		return (Step){ STEP_CLEANUP, .gate = gate };
	if (text_equal(gate, GATE_CLEAN) || text_equal(gate, GATE_REPRO))
		return (Step){ STEP_PROVE, .gate = gate };
	if (text_equal(gate, GATE_REVIEW))
		return (Step){ STEP_REVIEW, .gate = gate };
	return (Step){ STEP_VISUAL, .gate = gate };
}

static Step recover_failure(const State *state, G_GNUC_UNUSED const Facts *facts)
{
	EACH (Task, task, state->contract->tasks)
		if (state_task(state, task)->status == TASK_FAILED ||
		    state_task(state, task)->delivery == DELIVERY_NEEDS_RETRY)
			return (Step){ STEP_RETRY, task };
	return NO_STEP;
}

static Step recheck_everything(const State *state, const Facts *facts)
{
	Step step = NO_STEP;
	if (!state_all_verified(state))
		return step;
	if (!scope_is_clean(state, facts))
		return (Step){ STEP_RESTORE };
	EACH (Predicate, predicate, state->contract->predicates)
		if (evidence_status(state, facts, predicate) == EVIDENCE_NONE &&
		    evidence_may_be_taken(state, facts, predicate))
			want_check(&step, predicate);
	return step;
}

/*
 * The first task that can be claimed. Where one more stall would block the whole goal, a task that has
 * not stalled goes first, so that a hopeless task does not take the independent ones down with it. So does one that an
 * available agent can take.
 */
static const Task *choose_task(const State *state, const Facts *facts)
{
	bool last_chance = state->stalls + 1 >= state->contract->limits.max_stalls;
	g_autoptr(GPtrArray) leased = state_leased_tasks(state);
	const Task *first = NULL;
	if (!rounds_are_used(state) && leased->len >= state->contract->limits.max_workers)
		return NULL;
	EACH (Task, task, state->contract->tasks) {
		if (!state_task_is_runnable(state, task) || state_task_closed_gate(state, task) ||
		    !work_fits_beside(state, facts, task, leased, NULL))
			continue;
		bool is_safe = !last_chance || state_task(state, task)->stalls == 0;
		if (is_safe && chain_has_agent(state, facts->now_ms, ROLE_WORKER, task))
			return task;
		first = first ? first : task;
	}
	return first;
}

static Step do_work(const State *state, const Facts *facts)
{
	Step step = NO_STEP;
	EACH (Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		bool has_no_agent = task_state->status == TASK_ACTIVE && !task_state->round.is_open &&
		                    !state_running_attempt(state, task);
		if (has_no_agent && (!step.task || task_state->delivery == DELIVERY_NONE))
			step = (Step){ STEP_WORK, task };
	}
	if (!step.task)
		step = (Step){ STEP_CLAIM, choose_task(state, facts) };
	if (!step.task)
		return state_running_attempt(state, NULL) || rounds_any_is_open(state) ? (Step){ STEP_BUSY } : NO_STEP;
	if (!scope_is_clean(state, facts) && !scope_is_clean_with(state, facts, step.task))
		step.kind = STEP_RESTORE;
	return step;
}

static Step await_approval(const State *state, G_GNUC_UNUSED const Facts *facts)
{
	const char *gate = state_awaited_gate(state);
	return gate ? (Step){ STEP_APPROVE, .gate = gate } : NO_STEP;
}

/* What the work asks for, with no regard to holds and budgets. */
static Step wanted_step(const State *state, const Facts *facts)
{
	static Step (*const RULES[])(const State *, const Facts *) = {
		settle_delivery, pass_gates, recover_failure, recheck_everything, do_work, await_approval,
	};
	Step step = NO_STEP;
	for (size_t i = 0; i < G_N_ELEMENTS(RULES) && step.kind == STEP_DONE; i++)
		step = RULES[i](state, facts);
	return step;
}

/* Whether the step deals with work that was delivered already, or only waits for someone. */
static bool concerns_delivered_work(const State *state, const Step *step)
{
	switch (step->kind) {
	case STEP_VERIFY:
	case STEP_CHECKPOINT:
	case STEP_PROVE:
	case STEP_VISUAL:
	case STEP_DECIDE:
		return true;
	case STEP_REVIEW:
	case STEP_CLEANUP:
		return !state->gates.skipped;
	case STEP_RESTORE:
		return !step->task || state_task(state, step->task)->delivery == DELIVERY_PENDING;
	default:
		return false;
	}
}

static bool retry_is_granted(const State *state, const Step *step)
{
	if (step->kind != STEP_RETRY)
		return false;
	g_autofree char *spent = budget_recoveries_spent(state);
	return !spent || work_retry_would_block(state, step->task, state_task(state, step->task)->signature);
}

static char *why_exhausted(const State *state, const Facts *facts, const Step *step)
{
	/* A delivery that was made in time gets its checks, however late it is now. */
	bool settles_delivery = step->task && (step->kind == STEP_VERIFY || step->kind == STEP_CHECKPOINT);
	if (!settles_delivery || state_task(state, step->task)->delivery_late) {
		char *time_spent = budget_time_spent(state, facts);
		if (time_spent)
			return time_spent;
	}
	if (step->kind == STEP_DONE || step->kind == STEP_BUSY)
		return NULL;
	if (concerns_delivered_work(state, step)) {
		bool calls_an_agent = step->kind == STEP_REVIEW || step->kind == STEP_CLEANUP;
		return calls_an_agent ? budget_usage_spent(state) : NULL;
	}
	char *barred = budget_bars_iteration(state, facts, 0);
	if (barred)
		return barred;
	if (step->kind == STEP_RETRY && !retry_is_granted(state, step))
		return budget_recoveries_spent(state);
	return NULL;
}

static char *describe_blocked_tasks(const State *state)
{
	GString *text = g_string_new(NULL);
	size_t count = 0;
	EACH (Task, task, state->contract->tasks) {
		if (state_task(state, task)->status != TASK_BLOCKED || ++count > SHOWN_ITEMS)
			continue;
		g_autofree char *reason = text_preview(state_task(state, task)->reason, LINE_MAX_BYTES);
		g_string_append_printf(text, "%stask %s is blocked: %s", text->len ? "; " : "", task->id, reason);
	}
	if (count > SHOWN_ITEMS)
		g_string_append_printf(text, "; and %zu more", count - SHOWN_ITEMS);
	return g_string_free(text, false);
}

static char *why_blocked(const State *state, const Step *step)
{
	bool stalled = state->stalls >= state->contract->limits.max_stalls && step->kind != STEP_BUSY &&
	               !concerns_delivered_work(state, step);
	if (!stalled && step->kind != STEP_DONE)
		return NULL;
	g_autofree char *tasks = describe_blocked_tasks(state);
	if (!stalled)
		return g_strdup(*tasks ? tasks : "no task can be worked on");
	g_autofree char *on_task =
	        step->task ? g_strdup_printf(", and task %s is unfinished", step->task->id) : g_strdup("");
	return g_strdup_printf("%" PRId64 " %s in a row without progress%s%s%s", state->stalls,
	                       state->stalls == 1 ? "iteration" : "iterations", on_task, *tasks ? "; " : "", tasks);
}

/* An agent that cannot run stalls too, and that is the cause to mend. */
static char *with_agents_failure(const State *state, const char *reason)
{
	const LastCall *last = &state->last_call;
	if (!last->failures || last->role != ROLE_WORKER || !state->runner)
		return g_strdup(reason);
	return g_strdup_printf("%s; the last call of %s %s", reason, last->agent, last->ending);
}

static char *why_succeeded(const State *state, const Facts *facts)
{
	if (!gates_are_due(state, facts) || gates_first_unmet(state, facts) ||
	    next_subagents_active(state, facts->now_ms))
		return NULL;
	const Contract *contract = state->contract;
	const char *fingerprint = facts->tree.fingerprint;
	GString *text = g_string_new(contract->any_suffices ? "a check" : "every check");
	g_string_append(text, " passed on the present tree");
	if (contract->gates.clean)
		g_string_append(text, " and in a clean copy");
	g_string_append(text, ", within the scope");
	if (contract->gates.repro)
		g_string_append(text, ", with a test that fails on the old code");
	if (text_equal(state->gates.waived, fingerprint) && !text_equal(state->gates.reviewed_whole, fingerprint))
		g_string_append_printf(text, "; it was not reviewed%s: %s",
		                       contract->gates.review == REVIEW_EACH_TASK ? " as a whole" : "",
		                       state->gates.waiver);
	else if (text_equal(state->gates.reviewed, fingerprint))
		g_string_append(text, ", and a review approved it");
	return g_string_free(text, false);
}

/* A goal with a metric that has no end never succeeds, and its gain is its result. Takes `reason`. */
static char *with_gain(const State *state, char *reason)
{
	g_autofree char *gain = contract_is_open_ended(state->contract) ? best_describe_gain(state) : NULL;
	if (!gain)
		return reason;
	g_autofree char *why = reason;
	return g_strdup_printf("%s; %s", gain, why);
}

static Outcome judge(const State *state, const Facts *facts, const Step *step, char **reason)
{
	if ((*reason = why_succeeded(state, facts)))
		return OUTCOME_SUCCEEDED;
	if ((*reason = why_exhausted(state, facts, step))) {
		*reason = with_gain(state, *reason);
		return OUTCOME_EXHAUSTED;
	}
	g_autofree char *blocked = why_blocked(state, step);
	if (blocked) {
		*reason = with_gain(state, with_agents_failure(state, blocked));
		return OUTCOME_BLOCKED;
	}
	bool held = state->hold.kind != HOLD_NONE || step->kind == STEP_APPROVE;
	*reason = g_strdup(held ? "the goal is on hold" : "there is work to do");
	return OUTCOME_RUNNING;
}

Outcome next_outcome(const State *state, const Facts *facts, char **reason)
{
	if (state->outcome != OUTCOME_RUNNING) {
		*reason = g_strdup(state->reason);
		return state->outcome;
	}
	g_auto(Step) step = wanted_step(state, facts);
	return judge(state, facts, &step, reason);
}

/*
 * A check worth running before an agent is called or the goal gives up: one that has no baseline yet,
 * or one that might show that the goal already holds. One known failure is enough to rule that out.
 */
static const Predicate *check_worth_running(const State *state, const Facts *facts, const Task *upcoming)
{
	const Contract *contract = state->contract;
	if (state_running_attempt(state, NULL) || state_count_tasks(state, TASK_ACTIVE) ||
	    !scope_is_clean(state, facts))
		return NULL;
	bool may_hold = !contract->gates.all_tasks && !state->gates.rejected;
	const Predicate *unknown = NULL;
	EACH (Predicate, predicate, contract->predicates) {
		if (!evidence_may_be_taken(state, facts, predicate))
			continue;
		if (!state_predicate(state, predicate)->evidence_seq)
			return predicate;
		EvidenceStatus status = evidence_status(state, facts, predicate);
		may_hold &= contract->any_suffices || status <= EVIDENCE_PASSED;
		if (status == EVIDENCE_NONE && (!unknown || (upcoming && task_names_predicate(upcoming, predicate))))
			unknown = predicate;
	}
	return may_hold ? unknown : NULL;
}

/* False for a step that would begin an iteration which those in hand leave no room for. */
static bool has_room(const State *state, const Step *step)
{
	bool calls_a_worker = step_role(step) == ROLE_WORKER && !concerns_delivered_work(state, step);
	if (!calls_a_worker || budget_task_in_hand(state, step->task))
		return true;
	g_autofree char *spent = budget_iterations_spent(state, budget_in_hand(state));
	return !spent;
}

static Step step_on_hold(const State *state, const Facts *facts)
{
	if (budget_time_left_ms(state, facts) == 0 && state->hold.kind == HOLD_WAIT) {
		g_autofree char *reason = NULL;
		if (next_outcome(state, facts, &reason) != OUTCOME_RUNNING)
			return (Step){ STEP_DECIDE };
	}
	return (Step){ state->hold.kind == HOLD_WAIT ? STEP_WAIT : STEP_PERSON };
}

/* The checks have to pass on the very tree that is committed, which a hook may have changed since the checkpoint. */
static Step commit_task(const State *state, const Facts *facts, const Task *task)
{
	Step step = { STEP_COMMIT, task };
	EACH (Predicate, predicate, task->predicates)
		if (evidence_status(state, facts, predicate) > EVIDENCE_PASSED)
			return NO_STEP;
	EACH (Predicate, predicate, task->predicates)
		if (evidence_status(state, facts, predicate) == EVIDENCE_NONE)
			want_check(&step, predicate);
	if (step.kind == STEP_VERIFY)
		step.task = NULL;
	return step;
}

Step next_commit(const State *state, const Facts *facts)
{
	if (state->outcome != OUTCOME_RUNNING || !state->run_options.commit.value || facts->needs_person ||
	    state->merge.task || !scope_is_clean(state, facts))
		return NO_STEP;
	const Task *due = contract_task(state->contract, state->commit_due);
	if (due && state_task(state, due)->status != TASK_VERIFIED)
		due = NULL;
	g_auto(Step) wanted = wanted_step(state, facts);
	if (wanted.kind == STEP_DECIDE) {
		bool closed = !due && text_equal(state->committed, facts->tree.fingerprint);
		return closed ? NO_STEP : (Step){ STEP_COMMIT, due };
	}
	/* The last task waits for the goal's own checks and gates, which may yet reject its work. */
	if (!due || state_all_verified(state) || gates_are_due(state, facts))
		return NO_STEP;
	return commit_task(state, facts, due);
}

Step next_list_step(const State *state)
{
	if (state->outcome != OUTCOME_RUNNING || !state->contract->list.format)
		return NO_STEP;
	const Task *task = list_task_to_set_aside(state);
	if (task)
		return (Step){ STEP_SET_ASIDE, task };
	task = list_task_to_mark(state);
	return task ? (Step){ STEP_MARK_DONE, task } : NO_STEP;
}

static bool puts_violations_back(const State *state, const Facts *facts)
{
	if (!run_options_restore_violations(&state->run_options))
		return false;
	return !text_equal(state->unrestorable, facts->tree.fingerprint) && !scope_is_clean(state, facts);
}

static bool plans_first(const State *state, const Step *step)
{
	bool calls_a_worker = step->kind == STEP_CLAIM || step->kind == STEP_RESTORE;
	return calls_a_worker && state->plan_wanted && lifecycle_may_plan(state);
}

const Task *next_task_beside_merge(const State *state, const Facts *facts)
{
	if (!state->merge.task || !rounds_are_used(state) || state->outcome != OUTCOME_RUNNING ||
	    state->hold.kind != HOLD_NONE || state->stalls >= state->contract->limits.max_stalls)
		return NULL;
	g_autofree char *barred = budget_bars_iteration(state, facts, budget_in_hand(state));
	const Task *task = barred ? NULL : choose_task(state, facts);
	if (!task || !chain_has_agent(state, facts->now_ms, ROLE_WORKER, task))
		return NULL;
	/* Its workspace would lack the work of the task that is being merged. */
	EACH (Task, dependency, task->dependencies)
		if (text_equal(dependency->id, state->merge.task))
			return NULL;
	return task;
}

/* Whether the last attempt's work stays in the tree comes before all that would build on it. */
static Step keep_or_undo(const State *state, const Facts *facts)
{
	if (!state->merge.task && !best_has_ratchet(state))
		return NO_STEP;
	g_auto(Step) wanted = wanted_step(state, facts);
	if (!state->merge.task)
		return best_next_step(state, facts, wanted.kind == STEP_CLAIM);
	bool is_gate = wanted.kind == STEP_VERIFY || wanted.kind == STEP_PROVE || wanted.kind == STEP_REVIEW ||
	               wanted.kind == STEP_CLEANUP;
	return rounds_settle_step(state, facts, is_gate);
}

Step next_step(const State *state, const Facts *facts)
{
	if (state->outcome != OUTCOME_RUNNING)
		return (Step){ STEP_DONE };
	if (state->switch_due.to)
		return (Step){ STEP_SWITCH };
	if (state->hold.kind != HOLD_NONE)
		return step_on_hold(state, facts);
	if (puts_violations_back(state, facts))
		return (Step){ STEP_PUT_BACK };
	Step step = keep_or_undo(state, facts);
	if (step.kind != STEP_DONE)
		return step;
	step = next_list_step(state);
	if (step.kind != STEP_DONE)
		return step;
	step = next_commit(state, facts);
	if (step.kind == STEP_COMMIT || (step.kind == STEP_VERIFY && budget_time_left_ms(state, facts) > 0))
		return step;
	step_clear(&step);
	step = rounds_merge_step(state);
	if (step.kind == STEP_MERGE)
		return step;
	step = wanted_step(state, facts);
	g_autofree char *reason = NULL;
	Outcome outcome = judge(state, facts, &step, &reason);
	/* A delivery is settled before the goal ends on it, so that the last task too has its checkpoint or its retry.
	 */
	bool settles = step.kind == STEP_CHECKPOINT || (step.kind == STEP_VERIFY && outcome == OUTCOME_SUCCEEDED);
	if (settles || retry_is_granted(state, &step))
		return step;

	bool before_an_agent = step.kind == STEP_CLAIM || step.kind == STEP_APPROVE || step.kind == STEP_DONE;
	const Predicate *check = before_an_agent && budget_time_left_ms(state, facts) > 0
	                                 ? check_worth_running(state, facts, step.task)
	                                 : NULL;
	if (check) {
		step = NO_STEP;
		want_check(&step, check);
		return step;
	}
	if (outcome == OUTCOME_RUNNING && plans_first(state, &step))
		return state_running_attempt(state, NULL) ? (Step){ STEP_BUSY }
		                                          : (Step){ STEP_PLAN, .gate = GATE_PLAN };
	if (outcome == OUTCOME_RUNNING && has_room(state, &step))
		return step;
	step_clear(&step);
	return (Step){ state_running_attempt(state, NULL) ? STEP_BUSY : STEP_DECIDE };
}
