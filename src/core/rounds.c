#include "core/rounds.h"

#include "base/text.h"
#include "core/best.h"
#include "core/budget.h"
#include "core/chain.h"
#include "core/evidence.h"
#include "core/progress.h"
#include "core/rank.h"
#include "core/scope.h"
#include "core/work.h"

#include <inttypes.h>

int64_t rounds_size(const State *state, const Task *task)
{
	/* What may happen only once, or be used by only one, cannot be raced for. */
	if (strings_count(task->resources) || record_list_count(task->side_effects))
		return 1;
	int64_t left = budget_iteration_limit(state) - state->iterations - budget_in_hand(state);
	return MAX(MIN(state->run_options.best_of.value, left), 1);
}

void rounds_begin(Transition *transition, const Task *task, const char *origin, int64_t size)
{
	EMIT(transition, EVENT_ROUND_BEGAN, .task = task->id, .snapshot = origin, .count = size);
}

bool rounds_may_call(const State *state, const Facts *facts, const Task *task)
{
	if (state->outcome != OUTCOME_RUNNING || state->hold.kind != HOLD_NONE ||
	    !state_task(state, task)->round.is_open)
		return false;
	g_autofree char *barred = budget_bars_iteration(state, facts, budget_in_hand(state));
	return !barred && chain_has_agent(state, facts->now_ms, ROLE_WORKER, task);
}

void rounds_record(Transition *transition, const AttemptReport *report, const Attempt *attempt)
{
	const State *state = transition->state;
	Event event = {
		.type = EVENT_RECORDED,
		.in_round = true,
		.attempt = attempt->id,
		.task = report->task->id,
		.owner = RUNNER_OWNER,
		.agent = attempt->agent,
		.iteration = state->iterations + 1,
		.count = attempt->number,
		.result = RESULT_PROGRESS,
		.usage = report->usage,
		.text = report->text,
		.start = attempt->snapshot,
		.snapshot = report->snapshot ? report->snapshot : attempt->snapshot,
		.key = report->patch,
	};
	if (report->ending == ATTEMPT_UNUSED) {
		event.type = EVENT_WITHDRAWN;
		event.iteration = 0;
		event.result = RESULT_NONE;
	} else if (report->ending == ATTEMPT_INTERRUPTED || attempt->held ||
	           rounds_attempt_is_needless(state, attempt)) {
		event.result = RESULT_INTERRUPTED;
	} else if (report->ending != ATTEMPT_FINISHED) {
		event.result = RESULT_FAILURE;
		event.signature = report->signature;
	}
	transition_emit(transition, &event);
}

static bool has_metric(const Task *task)
{
	EACH (Predicate, predicate, task->predicates)
		if (predicate->metric.pattern)
			return true;
	return false;
}

const Candidate *rounds_next_candidate(const State *state, const Task *task)
{
	const Round *round = &state_task(state, task)->round;
	bool is_at_work = rounds_has_worker(state, task);
	/* Figures are taken once the rivals have left the machine to them. */
	if (!round->is_open || state_task(state, task)->status == TASK_BLOCKED || (is_at_work && has_metric(task)))
		return NULL;
	EACH (const Candidate, candidate, round->candidates)
		if (!text_equal(candidate->start, candidate->snapshot))
			return candidate;
	/* An attempt that did nothing is the first to finish, and must not win for that. */
	if (is_at_work)
		return NULL;
	if (round->leader.id)
		return &round->leader;
	return record_list_count(round->candidates) ? round->candidates->pdata[0] : NULL;
}

Step rounds_merge_step(const State *state)
{
	Step step = { STEP_DONE };
	if (state->merge.task)
		return step;
	const Task *only = rounds_right_of_way(state);
	int64_t oldest = INT64_MAX;
	EACH (Task, task, state->contract->tasks) {
		if (!state_task(state, task)->round.is_open || (only && task != only))
			continue;
		const Candidate *candidate = rounds_next_candidate(state, task);
		if (candidate && candidate->id < oldest) {
			oldest = candidate->id;
			step = (Step){ STEP_MERGE, task };
		}
	}
	return step;
}

static void charge_round(Transition *transition, const Task *task, const char *signature, const char *why)
{
	g_autofree char *kept = g_strdup(signature); /* the events replace the state's */
	progress_stalled(transition, task, why);
	work_recover(transition, task, kept, NULL);
}

void rounds_merge(Transition *transition, const Task *task, const char *before, const char *after)
{
	const State *state = transition->state;
	const Round *round = &state_task(state, task)->round;
	const Candidate *candidate = rounds_next_candidate(state, task);
	bool is_unchanged = text_equal(candidate->start, candidate->snapshot);
	bool was_rejected = candidate->was_rejected;
	EMIT(transition, EVENT_MERGED, .task = task->id, .owner = RUNNER_OWNER, .attempt = candidate->id,
	     .iteration = candidate->iteration, .start = before, .snapshot = after,
	     .trial = round->is_race && candidate != &round->leader && !is_unchanged,
	     .changed = !text_equal(before, round->origin),
	     .on_best = best_is_origin_of(state, transition->facts.tree.fingerprint),
	     .result = was_rejected ? RESULT_REJECT : RESULT_NONE, .phase = PHASE_VERIFYING);
	if (!was_rejected)
		return;
	g_autofree char *signature =
	        g_strdup_printf("gates:1:iteration %" PRId64 " was rejected", state->merge.candidate.iteration);
	charge_round(transition, task, signature, "a gate rejected the best attempt of the round");
}

void rounds_conflict(Transition *transition, const Task *task, char *const *paths)
{
	const Candidate *candidate = rounds_next_candidate(transition->state, task);
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	g_autofree char *whole = g_strdup_printf("it conflicts with what has changed meanwhile in %s", named);
	g_autofree char *text = text_preview(whole, LINE_MAX_BYTES);
	EMIT(transition, EVENT_CONFLICTED, .task = task->id, .attempt = candidate->id,
	     .iteration = candidate->iteration, .paths = paths, .text = text);
}

static bool passes_checks(const State *state, const Facts *facts, const Task *task)
{
	EACH (Predicate, predicate, task->predicates)
		if (evidence_status(state, facts, predicate) != EVIDENCE_PASSED)
			return false;
	return true;
}

Step rounds_settle_step(const State *state, const Facts *facts, bool gates_remain)
{
	const Merge *merge = &state->merge;
	const Task *task = contract_task(state->contract, merge->task);
	const TaskState *task_state = state_task(state, task);
	if (task_state->delivery == DELIVERY_PENDING) {
		bool is_measured = merge->is_trial && has_metric(task);
		EACH (Predicate, predicate, task->predicates)
			is_measured = is_measured && evidence_covers_delivery(state, facts, task, predicate);
		return (Step){ is_measured ? STEP_TAKE_OUT : STEP_DONE, task };
	}
	if (task_state->status == TASK_VERIFIED)
		return (Step){ merge->is_trial && gates_remain ? STEP_DONE : STEP_ACCEPT, task };
	return (Step){ merge->is_trial || rounds_are_optimistic(state) ? STEP_TAKE_OUT : STEP_ACCEPT, task };
}

static void end_round(Transition *transition, const Task *task, int64_t kept_iteration)
{
	EMIT(transition, EVENT_ROUND_ENDED, .task = task->id, .count = kept_iteration);
	if (state_task(transition->state, task)->delivery == DELIVERY_NONE)
		work_release(transition, task, "its round is over");
}

void rounds_accept(Transition *transition)
{
	const State *state = transition->state;
	const Task *task = contract_task(state->contract, state->merge.task);
	if (state->merge.is_trial)
		best_take(transition, state_task(state, task)->snapshot);
	end_round(transition, task, state->merge.candidate.iteration);
}

/* Better than the round's leader; or, for the first, no worse than the tree was. */
static bool takes_lead(const State *state, const Facts *facts, const Task *task, const GPtrArray *present,
                       bool is_rejected)
{
	g_autofree char *objection = rank_objection(state, present);
	if (objection || !present->len || !scope_is_clean(state, facts))
		return false;
	const Candidate *leader = &state_task(state, task)->round.leader;
	if (leader->id) {
		int order = rank_compare(state->contract, present, leader->evidence);
		return order > 0 || (order == 0 && is_rejected); /* whose findings the task has now */
	}
	g_autoptr(GPtrArray) before = g_ptr_array_new();
	EACH (Predicate, predicate, task->predicates)
		g_ptr_array_add(before, &state_predicate(state, predicate)->before_merge.evidence);
	return rank_compare(state->contract, present, before) >= 0;
}

static const Evidence *first_failure(const GPtrArray *evidence)
{
	EACH (const Evidence, result, evidence)
		if (result->status != EVIDENCE_PASSED)
			return result;
	return NULL;
}

static char *why_taken_out(const State *state, const Facts *facts, const Task *task, const GPtrArray *present,
                           Result result)
{
	const TaskState *task_state = state_task(state, task);
	if (!scope_is_clean(state, facts))
		return g_strdup("it changes files that it may not");
	if (result == RESULT_REJECT)
		return g_strdup(task_state->reason ? task_state->reason : "a gate rejected it");
	g_autofree char *rank = rank_describe(state, present);
	if (result == RESULT_CLASH)
		return g_strdup_printf("it fails together with the work that was merged meanwhile (%s)", rank);
	return g_steal_pointer(&rank);
}

char *rounds_take_out(Transition *transition)
{
	const State *state = transition->state;
	const Facts *facts = &transition->facts;
	const Task *task = contract_task(state->contract, state->merge.task);
	const TaskState *task_state = state_task(state, task);
	g_autoptr(GPtrArray) present = rank_present(state, facts, task->predicates);
	const Evidence *failure = first_failure(present);
	bool is_trial = state->merge.is_trial;
	Result result = RESULT_FAILURE;
	if (task_state->delivery == DELIVERY_PENDING)
		result = RESULT_PROGRESS;
	else if (passes_checks(state, facts, task))
		result = RESULT_REJECT;
	else if (rounds_failure_is_clash(state, task))
		result = RESULT_CLASH;
	const char *signature = task_state->signature ? task_state->signature : "unknown";
	char *why = why_taken_out(state, facts, task, present, result);
	EMIT(transition, EVENT_TAKEN_OUT, .task = task->id, .owner = RUNNER_OWNER,
	     .iteration = state->merge.candidate.iteration, .trial = is_trial, .result = result, .text = why,
	     .signature = result == RESULT_CLASH ? NULL : signature, .predicate = failure ? failure->predicate : NULL,
	     .leads = is_trial && takes_lead(state, facts, task, present, result == RESULT_REJECT));
	if (!is_trial)
		end_round(transition, task, 0);
	return why;
}

void rounds_switched(Transition *transition, char *const *left, const char *fault)
{
	const State *state = transition->state;
	EMIT(transition, EVENT_SWITCHED, .paths = left, .text = fault);
	const Task *task = contract_task(state->contract, state->merge.task);
	if (fault && task && state_task(state, task)->delivery == DELIVERY_PENDING)
		progress_fail_delivery(transition, task, "merge:1:its files could not be had");
}

void rounds_upkeep(Transition *transition)
{
	const State *state = transition->state;
	EACH (Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		const Round *round = &task_state->round;
		if (!round->is_open || text_equal(state->merge.task, task->id))
			continue;
		bool is_blocked = task_state->status == TASK_BLOCKED;
		if (!is_blocked && (rounds_has_worker(state, task) || rounds_next_candidate(state, task)))
			continue;
		g_autofree char *failure = is_blocked ? NULL : g_strdup(round->failure);
		const char *why = round->is_race ? "no attempt of the round was any better" : "the attempt failed";
		if (failure)
			charge_round(transition, task, failure, why);
		end_round(transition, task, 0);
	}
}
