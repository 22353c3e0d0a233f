#include "steps/proofs.h"

#include "base/file.h"
#include "base/pattern.h"
#include "base/text.h"
#include "core/evidence.h"
#include "core/gates.h"
#include "core/verdict.h"
#include "goal/check.h"
#include "steps/trial.h"
#include "steps/user_commands.h"
#include "steps/workspace_setup.h"
#include "suspect/inline_tests.h"
#include "suspect/suspect.h"

#include <fcntl.h>

/* A Proof in the making, which owns its texts. */
typedef struct {
	bool held;
	char *text, *detail;
} Finding;

static void finding_clear(Finding *finding)
{
	g_free(finding->text);
	g_free(finding->detail);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finding, finding_clear)

static const char *setup_command(const Goal *goal)
{
	const char *typed = goal->state->run_options.setup.value;
	return typed ? typed : goal->state->contract->setup;
}

typedef enum {
	WITHOUT_DEPENDENCIES,
	WITH_DEPENDENCIES,
} Dependencies;

/* Prepares a copy for its checks. If that fails by itself, `*fault` says how, and it is no error. */
static bool set_up(Goal *goal, Workspace *workspace, Dependencies dependencies, char **fault, GError **error)
{
	WorkspaceSetup setup = { goal->root, workspace->root, setup_command(goal), goal->children, &goal->observer };
	g_autoptr(GError) failure = NULL;
	bool done = true;
	if (dependencies == WITH_DEPENDENCIES)
		done = workspace_set_up(&setup, &failure);
	else if (setup.command)
		done = shell_set_up(setup.command, setup.root, setup.slot, setup.registry, setup.observer, &failure);
	if (!done) {
		if (check_was_interrupted(failure)) {
			g_propagate_error(error, g_steal_pointer(&failure));
			return false;
		}
		*fault = g_strdup(failure->message);
	}
	return workspace_scan(workspace, TREE_CACHED, error);
}

static Workspace *make_clean_copy(Goal *goal, char **setup_fault, GError **error)
{
	g_autofree char *snapshot = tree_snapshot(goal_tree(goal), goal_scan(goal), error);
	if (!snapshot)
		return NULL;
	g_autoptr(Workspace) copy = workspace_for_trial(goal->workspace, snapshot, GATE_CLEAN, error);
	if (!copy || !workspace_remove_ignored(copy, error) ||
	    !set_up(goal, copy, WITHOUT_DEPENDENCIES, setup_fault, error))
		return NULL;
	return g_steal_pointer(&copy);
}

static bool try_clean_copy(Goal *draft, GError **error)
{
	g_autofree char *setup_fault = NULL;
	g_autoptr(Workspace) copy = make_clean_copy(draft, &setup_fault, error);
	if (!copy)
		return false;
	if (setup_fault)
		return fail(error, EXIT_USAGE, "clean-copy-fails", "in the clean copy, %s\nNo goal was made.",
		            setup_fault);
	EACH (Predicate, predicate, draft->state->contract->predicates) {
		const Evidence *here = &state_predicate(draft->state, predicate)->evidence;
		g_auto(Trial) there = { 0 };
		if (!here->status)
			continue;
		if (!trial_run(draft, copy, predicate, "clean copy", &there, error))
			return false;
		if (!verdict_is_worse(&there.evidence, here))
			continue;
		g_autofree char *lacking = trial_describe_lacking(draft->root, copy->root);
		return fail(error, EXIT_USAGE, "clean-copy-fails",
		            "the check %s does worse in a clean copy than here, before any work. That copy has only "
		            "what git would deliver.%s %s, or commit the file that it needs. No goal was made. It "
		            "printed:\n%s",
		            predicate->id, lacking,
		            setup_command(draft) ? "Have --setup make what it lacks"
		                                 : "Add --setup with the command that installs the dependencies",
		            there.excerpt);
	}
	return true;
}

/* In a copy that cannot work, any new test would seem to fail on the old code. */
static bool try_copy_for_repro(Goal *draft, GError **error)
{
	g_autofree char *setup_fault = NULL;
	g_autoptr(Workspace) copy = workspace_for_trial(draft->workspace, draft->state->baseline, GATE_REPRO, error);
	if (!copy || !set_up(draft, copy, WITH_DEPENDENCIES, &setup_fault, error))
		return false;
	if (setup_fault)
		return fail(error, EXIT_USAGE, "worktree-fails",
		            "in the copy that --repro needs, %s\nNo goal was made.", setup_fault);
	return trial_of_copy(draft, copy, error);
}

bool proofs_try_copies(Goal *draft, GError **error)
{
	const Gates *gates = &draft->state->contract->gates;
	return (!gates->clean || try_clean_copy(draft, error)) && (!gates->repro || try_copy_for_repro(draft, error));
}

static bool prove_clean(Goal *goal, const GPtrArray *checks, Finding *finding, GError **error)
{
	g_autoptr(Workspace) copy = make_clean_copy(goal, &finding->detail, error);
	if (!copy)
		return false;
	if (finding->detail) {
		finding->text = g_strdup("the setup command fails in a clean copy of the project");
		return true;
	}
	EACH (Predicate, predicate, checks) {
		g_auto(Trial) trial = { 0 };
		if (!trial_run(goal, copy, predicate, "clean copy", &trial, error))
			return false;
		if (trial.evidence.status == EVIDENCE_PASSED)
			continue;
		finding->text =
		        g_strdup_printf("the check passes here, but fails in a clean copy, which has only what git "
		                        "would deliver and no ignored file: %s",
		                        trial.evidence.signature);
		finding->detail = g_steal_pointer(&trial.excerpt);
		return true;
	}
	finding->held = true;
	finding->text = g_strdup("the checks pass in a clean copy");
	return true;
}

/* The test files that the goal has added or altered; NULL if there are none. */
static GStrv changed_tests(const Goal *goal)
{
	const Scope *scope = &goal->state->contract->scope;
	GStrv paths = NULL;
	EACH (TreeChange, change, goal_scan(goal)->changes) {
		bool is_test = suspect_is_test_file(change->path) || patterns_match(scope->guarded, change->path);
		if (is_test && change->kind != TREE_DELETED)
			strings_add(&paths, change->path);
	}
	return paths;
}

/* Gives the copy's source files the tests that they have in the project, and adds those that differ to `tests`. */
static bool graft_inline_tests(const Goal *goal, const Workspace *copy, GStrv *tests, GError **error)
{
	EACH (TreeChange, change, goal_scan(goal)->changes) {
		if (change->kind != TREE_MODIFIED || !inline_tests_possible_in(change->path) ||
		    strings_contain(*tests, change->path))
			continue;
		g_autofree char *in_project = g_build_filename(goal->root, change->path, NULL);
		g_autofree char *in_copy = g_build_filename(copy->root, change->path, NULL);
		g_autofree char *old = file_read_text_at(AT_FDCWD, in_copy, O_NOFOLLOW);
		g_autofree char *new = file_read_text_at(AT_FDCWD, in_project, O_NOFOLLOW);
		g_autofree char *grafted = *old ? inline_tests_graft(old, new) : NULL;
		if (!grafted)
			continue;
		if (!file_write(in_copy, grafted, strlen(grafted), error))
			return false;
		strings_add(tests, change->path);
	}
	return true;
}

/* A copy of the baseline with the goal's tests. `*tests` gets their files, and stays NULL if there are none. */
static Workspace *old_code_with_new_tests(Goal *goal, GStrv *tests, GError **error)
{
	*tests = changed_tests(goal);
	g_autofree char *snapshot =
	        *tests ? tree_adopt(goal_tree(goal), goal_scan(goal), *tests, error) : g_strdup(goal->state->baseline);
	g_autoptr(Workspace) copy = snapshot ? workspace_for_trial(goal->workspace, snapshot, GATE_REPRO, error) : NULL;
	return copy && graft_inline_tests(goal, copy, tests, error) ? g_steal_pointer(&copy) : NULL;
}

static bool prove_repro(Goal *goal, const GPtrArray *checks, Finding *finding, GError **error)
{
	g_auto(GStrv) tests = NULL;
	g_autoptr(Workspace) copy = old_code_with_new_tests(goal, &tests, error);
	if (!copy)
		return false;
	if (!tests) {
		finding->text =
		        g_strdup("the goal has to add a test that fails on the old code, and no test file has changed. "
		                 "Put one in a file of the project's tests, apart from the code");
		return true;
	}
	if (!set_up(goal, copy, WITH_DEPENDENCIES, &finding->detail, error))
		return false;
	if (finding->detail) {
		finding->text = g_strdup("the setup command fails on the old code with the new tests");
		return true;
	}
	EACH (Predicate, predicate, checks) {
		g_auto(Trial) trial = { 0 };
		if (predicate->hidden)
			continue;
		if (!trial_run(goal, copy, predicate, "old code with the new tests", &trial, error))
			return false;
		finding->held = verdict_fails_anew(goal->state, predicate, &trial.evidence);
		if (finding->held) {
			finding->text =
			        g_strdup_printf("on the old code, the new tests fail: %s", trial.evidence.signature);
			return true;
		}
	}
	g_autofree char *named = strings_summary(tests, SHOWN_PATHS);
	finding->text =
	        g_strdup_printf("the goal has to add a test that fails on the old code, and what it added passes "
	                        "there too: %s",
	                        named);
	return true;
}

bool proofs_take(Goal *goal, const char *gate, GError **error)
{
	const State *state = goal->state;
	const Contract *contract = state->contract;
	g_autofree char *fingerprint = g_strdup(goal_scan(goal)->fingerprint);
	g_autoptr(GPtrArray) checks = g_ptr_array_new();
	EACH (Predicate, predicate, contract->predicates)
		if (evidence_status(state, &goal->transition.facts, predicate) == EVIDENCE_PASSED)
			g_ptr_array_add(checks, predicate);
	if (!goal_commit(goal, error))
		return false;
	g_auto(Finding) finding = { 0 };
	bool made = text_equal(gate, GATE_CLEAN) ? prove_clean(goal, checks, &finding, error)
	                                         : prove_repro(goal, checks, &finding, error);
	if (!made || !goal_begin(goal, error) || !goal_look(goal, TREE_CACHED, error))
		return false;
	bool still_applies = state->outcome == OUTCOME_RUNNING && state->contract == contract &&
	                     text_equal(fingerprint, goal_scan(goal)->fingerprint);
	if (!still_applies)
		return true;
	goal_say(goal, "--%s: %s", gate, finding.text);
	gates_take_proof(&goal->transition, &(Proof){ gate, finding.held, finding.text, finding.detail });
	return true;
}
