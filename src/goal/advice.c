#include "goal/advice.h"

#include "base/clock.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/known_failures.h"
#include "core/scope.h"
#include "goal/lookup.h"
#include "tree/worktree.h"

#include <inttypes.h>

typedef struct {
	char *command; /* without the program's name */
	char *message;
} Advice;

#define ADVISE(message, ...) ((Advice){ g_strdup_printf(__VA_ARGS__), message })

/* For a check that no further attempt can make pass, the option that would. */
static const char *option_for_a_new_start(const State *state)
{
	EACH (Predicate, predicate, state->contract->predicates) {
		const PredicateState *history = state_predicate(state, predicate);
		const Evidence *evidence = &history->evidence;
		if (evidence->status == EVIDENCE_UNSTABLE)
			return ", and --ignore PATH for what a check keeps rewriting";
		EACH (CheckRun, run, evidence->runs)
			if (predicate->count_tests && !run->exit_code && !run->timed_out &&
			    evidence->measure.tests_run < history->tests_expected)
				return ", and --no-count-tests if tests are meant to go";
	}
	return "";
}

/* Whether each of the attempts without progress was a call that failed. */
static bool the_agent_is_at_fault(const State *state)
{
	return state->stalls > 0 && state->last_call.failures >= state->stalls;
}

static Advice raise_limit(const Goal *goal)
{
	const State *state = goal->state;
	const Limits *limits = &state->contract->limits;
	g_autofree char *time_spent = budget_time_spent(state, &goal->transition.facts);
	g_autofree char *recoveries_spent = budget_recoveries_spent(state);
	g_autoptr(GString) options = g_string_new(NULL);
	if (state->iterations >= limits->max_iterations)
		g_string_append_printf(options, " --max-iterations %" PRId64, 2 * state->iterations);
	if (limits->max_tokens && state->usage.tokens >= limits->max_tokens)
		g_string_append_printf(options, " --max-tokens %.0f", 2 * (double)state->usage.tokens);
	if (limits->max_cost_micros && state->usage.cost_micros >= limits->max_cost_micros)
		g_string_append_printf(options, " --max-cost %g", 2 * (double)state->usage.cost_micros / MICROS);
	if (time_spent && limits->max_ms && state->elapsed_ms >= limits->max_ms)
		g_string_append_printf(options, " --max-minutes %" PRId64, 2 * state->elapsed_ms / MINUTE_MS + 1);
	if (time_spent && limits->deadline_ms && goal->transition.facts.now_ms >= limits->deadline_ms)
		g_string_append(options, " --deadline TIME");
	if (recoveries_spent)
		g_string_append_printf(options, " --max-recoveries %" PRId64, 2 * state->recoveries);
	bool needs_scope = false;
	EACH (Task, task, state->contract->tasks)
		needs_scope |= state_task(state, task)->needs_scope != NULL;
	if (needs_scope)
		g_string_assign(options, " --contract FILE");
	else if (the_agent_is_at_fault(state))
		return ADVISE(
		        g_strdup_printf("The agent itself fails. Mend that first: `raphael log --iteration %" PRId64
		                        "` shows all that it printed. Then reopen the goal, and run `raphael resume`, "
		                        "which also takes another --agent or --model.",
		                        state->iterations),
		        "amend%s --reason TEXT", options->str);
	return ADVISE(
	        g_strdup_printf("To go on, a person %s, then runs `raphael resume`. Or start over with `--fresh`%s.",
	                        needs_scope ? "grants the scope in an amended contract" : "amends the goal",
	                        option_for_a_new_start(state)),
	        "amend%s --reason TEXT", options->str);
}

/* Takes `names`. */
static Advice declare_known_failures(const State *state, GStrv names)
{
	enum {
		MOST_NAMED = 5
	};
	g_auto(GStrv) old = names;
	g_autoptr(GString) options = g_string_new(NULL);
	EACH_STRING (name, old) {
		g_autofree char *word = text_shell_word(name);
		g_string_append_printf(options, " --known-failure%s%s", *name == '-' ? "=" : " ", word);
	}
	if (strings_count(old) > MOST_NAMED)
		g_string_assign(options, " --no-new-failures");
	if (state->iterations >= state->contract->limits.max_iterations)
		g_string_append_printf(options, " --max-iterations %" PRId64, 2 * state->iterations);
	return ADVISE(
	        g_strdup("Only tests that failed before any work still fail. If they are no part of this goal, make "
	                 "them known failures, then run `raphael resume`."),
	        "amend%s --reason 'They failed before this goal'", options->str);
}

static Advice after_outcome(const Goal *goal)
{
	Outcome outcome = goal->state->outcome;
	bool may_tolerate = outcome == OUTCOME_BLOCKED && scope_is_clean(goal->state, &goal->transition.facts);
	GStrv old_failures = may_tolerate ? known_failures_to_declare(goal->state) : NULL;
	if (old_failures)
		return declare_known_failures(goal->state, old_failures);
	if (outcome == OUTCOME_EXHAUSTED || outcome == OUTCOME_BLOCKED)
		return raise_limit(goal);
	bool committed = goal->state->run_options.commit.value;
	g_autofree char *where = worktree_holds(goal->root)
	                                 ? g_strdup_printf(" They are in the worktree %s: %smerge its branch.",
	                                                   goal->root, committed ? "" : "commit them there, then ")
	                                 : g_strdup("");
	return ADVISE(g_strdup_printf("The goal %s. Look over its changes.%s",
	                              outcome == OUTCOME_SUCCEEDED ? "succeeded" : "was cancelled", where),
	              "diff");
}

static Advice on_hold(const Hold *hold)
{
	if (hold->kind == HOLD_ASK)
		return ADVISE(g_strdup_printf("A person has to answer: %s", hold->reason), "resume --answer TEXT");
	if (hold->kind == HOLD_PAUSE)
		return ADVISE(g_strdup_printf("The goal is paused (%s) until a person resumes it.", hold->reason),
		              "resume");
	g_autofree char *end = hold->file ? g_strdup_printf("%s exists", hold->file) : clock_format(hold->until_ms);
	return ADVISE(g_strdup_printf("The goal waits until %s (%s). Then ask again.", end, hold->reason), "next");
}

static char *path_words(char *const *paths, const char *before_each)
{
	GString *words = g_string_new(NULL);
	for (size_t i = 0; paths[i] && i < SHOWN_PATHS; i++) {
		g_autofree char *path = g_strconcat(*paths[i] == '-' ? "./" : "", paths[i], NULL);
		g_autofree char *word = text_shell_word(path);
		g_string_append_printf(words, "%s%s", before_each, word);
	}
	return g_string_free(words, false);
}

static Advice mend_scope(const Goal *goal)
{
	g_auto(GStrv) violations = scope_violations(goal->state, &goal->transition.facts);
	g_autofree char *named = strings_summary(violations, SHOWN_PATHS);
	g_autofree char *words = path_words(violations, " ");
	return ADVISE(g_strdup_printf("These paths changed but may not: %s. Put them back; a person can instead adopt "
	                              "one with `raphael approve --change PATH`.",
	                              named),
	              "restore%s", words);
}

static Advice on_task(const Goal *goal, const Step *step, const char *claimer)
{
	const char *id = step->task->id;
	const TaskState *task_state = state_task(goal->state, step->task);
	g_autofree char *owner = text_shell_word(task_state->owner ? task_state->owner : claimer);
	g_autofree char *signature = text_shell_word(task_state->signature ? task_state->signature : "unknown");
	g_autofree char *deliverable = text_preview(step->task->deliverable, LINE_MAX_BYTES);
	switch (step->kind) {
	case STEP_CLAIM:
		return ADVISE(g_strdup_printf("Claim task %s: %s", id, deliverable), "claim --task %s --owner %s", id,
		              owner);
	case STEP_WORK:
		return ADVISE(g_strdup_printf("Do the work of task %s, then record it: %s", id, deliverable),
		              "record --task %s --owner %s --outcome progress", id, owner);
	case STEP_CHECKPOINT:
		return ADVISE(g_strdup_printf("The checks of task %s pass. Keep that state.", id),
		              "checkpoint --task %s --owner %s", id, owner);
	case STEP_RETRY:
		return ADVISE(g_strdup_printf("Task %s failed. Find the root cause, and say in --action what you will "
		                              "do differently.",
		                              id),
		              "retry --task %s --failure-signature %s --action 'find the root cause first'", id,
		              signature);
	default:
		return ADVISE(g_strdup_printf("Someone who owned no task has to review task %s.", id),
		              "signoff --gate review --task %s --by reviewer --verdict VERDICT", id);
	}
}

static Advice advise(const Goal *goal, const Step *step, const char *owner)
{
	switch (step->kind) {
	case STEP_DONE:
		return after_outcome(goal);
	case STEP_DECIDE:
		return ADVISE(g_strdup("The goal has reached an outcome. Store it."), "decide");
	case STEP_WAIT:
	case STEP_PERSON:
		return on_hold(&goal->state->hold);
	case STEP_APPROVE:
		return ADVISE(g_strdup_printf("All the work that is left waits for a person to open the gate %s.",
		                              step->gate),
		              "approve --gate %s", step->gate);
	case STEP_BUSY:
		return ADVISE(g_strdup("Agents are at work. Ask again when they have finished."), "next");
	case STEP_RESTORE:
	case STEP_PUT_BACK:
		return mend_scope(goal);
	case STEP_PROVE:
		return ADVISE(g_strdup_printf("The checks pass. Run the proof that --%s asks for.", step->gate),
		              "verify");
	case STEP_SET_ASIDE:
		return ADVISE(g_strdup("A blocked task's changes are to go into a patch, which `decide` does first."),
		              "decide");
	case STEP_MARK_DONE:
		return ADVISE(g_strdup("The list's ticks are to be updated, which `decide` does first."), "decide");
	case STEP_COMMIT:
		return ADVISE(g_strdup("The verified work is to be committed, which `decide` does first."), "decide");
	case STEP_PLAN:
		return ADVISE(
		        g_strdup("Split the goal into tasks before any work, and give them as JSON with \"tasks\"."),
		        "plan -");
	case STEP_VERIFY:
		if (step->predicates->len > 1)
			return ADVISE(g_strdup("Run the checks on the present tree."), "verify");
		return ADVISE(g_strdup("Run the check on the present tree."), "verify --predicate %s",
		              ((const Predicate *)step->predicates->pdata[0])->id);
	case STEP_CLEANUP:
		return ADVISE(g_strdup("Remove dead code and noise from the changed files, then sign that off."),
		              "signoff --gate cleanup --by cleanup");
	case STEP_VISUAL:
		return ADVISE(g_strdup_printf("A person has to score the look; it needs %" PRId64 " of 100.",
		                              goal->state->contract->gates.visual),
		              "signoff --gate visual --by WHO --score SCORE");
	default:
		if (step->task)
			return on_task(goal, step, owner);
		return ADVISE(g_strdup("Someone who owned no task has to review the goal's changes."),
		              "signoff --gate review --by reviewer --verdict VERDICT");
	}
}

static char *whole_command(const Goal *goal, const char *words)
{
	/* Once the checkout's goal has ended, a command that names none may mean a goal in a worktree. */
	bool needs_name =
	        goal->named_explicitly || (goal->state->outcome != OUTCOME_RUNNING && lookup_has_worktrees(goal->root));
	g_autofree char *state = needs_name ? text_shell_word(goal->store->state_path) : NULL;
	return g_strconcat("raphael ", words, state ? " --state " : NULL, state, NULL);
}

char *advice_to_adopt(const Goal *goal, char *const *paths)
{
	g_autofree char *options = path_words(paths, " --change ");
	g_autofree char *words = g_strconcat("approve", options, NULL);
	return whole_command(goal, words);
}

static json_t *to_json(const Goal *goal, const Step *step, Advice advice)
{
	g_autofree char *words = advice.command;
	g_autofree char *message = advice.message;
	g_autofree char *command = whole_command(goal, words);
	json_t *predicates = json_array();
	EACH (Predicate, predicate, step->predicates)
		json_array_append_new(predicates, json_string(predicate->id));
	return json_pack("{ss ss? so so so}", "step", STEP_NAMES[step->kind], "task",
	                 step->task ? step->task->id : NULL, "predicates", predicates, "command", json_text(command),
	                 "message", json_text(message));
}

json_t *advice_for_driver(Goal *goal, const char *owner)
{
	g_auto(Step) step = goal_next(goal);
	return to_json(goal, &step, advise(goal, &step, owner ? owner : "worker"));
}

json_t *advice_for_person(Goal *goal)
{
	g_auto(Step) step = goal_next(goal);
	bool needs_person = step.kind == STEP_DONE || step.kind == STEP_PERSON || step.kind == STEP_APPROVE ||
	                    step.kind == STEP_VISUAL;
	bool session_left = goal->state->staffing && !goal->state->host && !goal->state->was_run;
	if (session_left && goal->state->hold.kind == HOLD_PAUSE && !goal->named_explicitly)
		return to_json(goal, &step,
		               ADVISE(g_strdup("The goal is paused. Open a session on it again."), "session"));
	if (needs_person || !goal->state->was_run)
		return to_json(goal, &step, advise(goal, &step, "worker"));
	if (goal->runner_alive)
		return to_json(goal, &step, ADVISE(g_strdup("A runner is at work. Watch it."), "hud"));
	return to_json(goal, &step, ADVISE(g_strdup("No runner is at work. Go on from where it stopped."), "resume"));
}
