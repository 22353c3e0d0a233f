#include "goal/advice.h"

#include "base/clock.h"
#include "base/text.h"
#include "core/committing.h"
#include "core/scope.h"
#include "goal/lookup.h"
#include "goal/reopening.h"
#include "tree/worktree.h"

#include <inttypes.h>

typedef struct {
	char *command; /* without the program's name */
	char *message;
} Advice;

#define ADVISE(message, ...) ((Advice){ g_strdup_printf(__VA_ARGS__), message })

static bool may_be_reopened(const State *state)
{
	return state->outcome == OUTCOME_EXHAUSTED || state->outcome == OUTCOME_BLOCKED;
}

static char *describe_worktree(const Goal *goal)
{
	if (!worktree_holds(goal->root))
		return g_strdup("");
	if (goal->state->outcome == OUTCOME_SUCCEEDED && committing_is_complete(goal->state))
		return g_strdup_printf(" They are in the worktree %s: merge its branch.", goal->root);
	return g_strdup_printf(" They are in the worktree %s, and %s not committed.", goal->root,
	                       goal->state->commits.count ? "some are" : "are");
}

static Advice after_outcome(const Goal *goal)
{
	Outcome outcome = goal->state->outcome;
	if (may_be_reopened(goal->state)) {
		Reopening reopening = reopening_for(goal);
		return (Advice){ reopening.amendment, reopening.message };
	}
	g_autofree char *where = describe_worktree(goal);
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

static char *words_with_paths(const char *command, const char *before_each, char *const *paths)
{
	GString *words = g_string_new(command);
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
	g_autofree char *words = words_with_paths("restore", " ", violations);
	return ADVISE(g_strdup_printf("These paths changed but may not: %s. Put them back; a person can instead adopt "
	                              "one with `raphael approve --change PATH`.",
	                              named),
	              "%s", words);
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
	case STEP_DISCARD:
	case STEP_KEEP:
	case STEP_MERGE:
	case STEP_ACCEPT:
	case STEP_TAKE_OUT:
	case STEP_SWITCH:
		return ADVISE(g_strdup("A runner has to merge, keep or undo an attempt's work."), "resume");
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
	g_autofree char *words = words_with_paths("approve", " --change ", paths);
	return whole_command(goal, words);
}

char *advice_to_restore(const Goal *goal, char *const *paths)
{
	g_autofree char *words = words_with_paths("restore", " ", paths);
	return whole_command(goal, words);
}

static void add_command(json_t *commands, const Goal *goal, const char *words)
{
	g_autofree char *command = whole_command(goal, words);
	json_array_append_new(commands, json_text(command));
}

/* An amendment alone starts nothing, and a violation that stands would fail the next attempt too. */
static json_t *all_commands(const Goal *goal, const char *words)
{
	const State *state = goal->state;
	json_t *commands = json_array();
	g_auto(GStrv) present = may_be_reopened(state) ? scope_violations(state, &goal->transition.facts) : NULL;
	g_auto(GStrv) violations = NULL;
	EACH_STRING (path, present)
		if (strings_contain(state->final_violations, path)) /* a later one may be a person's own edit */
			strings_add(&violations, path);
	bool asks_for_scope = false;
	EACH (Task, task, state->contract->tasks)
		asks_for_scope |= state_task(state, task)->needs_scope != NULL;
	if (strings_count(violations) && !asks_for_scope) {
		g_autofree char *restore = advice_to_restore(goal, violations);
		json_array_append_new(commands, json_text(restore));
	}
	add_command(commands, goal, words);
	if (may_be_reopened(state) && state->was_run)
		add_command(commands, goal, "resume");
	return commands;
}

static json_t *to_json(const Goal *goal, const Step *step, Advice advice)
{
	g_autofree char *words = advice.command;
	g_autofree char *message = advice.message;
	g_autofree char *command = whole_command(goal, words);
	json_t *predicates = json_array();
	EACH (Predicate, predicate, step->predicates)
		json_array_append_new(predicates, json_string(predicate->id));
	return json_pack("{ss ss? so so so so}", "step", STEP_NAMES[step->kind], "task",
	                 step->task ? step->task->id : NULL, "predicates", predicates, "command", json_text(command),
	                 "commands", all_commands(goal, words), "message", json_text(message));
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
