#include "steps/start.h"

#include "base/clock.h"
#include "base/signals.h"
#include "base/text.h"
#include "core/lifecycle.h"
#include "core/scope.h"
#include "goal/actions.h"
#include "goal/project.h"
#include "goal/state_folder.h"
#include "steps/baseline.h"
#include "steps/list_steps.h"
#include "steps/recover.h"

#include <inttypes.h>

enum {
	NAMED_CHECKS = 10,
	RUNNER_PATIENCE_MS = 15000,
	RECHECK_MS = 50,
};

typedef struct {
	const Request *request;
	const StartOptions *options;
	const char *root;
} Start;

/* Leaves `*goal` NULL if there is none, or if it is damaged and --fresh says to start anew regardless. */
static bool read_existing(const Start *start, const char *folder, Goal **goal, GError **error)
{
	if (!folder || !g_file_test(folder, G_FILE_TEST_EXISTS))
		return true;
	g_autoptr(Goal) found = goal_new(folder);
	g_autoptr(GError) fault = NULL;
	found->observer = start->options->observer;
	found->store->may_have_moved = true;
	if (goal_read(found, &fault)) {
		*goal = g_steal_pointer(&found);
		return true;
	}
	if (start->options->fresh && !text_equal(error_code(fault), "unknown-format"))
		return true;
	g_propagate_error(error, g_steal_pointer(&fault));
	return false;
}

static bool is_same_request(const Request *request, const Goal *goal)
{
	const char *key = request_key(request);
	return goal && (text_equal(key, goal->state->request_key) || text_equal(key, goal->state->contract->hash));
}

bool start_resumes(const Request *request, const StartOptions *options, const Goal *goal)
{
	if (options->fresh || !is_same_request(request, goal))
		return false;
	const Contract *contract = goal->state->contract;
	if (state_is_over_for_good(goal->state))
		return request_is_contract(request) || text_equal(request_finished_goal(request), contract->goal_id);
	return !options->replace || !request_list_is_edited(request, contract);
}

static bool has_work(const Start *start, GError **error)
{
	const char *finished = request_finished_goal(start->request);
	if (finished)
		return fail(error, EXIT_USAGE, "no-open-task",
		            "goal %s has verified every open task of this list. Add one, or do them all again with "
		            "--fresh.",
		            finished);
	return true;
}

static bool may_reuse_id(const Start *start, const Goal *named, GError **error)
{
	if (!named || start->options->fresh || start->options->replace)
		return true;
	if (!request_is_contract(start->request) && state_is_over_for_good(named->state))
		return true;
	return fail(error, EXIT_REFUSED, "other-contract",
	            "goal %s exists with another contract. Change it with `raphael amend`, choose another id, or "
	            "start anew with --fresh, which sets the old goal aside.",
	            named->state->contract->goal_id);
}

/* A weakened test must not slip into a new baseline. */
static bool violations_are_gone(Goal *last, GError **error)
{
	const State *state = last->state;
	bool open = state->outcome == OUTCOME_RUNNING || state->runner;
	if (!open && !state->final_violations)
		return true;
	if (!goal_look(last, TREE_CACHED, error))
		return false;
	g_auto(GStrv) present = scope_violations(state, &last->transition.facts);
	g_auto(GStrv) remaining = NULL;
	EACH_STRING (path, present)
		if (open || strings_contain(state->final_violations, path))
			strings_add(&remaining, path);
	g_autofree char *named = strings_summary(remaining, SHOWN_PATHS);
	if (!remaining)
		return true;
	return fail(error, EXIT_REFUSED, "violations-stand",
	            "the last goal, %s, changed what it may not: %s. A new goal would take that as its baseline. "
	            "Undo it with `raphael restore PATH`, adopt it with `raphael approve --change PATH`, or pass "
	            "--fresh.",
	            state->contract->goal_id, named);
}

/*
 * Forgets a goal that came from another path, if it has ended. One that is open, or that this request could take up
 * again, is refused: a move must not give it a new budget.
 */
static bool drop_if_moved(const Start *start, Goal **goal, GError **error)
{
	if (!*goal || !store_has_moved((*goal)->store))
		return true;
	const State *state = (*goal)->state;
	if (!start->options->fresh) {
		bool could_go_on = is_same_request(start->request, *goal) && !state_is_over_for_good(state);
		if (state->outcome == OUTCOME_RUNNING || could_go_on)
			return store_require_unmoved((*goal)->store, error);
		if (!violations_are_gone(*goal, error))
			return false;
	}
	g_clear_pointer(goal, goal_free);
	return true;
}

static bool may_follow(const Start *start, Goal *last, GError **error)
{
	const StartOptions *options = start->options;
	if (!last)
		return true;
	bool is_redone =
	        options->fresh && (is_same_request(start->request, last) ||
	                           text_equal(request_chosen_id(start->request), last->state->contract->goal_id));
	if (last->state->outcome == OUTCOME_RUNNING && !options->replace && !is_redone)
		return fail(error, EXIT_REFUSED, "goal-open",
		            "goal %s is still open in this work tree, with another objective, checks or tasks. Go on "
		            "with it (`raphael resume`), end it (`raphael cancel`), or pass --replace.",
		            last->state->contract->goal_id);
	return options->fresh || violations_are_gone(last, error);
}

bool start_retire(Goal *last, GError **error)
{
	if (!recover_and_begin(last, error))
		return false;
	bool is_open = last->state->outcome == OUTCOME_RUNNING;
	if (is_open && !goal_cancel(last, "a new goal replaced it", "--replace", error))
		return false;
	if (!goal_commit(last, error))
		return false;
	for (int64_t waited_ms = 0; last->runner_alive && waited_ms < RUNNER_PATIENCE_MS; waited_ms += RECHECK_MS) {
		signals_sleep(RECHECK_MS);
		if (!goal_read(last, error))
			return false;
	}
	return goal_require_no_runner(last, "--replace", error);
}

static char *free_id(const Start *start)
{
	const char *suggested = request_suggested_id(start->request);
	char *id = g_strdup(suggested);
	for (int number = 2;; number++) {
		g_autofree char *folder = project_goal_folder(start->root, id);
		if (!g_file_test(folder, G_FILE_TEST_EXISTS))
			return id;
		g_free(id);
		id = g_strdup_printf("%s-%d", suggested, number);
	}
}

/* Whether the contract has a rule that compares with how the checks did before any work. */
static bool compares_with_baseline(const Request *request, const char *id)
{
	g_autoptr(Contract) contract = request_contract(request, id, NULL, NULL);
	if (!contract)
		return false;
	bool compares = contract->gates.clean || contract->gates.repro || *contract->scope.guarded;
	EACH (Predicate, predicate, contract->predicates)
		compares |= predicate->no_new_failures || *predicate->known_failures;
	return compares;
}

static Goal *publish(const Start *start, Goal *draft, Goal *last, GError **error)
{
	if (start->options->fresh)
		lifecycle_mark_fresh(&draft->transition);
	if (last && !start_retire(last, error))
		return NULL;
	return project_publish(draft, error);
}

/* The last goal ends only once the new one is known to be sound, unless its agents would disturb the baseline. */
static Goal *make_goal(const Start *start, Goal *last, GError **error)
{
	const StartOptions *options = start->options;
	const char *chosen = request_chosen_id(start->request);
	g_autofree char *id = chosen ? g_strdup(chosen) : free_id(start);
	if (last && last->state->runner && !start_retire(last, error))
		return NULL;
	bool runs_checks = options->runs_baseline || !request_is_contract(start->request) ||
	                   compares_with_baseline(start->request, id);
	g_autoptr(Goal) draft = baseline_draft(start->request, start->root, id, runs_checks, &options->observer, error);
	g_autoptr(Goal) goal = draft ? publish(start, draft, last, error) : NULL;
	if (!goal) {
		project_discard_draft(start->root);
		return NULL;
	}
	return goal_read(goal, error) ? g_steal_pointer(&goal) : NULL;
}

Goal *start_goal(const Request *request, const StartOptions *options, bool *resumed, GError **error)
{
	Start start = { request, options, options->root ? options->root : request_root(request) };
	g_auto(Fd) lock = project_lock(start.root, error);
	if (lock < 0 || !state_folder_require_not_removed(start.root, request_key(request), options->fresh, error))
		return NULL;
	const char *chosen = request_chosen_id(request);
	g_autofree char *named_folder = chosen ? project_goal_folder(start.root, chosen) : NULL;
	g_autofree char *last_folder = project_latest_folder(start.root);
	g_autoptr(Goal) named = NULL;
	g_autoptr(Goal) last = NULL;
	if (!read_existing(&start, named_folder, &named, error) || !read_existing(&start, last_folder, &last, error))
		return NULL;
	if (!drop_if_moved(&start, &named, error) || !drop_if_moved(&start, &last, error))
		return NULL;
	Goal **candidate = chosen ? &named : &last;
	*resumed = start_resumes(request, options, *candidate);
	if (*resumed) {
		(*candidate)->named_explicitly = chosen && !text_equal(named_folder, last_folder);
		if (state_is_over_for_good((*candidate)->state) && request_finished_goal(request))
			goal_say(*candidate, "Nothing in the list is new since goal %s. --fresh does its tasks again.",
			         request_finished_goal(request));
		return list_steps_follow(*candidate, request, error) ? g_steal_pointer(candidate) : NULL;
	}
	if (!has_work(&start, error) || !may_reuse_id(&start, named, error) || !may_follow(&start, last, error))
		return NULL;
	return make_goal(&start, last, error);
}

static void add_paths(GString *line, const char *label, char *const *paths)
{
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	if (strings_count(paths))
		g_string_append_printf(line, "; %s %s", label, named);
}

static void announce_scope(const Goal *goal)
{
	const Scope *scope = &goal->state->contract->scope;
	g_autofree char *allowed = strings_summary(scope->allowed, SHOWN_PATHS);
	g_autoptr(GString) line = g_string_new(text_equal(allowed, ".") ? "the whole project" : allowed);
	add_paths(line, "prohibited", scope->prohibited);
	add_paths(line, "frozen", scope->frozen);
	add_paths(line, "guarded", scope->guarded);
	add_paths(line, "ignored", scope->ignore);
	goal_say(goal, "  scope   %s", line->str);
}

static void announce_limits(const Goal *goal)
{
	const Limits *limits = &goal->state->contract->limits;
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *deadline = limits->deadline_ms ? clock_format(limits->deadline_ms) : NULL;
	g_string_append_printf(line, "%" PRId64 " %s, %" PRId64 " in a row without progress", limits->max_iterations,
	                       limits->max_iterations == 1 ? "iteration" : "iterations", limits->max_stalls);
	if (limits->max_ms)
		g_string_append_printf(line, ", %g minutes", (double)limits->max_ms / MINUTE_MS);
	if (limits->max_tokens)
		g_string_append_printf(line, ", %" PRId64 " tokens", limits->max_tokens);
	if (limits->max_cost_micros)
		g_string_append_printf(line, ", a cost of %g", (double)limits->max_cost_micros / MICROS);
	if (limits->max_recoveries)
		g_string_append_printf(line, ", %" PRId64 " recoveries", limits->max_recoveries);
	goal_say(goal, "  limits  %s%s%s", line->str, deadline ? ", until " : "", deadline ? deadline : "");
}

static void announce_gates(const Goal *goal)
{
	static const char *const REVIEWS[] = {
		[REVIEW_IF_SUSPECT] = "a review if there is a doubt",
		[REVIEW_FINAL] = "a final review",
		[REVIEW_EACH_TASK] = "a review of each task",
	};
	const Gates *gates = &goal->state->contract->gates;
	g_auto(GStrv) names = NULL;
	if (gates->cleanup)
		strings_add(&names, "a cleanup");
	if (gates->clean)
		strings_add(&names, "the checks in a clean copy");
	if (gates->repro)
		strings_add(&names, "a new test that fails on the old code");
	if (gates->review != REVIEW_NONE)
		strings_add(&names, REVIEWS[gates->review]);
	if (gates->visual)
		strings_add(&names, "a person's visual score");
	g_autofree char *line = strings_summary(names, SHOWN_PATHS);
	if (names)
		goal_say(goal, "  gates   %s", line);
}

void start_announce(const Goal *goal)
{
	const Contract *contract = goal->state->contract;
	EACH (Predicate, predicate, contract->predicates) {
		if (predicate->index == NAMED_CHECKS) {
			goal_say(goal, "  check   and %u more", contract->predicates->len - NAMED_CHECKS);
			break;
		}
		g_autofree char *command = text_shell_line(predicate->command);
		goal_say(goal, "  check   %s: %s", predicate->id,
		         predicate->hidden ? "(hidden from the worker)" : command);
	}
	if (contract->tasks->len > 1)
		goal_say(goal, "  tasks   %u", contract->tasks->len);
	announce_scope(goal);
	announce_gates(goal);
	announce_limits(goal);
}
