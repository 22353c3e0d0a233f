#include "core/gates.h"

#include "base/text.h"
#include "core/budget.h"
#include "core/evidence.h"
#include "core/progress.h"
#include "core/scope.h"
#include "core/work.h"

#include <inttypes.h>

enum {
	MAX_FINDINGS = 50,
};

bool gates_are_due(const State *state, const Facts *facts)
{
	return evidence_satisfies_goal(state, facts) && !state->gates.rejected &&
	       (!state->contract->gates.all_tasks || state_all_verified(state)) && scope_is_clean(state, facts);
}

bool gates_ask_about_doubts(const State *state, const Facts *facts)
{
	const Gates *gates = &state->contract->gates;
	bool depends_on_doubts = gates->review == REVIEW_IF_SUSPECT || gates->second_opinion;
	return depends_on_doubts && evidence_satisfies_goal(state, facts);
}

static bool lacks_required_review(const State *state, const Facts *facts)
{
	ReviewGate gate = state->contract->gates.review;
	if (gate == REVIEW_NONE || text_equal(state->gates.reviewed, facts->tree.fingerprint))
		return false;
	return gate != REVIEW_IF_SUSPECT || facts->has_doubts || state->gates.cleanup_changed_tree;
}

static bool lacks_second_opinion(const State *state, const Facts *facts)
{
	const Contract *contract = state->contract;
	const char *fingerprint = facts->tree.fingerprint;
	/* Going on by hand, or with another agent, is no way round a rejection. A list's tasks have their own reviews.
	 */
	bool is_owed = contract->gates.second_opinion && state->gates.opinion_rejected &&
	               contract->gates.review != REVIEW_EACH_TASK;
	if (!is_owed && !state_has_second_opinion(state))
		return false;
	if (text_equal(state->gates.waived, fingerprint) && !facts->has_doubts)
		return false;
	if (contract->gates.review == REVIEW_EACH_TASK)
		return contract->tasks->len > 1 && !text_equal(state->gates.reviewed_whole, fingerprint);
	return !text_equal(state->gates.reviewed, fingerprint);
}

const char *gates_first_unmet(const State *state, const Facts *facts)
{
	const Gates *gates = &state->contract->gates;
	const char *fingerprint = facts->tree.fingerprint;
	if (gates->cleanup && !state->gates.cleaned)
		return GATE_CLEANUP;
	if (gates->clean && !text_equal(state->gates.clean, fingerprint))
		return GATE_CLEAN;
	if (gates->repro && !text_equal(state->gates.repro, fingerprint))
		return GATE_REPRO;
	if (lacks_required_review(state, facts) || lacks_second_opinion(state, facts))
		return GATE_REVIEW;
	if (gates->visual && !text_equal(state->gates.visual, fingerprint))
		return GATE_VISUAL;
	return NULL;
}

bool gates_review_is_optional(const State *state, const Facts *facts)
{
	if (facts->has_doubts || state->gates.ever_rejected || !gates_are_due(state, facts))
		return false;
	return text_equal(gates_first_unmet(state, facts), GATE_REVIEW) && !lacks_required_review(state, facts);
}

void gates_waive_review(Transition *transition, const char *why)
{
	EMIT(transition, EVENT_REVIEW_WAIVED, .fingerprint = transition->facts.tree.fingerprint, .text = why);
}

static bool may_sign(const Transition *transition, const Signoff *signoff, GError **error)
{
	const State *state = transition->state;
	const Gates *gates = &state->contract->gates;
	bool review = text_equal(signoff->gate, GATE_REVIEW);
	bool declared = gates->visual != 0;
	if (review)
		declared = gates->review != REVIEW_NONE;
	else if (text_equal(signoff->gate, GATE_CLEANUP))
		declared = gates->cleanup;
	if (!transition_require_text(signoff->by, "--by", LINE_MAX_BYTES, error) ||
	    !transition_require_open(transition, error))
		return false;
	if (!declared)
		return fail(
		        error, EXIT_REFUSED, "no-such-gate",
		        "the contract has no %s gate, so there is nothing to sign. `raphael next` says what to do now.",
		        signoff->gate);
	if (!review || !strings_contain(state->owners, signoff->by))
		return true;
	return fail(error, EXIT_REFUSED, "not-independent",
	            "%s has owned a task of this goal, and cannot review it. Have someone else review.", signoff->by);
}

static const Task *task_under_review(const State *state, const Facts *facts)
{
	EACH (Task, task, state->contract->tasks)
		if (state_task(state, task)->delivery == DELIVERY_PENDING && work_awaits_review(state, facts, task))
			return task;
	return NULL;
}

void gates_reject(Transition *transition, const Task *task, const GateRejection *rejection)
{
	if (state_task(transition->state, task)->status != TASK_BLOCKED)
		work_reopen(transition, task, rejection->why, rejection->findings);
	progress_stalled(transition, task, rejection->why);
	if (!rejection->cause)
		return;
	g_autofree char *whole = g_strdup_printf("%s:1:%s", rejection->gate, rejection->cause);
	g_autofree char *signature = text_preview(whole, LINE_MAX_BYTES);
	work_recover(transition, task, signature, rejection->action);
}

static void reject_look(Transition *transition, const Signoff *signoff, const Task *task, char *const *findings)
{
	g_autofree char *why = g_strdup_printf("%s scored the look at %" PRId64 ", and it needs %" PRId64, signoff->by,
	                                       signoff->score, transition->state->contract->gates.visual);
	EACH_STRING (finding, findings)
		EMIT(transition, EVENT_NOTED, .text = finding);
	gates_reject(transition, task, &(GateRejection){ GATE_VISUAL, why, findings });
}

static void reject_in_review(Transition *transition, const Signoff *signoff, const Task *task, char *const *findings)
{
	g_autofree char *why = g_strdup_printf("%s rejected it in review", signoff->by);
	g_autofree char *cause = NULL;
	if (*findings)
		cause = g_strjoinv("; ", (GStrv)findings);
	else /* then nothing says that it is the same failure as the last */
		cause = g_strdup_printf("no findings, in iteration %" PRId64, transition->state->iterations);
	gates_reject(transition, task,
	             &(GateRejection){ GATE_REVIEW, why, findings, cause, "answer the findings of the review" });
}

static bool is_approval(const State *state, const Signoff *signoff)
{
	if (text_equal(signoff->gate, GATE_REVIEW))
		return signoff->approve;
	if (text_equal(signoff->gate, GATE_VISUAL))
		return signoff->score >= state->contract->gates.visual;
	return true;
}

bool gates_signoff(Transition *transition, const Signoff *signoff, GError **error)
{
	if (!may_sign(transition, signoff, error))
		return false;
	const State *state = transition->state;
	bool review = text_equal(signoff->gate, GATE_REVIEW);
	bool approved = is_approval(state, signoff);
	const Task *task = signoff->task;
	if (!task && review)
		task = task_under_review(state, &transition->facts);
	if (!task && !approved)
		task = work_last_task(state);
	g_auto(GStrv) findings = g_new0(char *, MAX_FINDINGS + 1);
	for (size_t i = 0; i < MIN(strings_count(signoff->findings), MAX_FINDINGS); i++)
		findings[i] = text_clip(signoff->findings[i], TEXT_MAX_BYTES);

	EMIT(transition, EVENT_SIGNOFF, .gate = signoff->gate, .owner = signoff->by, .task = task ? task->id : NULL,
	     .result = approved ? RESULT_APPROVE : RESULT_REJECT, .fingerprint = transition->facts.tree.fingerprint,
	     .count = signoff->score, .changed = signoff->changed_tree, .items = findings);
	if (approved)
		return true;
	if (review)
		reject_in_review(transition, signoff, task, findings);
	else
		reject_look(transition, signoff, task, findings);
	return true;
}

void gates_skipped(Transition *transition, Role role, const Usage *usage)
{
	static const char *const GATES[] = {
		[ROLE_REVIEWER] = GATE_REVIEW,
		[ROLE_CLEANUP] = GATE_CLEANUP,
		[ROLE_PLANNER] = GATE_PLAN,
	};
	const char *gate = GATES[role];
	const State *state = transition->state;
	g_autofree char *why = g_strdup_printf("the %s was left undone", gate);
	g_autofree char *spent = budget_iterations_spent(state, budget_in_hand(state));
	EMIT(transition, EVENT_GATE_SKIPPED, .gate = gate, .iteration = state->iterations + (spent ? 0 : 1),
	     .usage = *usage);
	progress_stalled(transition, NULL, why);
}

void gates_take_proof(Transition *transition, const Proof *proof)
{
	g_autofree char *text = text_preview(proof->text, LINE_MAX_BYTES);
	EMIT(transition, EVENT_PROOF, .gate = proof->gate, .result = proof->held ? RESULT_APPROVE : RESULT_REJECT,
	     .fingerprint = transition->facts.tree.fingerprint, .text = text);
	if (proof->held)
		return;
	const Task *task = work_last_task(transition->state);
	g_autofree char *detail = proof->detail ? text_clip(proof->detail, TEXT_MAX_BYTES) : NULL;
	char *findings[] = { detail, NULL };
	gates_reject(transition, task, &(GateRejection){ proof->gate, text, findings, text, "make the proof hold" });
}

static void begin_cleanup_if_due(Transition *transition)
{
	const State *state = transition->state;
	if (!state->contract->gates.cleanup || state->gates.cleaned || state_idle_attempt(state, ROLE_CLEANUP, NULL))
		return;
	if (gates_are_due(state, &transition->facts))
		EMIT(transition, EVENT_ATTEMPT_BEGAN, .role = ROLE_CLEANUP,
		     .fingerprint = transition->facts.tree.fingerprint);
}

static void waive_review_if_spent(Transition *transition)
{
	const State *state = transition->state;
	/* A reviewer that has just used up the budget may yet have given a verdict. */
	const Attempt *review = state_idle_attempt(state, ROLE_REVIEWER, NULL);
	if (!state->contract->gates.second_opinion || review)
		return;
	g_autofree char *spent = budget_usage_spent(state);
	if (!spent)
		spent = budget_time_spent(state, &transition->facts);
	if (spent && gates_review_is_optional(state, &transition->facts))
		gates_waive_review(transition, spent);
}

void gates_upkeep(Transition *transition)
{
	if (state_running_attempt(transition->state, NULL))
		return;
	begin_cleanup_if_due(transition);
	waive_review_if_spent(transition);
}
