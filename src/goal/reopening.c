#include "goal/reopening.h"

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/known_failures.h"
#include "core/scope.h"

#include <inttypes.h>

#define DEADLINE_EXTENSION_MS (8 * HOUR_MS)

enum {
	MOST_NAMED_TESTS = 5,
};

static void add_option(GString *line, const char *option, const char *value)
{
	g_autofree char *word = text_shell_word(value);
	g_string_append_printf(line, " %s%s%s", option, *value == '-' ? "=" : " ", word);
}

/* Doubles each limit that is used up, and tells whether there was one. */
static bool add_raised_limits(GString *line, const Goal *goal)
{
	const State *state = goal->state;
	const Facts *facts = &goal->transition.facts;
	const Limits *limits = &state->contract->limits;
	g_autofree char *recoveries_spent = budget_recoveries_spent(state);
	size_t before = line->len;
	if (state->iterations >= limits->max_iterations)
		g_string_append_printf(line, " --max-iterations %" PRId64, 2 * state->iterations);
	if (limits->max_tokens && state->usage.tokens >= limits->max_tokens)
		g_string_append_printf(line, " --max-tokens %.0f", 2 * (double)state->usage.tokens);
	if (limits->max_cost_micros && state->usage.cost_micros >= limits->max_cost_micros)
		g_string_append_printf(line, " --max-cost %g", 2 * (double)state->usage.cost_micros / MICROS);
	if (limits->max_ms && state->elapsed_ms >= limits->max_ms)
		g_string_append_printf(line, " --max-minutes %" PRId64, 2 * state->elapsed_ms / MINUTE_MS + 1);
	if (limits->deadline_ms && facts->now_ms >= limits->deadline_ms) {
		int64_t later_ms = facts->now_ms + DEADLINE_EXTENSION_MS;
		g_autofree char *deadline = clock_format(later_ms - later_ms % HOUR_MS);
		add_option(line, "--deadline", deadline);
	}
	if (recoveries_spent)
		g_string_append_printf(line, " --max-recoveries %" PRId64, 2 * state->recoveries);
	return line->len > before;
}

/* Tells whether a blocked task has asked for any. */
static bool add_grants(GString *line, const State *state)
{
	g_auto(GStrv) paths = NULL;
	EACH (Task, task, state->contract->tasks)
		EACH_STRING (asked, state_task(state, task)->needs_scope) {
			g_autofree char *path = path_normalize(asked);
			if (path && !path_is_reserved(path) && !strings_contain(paths, path))
				strings_add(&paths, path);
		}
	EACH_STRING (path, paths)
		add_option(line, "--grant", path);
	return paths != NULL;
}

/* Tells whether only tests that failed before any work stand in the way. */
static bool add_known_failures(GString *line, const Goal *goal)
{
	if (goal->state->outcome != OUTCOME_BLOCKED || !scope_is_clean(goal->state, &goal->transition.facts))
		return false;
	g_auto(GStrv) names = known_failures_to_declare(goal->state);
	if (strings_count(names) > MOST_NAMED_TESTS) {
		g_string_append(line, " --no-new-failures");
		return true;
	}
	EACH_STRING (name, names)
		add_option(line, "--known-failure", name);
	return names != NULL;
}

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

Reopening reopening_for(const Goal *goal)
{
	const State *state = goal->state;
	GString *line = g_string_new("amend");
	bool limited = add_raised_limits(line, goal);
	const char *reason = "Try again";
	char *message = NULL;
	if (add_grants(line, state)) {
		reason = "Grant the scope that it asked for";
		message = g_strdup("If the blocked tasks may change what they asked for, grant it and go on.");
	} else if (the_agent_is_at_fault(state)) {
		reason = "The agent works again";
		message = g_strdup_printf(
		        "The agent itself fails. Fix that first: `raphael log --iteration %" PRId64
		        "` shows all that it printed. Then reopen the goal. `raphael resume` also takes "
		        "another --agent or --model, or a longer --agent-timeout or --idle-timeout.",
		        state->iterations);
	} else if (add_known_failures(line, goal)) {
		reason = "They failed before this goal";
		message =
		        g_strdup("Only tests that failed before any work still fail. If they are no part of this goal, "
		                 "make them known failures and go on. If they are, leave that option out, and after "
		                 "`amend` give the agent a hint with `raphael steer`.");
	} else if (limited) {
		reason = "Raise the limit";
		message = g_strdup_printf("To go on, raise the limit. Or start over with `--fresh`%s.",
		                          option_for_a_new_start(state));
	} else {
		message = g_strdup_printf(
		        "This reopens the goal. It may help to give the agent a hint, with `raphael steer` after "
		        "`amend`, or to give `resume` another --agent or --model. Or start over with `--fresh`%s.",
		        option_for_a_new_start(state));
	}
	add_option(line, "--reason", reason);
	return (Reopening){ message, g_string_free(line, false) };
}
