#include "core/lifecycle.h"

#include "base/path.h"
#include "base/pattern.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/evidence.h"
#include "core/gates.h"
#include "core/holds.h"
#include "core/ownership.h"
#include "core/progress.h"
#include "core/rounds.h"
#include "core/scope.h"
#include "core/work.h"

#include <inttypes.h>

enum {
	KEPT_VIOLATIONS = 1000,
};

void lifecycle_create(Transition *transition, const Contract *contract, const char *root, const char *request_key,
                      const char *baseline)
{
	EMIT(transition, EVENT_CREATED, .contract = contract->canonical, .text = root, .key = request_key,
	     .snapshot = baseline, .phase = PHASE_STARTING);
}

void lifecycle_mark_fresh(Transition *transition)
{
	EMIT(transition, EVENT_PHASE, .phase = PHASE_STARTING, .person = "--fresh");
}

void lifecycle_runner_started(Transition *transition, const RunOptions *options, char *const *chain,
                              const char *reviewer)
{
	json_auto_t *stored = record_to_json(&RUN_OPTIONS_RECORD, options);
	EMIT(transition, EVENT_RUNNER_STARTED, .options = stored, .items = chain, .agent = reviewer);
}

void lifecycle_runner_stopped(Transition *transition, bool died)
{
	if (transition->state->runner)
		EMIT(transition, EVENT_RUNNER_STOPPED, .text = died ? "it had died" : NULL);
}

static void expire_leases(Transition *transition)
{
	const State *state = transition->state;
	int64_t elapsed_ms = budget_elapsed_ms(state, &transition->facts);
	EACH (Task, task, state->contract->tasks) {
		const TaskState *task_state = state_task(state, task);
		if (task_state->status == TASK_ACTIVE && task_state->lease_ms &&
		    task_state->lease_ends_ms <= elapsed_ms) {
			const char *why = "its lease expired";
			EMIT(transition, EVENT_RELEASED, .task = task->id, .text = why, .late = true);
			progress_stalled(transition, task, why);
		}
	}
}

static void grow_window(Transition *transition)
{
	const State *state = transition->state;
	int64_t limit = budget_iteration_limit(state);
	bool recent_progress = state->progress_iteration > MAX(state->iterations - WINDOW_STEP, 0);
	if (state->iterations >= limit && limit < state->contract->limits.max_iterations && recent_progress)
		EMIT(transition, EVENT_WINDOW, .count = limit + WINDOW_STEP);
}

static bool fails_now(const Transition *transition, const Predicate *predicate)
{
	return evidence_status(transition->state, &transition->facts, predicate) > EVIDENCE_PASSED;
}

static void reopen_for(Transition *transition, const Predicate *predicate)
{
	const State *state = transition->state;
	g_autofree char *why = g_strdup_printf("%s%s does not pass on the present tree",
	                                       predicate->hidden ? "the check " : "", predicate->id);
	/* The tasks of a list share their checks, so one failure is no reason to do them all again. */
	const Task *last = work_last_task(state);
	if (state->contract->list.format && task_names_predicate(last, predicate)) {
		if (state_task(state, last)->status == TASK_VERIFIED)
			work_reopen(transition, last, why, NULL);
		return;
	}
	bool named = false;
	EACH (Task, task, state->contract->tasks) {
		if (!task_names_predicate(task, predicate))
			continue;
		named = true;
		if (state_task(state, task)->status == TASK_VERIFIED)
			work_reopen(transition, task, why, NULL);
	}
	if (named || state_task(state, last)->status != TASK_VERIFIED)
		return;
	work_reopen(transition, last, why, NULL);
	/* Its own checks would verify that task again at once, however often this one fails. */
	if (state->progress_iteration < state->iterations)
		progress_stalled(transition, last, why);
}

static void reopen_broken_tasks(Transition *transition)
{
	const Contract *contract = transition->state->contract;
	if (!state_all_verified(transition->state))
		return;
	if (contract->any_suffices)
		EACH (Predicate, predicate, contract->predicates)
			if (!fails_now(transition, predicate))
				return;
	EACH (Predicate, predicate, contract->predicates)
		if (fails_now(transition, predicate))
			reopen_for(transition, predicate);
}

void lifecycle_upkeep(Transition *transition)
{
	if (transition->state->outcome != OUTCOME_RUNNING)
		return;
	holds_upkeep(transition);
	ownership_upkeep(transition);
	expire_leases(transition);
	rounds_upkeep(transition);
	grow_window(transition);
	reopen_broken_tasks(transition);
	gates_upkeep(transition);
}

static Phase phase_named(const char *name)
{
	static const struct {
		const char *name;
		Phase phase;
	} ALIASES[] = {
		{ "start", PHASE_STARTING },      { "started", PHASE_STARTING },   { "execute", PHASE_EXECUTING },
		{ "execution", PHASE_EXECUTING }, { "verify", PHASE_VERIFYING },   { "verification", PHASE_VERIFYING },
		{ "fix", PHASE_FIXING },          { "completed", PHASE_COMPLETE }, { "fail", PHASE_FAILED },
		{ "error", PHASE_FAILED },        { "cancel", PHASE_CANCELLED },
	};
	for (size_t i = 0; i < G_N_ELEMENTS(ALIASES); i++)
		if (g_str_equal(ALIASES[i].name, name))
			return ALIASES[i].phase;
	return (Phase)MAX(record_enum_value(PHASE_NAMES, name), 0);
}

bool lifecycle_set_phase(Transition *transition, const char *name, GError **error)
{
	g_autofree char *given = g_strstrip(g_strdup(name));
	g_autofree char *lower = g_ascii_strdown(given, -1);
	Phase phase = phase_named(lower);
	if (phase == PHASE_UNCHANGED)
		return fail(error, EXIT_USAGE, "unknown-phase",
		            "\"%s\" is no phase. Use starting, executing, verifying or fixing.", given);
	if (phase >= PHASE_COMPLETE)
		return fail(error, EXIT_REFUSED, "final-phase",
		            "%s is a final phase, which only an outcome sets. Run `raphael decide`, or have a person "
		            "run `raphael cancel`.",
		            PHASE_NAMES[phase]);
	if (!transition_require_open(transition, error))
		return false;
	EMIT(transition, EVENT_PHASE, .phase = phase, .text = g_str_equal(given, PHASE_NAMES[phase]) ? NULL : given);
	return true;
}

void lifecycle_adopt(Transition *transition, char *const *paths, const char *baseline, const char *use)
{
	/* A person who changes a frozen or guarded test may well change the number of tests. */
	const Scope *scope = &transition->state->contract->scope;
	bool recount = false;
	EACH_STRING (path, paths)
		if (patterns_match(scope->frozen, path) || patterns_match(scope->guarded, path))
			recount |= strings_contain(transition->facts.tree.altered, path);
	g_auto(GStrv) violations = scope_violations(transition->state, &transition->facts);
	g_autoptr(GHashTable) adopted = path_set_new(paths);
	bool lifts_violation = false;
	EACH_STRING (path, violations)
		lifts_violation |= g_hash_table_contains(adopted, path);
	g_autofree char *named = strings_summary(paths, 10);
	g_autofree char *person = g_strjoin(": ", use, named, NULL);
	EMIT(transition, EVENT_ADOPTED, .paths = paths, .snapshot = baseline, .changed = recount, .person = person);
	if (lifts_violation && transition->state->outcome == OUTCOME_RUNNING)
		progress_by_person(transition, "a person adopted a change that was a violation");
}

static bool same_member(const Contract *a, size_t a_index, const Contract *b, size_t b_index, const char *list)
{
	return json_equal(json_array_get(json_object_get(a->canonical, list), a_index),
	                  json_array_get(json_object_get(b->canonical, list), b_index));
}

static json_t *without_known_failures(const Contract *contract, const Predicate *predicate)
{
	json_t *copy = json_copy(json_array_get(json_object_get(contract->canonical, "predicates"), predicate->index));
	json_object_del(copy, "known_failures");
	json_object_del(copy, "no_new_failures");
	return copy;
}

/* Other known failures do not alter it: it runs as before, and its baseline still holds. */
static bool predicate_is_altered(const Contract *before, const Contract *after, const Predicate *predicate)
{
	const Predicate *old = contract_predicate(before, predicate->id);
	if (!old)
		return false;
	json_auto_t *then = without_known_failures(before, old);
	json_auto_t *now = without_known_failures(after, predicate);
	return !json_equal(then, now) ||
	       !g_strv_equal((const char *const *)before->check_wrapper, (const char *const *)after->check_wrapper);
}

/* Its place in a list, and the checks that the list has for all tasks, do not alter a task that came from an entry. */
static json_t *without_place_in_list(const Contract *contract, const Task *task)
{
	json_t *copy = json_copy(json_array_get(json_object_get(contract->canonical, "tasks"), task->index));
	if (task->entry) {
		json_object_del(copy, "depends_on");
		json_object_del(copy, "predicate_ids");
	}
	return copy;
}

static bool task_is_altered(const Contract *before, const Contract *after, const Task *task)
{
	const Task *old = contract_task(before, task->id);
	if (!old)
		return true;
	json_auto_t *then = without_place_in_list(before, old);
	json_auto_t *now = without_place_in_list(after, task);
	bool altered = !json_equal(then, now);
	EACH (Predicate, predicate, task->predicates)
		altered |= predicate_is_altered(before, after, predicate);
	return altered;
}

/* Then what was found wrong with it, and what was tried, is about another task. */
static bool asks_for_other_work(const Task *old, const Task *task)
{
	if (!old)
		return false;
	if (old->entry && task->entry && !text_equal(old->entry, task->entry))
		return true;
	bool same_criteria = g_strv_equal((const char *const *)old->criteria, (const char *const *)task->criteria);
	return !same_criteria || (!task->entry && !text_equal(old->deliverable, task->deliverable));
}

static bool may_amend(const Transition *transition, const Contract *contract, const char *reason, GError **error)
{
	const State *state = transition->state;
	if (!transition_require_text(reason, "the reason", TEXT_MAX_BYTES, error))
		return false;
	if (state_is_over_for_good(state))
		return transition_require_open(transition, error);
	if (!text_equal(contract->goal_id, state->contract->goal_id))
		return fail(error, EXIT_USAGE, "other-goal",
		            "the new contract is for goal %s, not %s. Give it the same goal_id.", contract->goal_id,
		            state->contract->goal_id);
	int64_t begun = state->iterations + budget_in_hand(state);
	if (contract->limits.max_iterations >= begun)
		return true;
	return fail(error, EXIT_USAGE, "limit-below-spend",
	            "max_iterations would be %" PRId64 ", but %" PRId64 " iterations are finished or running, and they "
	            "still count. Give --max-iterations %" PRId64 " or more.",
	            contract->limits.max_iterations, begun, begun);
}

static void revise(Transition *transition, const Contract *contract, const char *reason, const char *use)
{
	const State *state = transition->state;
	const Contract *before = state->contract;
	bool other_tasks =
	        !json_equal(json_object_get(before->canonical, "tasks"), json_object_get(contract->canonical, "tasks"));
	EMIT(transition, EVENT_AMENDED, .contract = contract->canonical, .text = reason, .person = use,
	     .changed = other_tasks, .phase = state->outcome == OUTCOME_RUNNING ? PHASE_UNCHANGED : PHASE_EXECUTING);

	transition->facts.tree = (TreeFacts){ 0 }; /* the other contract's rules and predicates shaped what was seen */

	const Contract *after = state->contract;
	EACH (Predicate, predicate, after->predicates) {
		const Predicate *old = contract_predicate(before, predicate->id);
		if (predicate_is_altered(before, after, predicate))
			EMIT(transition, EVENT_PREDICATE_RESET, .predicate = predicate->id);
		else if (old && !same_member(before, old->index, after, predicate->index, "predicates"))
			EMIT(transition, EVENT_EVIDENCE_DROPPED, .predicate = predicate->id);
	}
	EACH (Task, task, after->tasks) {
		bool is_other_work = asks_for_other_work(contract_task(before, task->id), task);
		if (is_other_work ||
		    (state_task(state, task)->status != TASK_OPEN && task_is_altered(before, after, task)))
			EMIT(transition, EVENT_TASK_RESET, .task = task->id, .changed = is_other_work);
	}
	if (after->limits.iteration_window && state->iterations >= budget_iteration_limit(state))
		EMIT(transition, EVENT_WINDOW, .count = state->iterations + WINDOW_STEP);
}

bool lifecycle_amend(Transition *transition, const Contract *contract, const char *reason, GError **error)
{
	if (!may_amend(transition, contract, reason, error))
		return false;
	g_autofree char *preview = text_preview(reason, LINE_MAX_BYTES);
	g_autofree char *use = g_strconcat("amend: ", preview, NULL);
	revise(transition, contract, reason, use);
	return true;
}

bool lifecycle_may_plan(const State *state)
{
	return !state->planned && !state->claimed_scope;
}

void lifecycle_plan(Transition *transition, const Contract *planned)
{
	if (transition->state->session) /* whatever it was asked for, this turn of the session's was a planner's */
		EMIT(transition, EVENT_TURN_SETTLED, .gate = GATE_PLAN,
		     .fingerprint = transition->facts.tree.fingerprint);
	revise(transition, planned, "the planner's tasks", NULL);
}

void lifecycle_note_violations(Transition *transition)
{
	g_auto(GStrv) violations = scope_violations(transition->state, &transition->facts);
	g_autofree char **kept = g_new0(char *, KEPT_VIOLATIONS + 1);
	memcpy(kept, violations, MIN(strings_count(violations), KEPT_VIOLATIONS) * sizeof *kept);
	if (*kept)
		EMIT(transition, EVENT_VIOLATIONS, .paths = kept);
}

void lifecycle_end(Transition *transition, Outcome outcome, const char *reason, const char *use)
{
	const State *state = transition->state;
	Phase phase = PHASE_FAILED;
	if (outcome == OUTCOME_SUCCEEDED)
		phase = PHASE_COMPLETE;
	else if (outcome == OUTCOME_CANCELLED)
		phase = PHASE_CANCELLED;
	EACH (Task, task, state->contract->tasks)
		if (state_task(state, task)->delivery != DELIVERY_NEEDS_RETRY)
			work_release(transition, task, "the goal ended");
		else
			EMIT(transition, EVENT_FAILED, .task = task->id,
			     .signature = state_task(state, task)->signature);
	lifecycle_note_violations(transition);
	EMIT(transition, EVENT_ENDED, .outcome = outcome, .text = reason,
	     .fingerprint = transition->facts.tree.fingerprint, .phase = phase, .person = use);
}

void lifecycle_restored(Transition *transition, char *const *paths, const char *kept_in)
{
	EMIT(transition, EVENT_RESTORED, .paths = paths, .text = kept_in);
}

void lifecycle_restore_failed(Transition *transition, const char *why)
{
	EMIT(transition, EVENT_RESTORE_FAILED, .text = why, .fingerprint = transition->facts.tree.fingerprint);
}

void lifecycle_kept(Transition *transition, char *const *paths, const char *why)
{
	g_autofree char *person = text_clip(why, TEXT_MAX_BYTES);
	EMIT(transition, EVENT_KEPT, .paths = paths, .person = person);
}

void lifecycle_moved(Transition *transition, const char *root)
{
	EMIT(transition, EVENT_MOVED, .text = root, .person = "amend --moved");
}
