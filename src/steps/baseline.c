#include "steps/baseline.h"

#include "base/child.h"
#include "base/text.h"
#include "core/holds.h"
#include "core/known_failures.h"
#include "goal/actions.h"
#include "goal/project.h"
#include "goal/verify.h"
#include "output/output.h"
#include "steps/proofs.h"
#include "store/logs.h"

/* A shell or a wrapper starts, and then reports with these codes that the real command could not. */
static char *why_unstarted(const Goal *draft, const Evidence *evidence)
{
	const Contract *contract = draft->state->contract;
	const CheckRun *run = evidence->runs->pdata[0];
	if (run->unstarted)
		return g_strdup(evidence->note);
	bool indirect = contract_shell_script(contract_predicate(contract, evidence->predicate)->command) ||
	                strings_count(contract->check_wrapper);
	if (!indirect || (run->exit_code != SHELL_NOT_FOUND && run->exit_code != SHELL_NOT_EXECUTABLE))
		return NULL;
	g_autoptr(GString) log = logs_read(draft->store->folder, evidence);
	g_autofree char *part = log ? output_failing_part(log->str, log->len, LINE_MAX_BYTES) : g_strdup("");
	return text_preview(part, LINE_MAX_BYTES);
}

/* It printed a test runner's summary, and then did not end. */
static bool hangs_after_summary(const Goal *draft, const Evidence *evidence)
{
	const CheckRun *run = evidence->runs->pdata[0];
	g_autoptr(GString) log = run->timed_out ? logs_read(draft->store->folder, evidence) : NULL;
	if (!log)
		return false;
	g_auto(OutputReading) reading = output_read(log->str, log->len, draft->root);
	return run->watched || (reading.has_summary && !reading.may_go_on);
}

/* It exited 0 and wrote no results that can be read, which no work on the code would change. */
static bool lacks_results(const Goal *draft, const Evidence *evidence)
{
	const Predicate *predicate = contract_predicate(draft->state->contract, evidence->predicate);
	return *predicate->results && evidence->status == EVIDENCE_FAILED && evidence->exit_code == 0 &&
	       !text_equal(evidence->measure.reporter, REPORTER_JUNIT);
}

static bool require_sound(const Goal *draft, const GPtrArray *results, GError **error)
{
	EACH (Evidence, evidence, results) {
		g_autofree char *why = why_unstarted(draft, evidence);
		if (why)
			return fail(error, EXIT_USAGE, "check-cannot-start",
			            "the check %s could not run: %s. Install what it needs, or give another command "
			            "(--check CMD, or in the contract). No goal was made.",
			            evidence->predicate, why);
		if (hangs_after_summary(draft, evidence))
			return fail(
			        error, EXIT_USAGE, "check-watches",
			        "the check %s printed its summary and then did not end: it seems to be in watch mode. "
			        "Give a command that runs once (--watchAll=false, `vitest run`), or if it is only "
			        "slow, raise --check-timeout. No goal was made.",
			        evidence->predicate);
		if (lacks_results(draft, evidence))
			return fail(
			        error, EXIT_USAGE, "bad-results",
			        "the check %s exited 0, but %s. Correct --results, or have the command write JUnit XML "
			        "there. No goal was made.",
			        evidence->predicate, evidence->note);
		if (evidence->status == EVIDENCE_UNSTABLE)
			return fail(error, EXIT_USAGE, "check-unstable",
			            "the check %s gives no answer: %s. No goal was made.", evidence->predicate,
			            evidence->note);
	}
	return true;
}

/* A hidden check runs only after the work, which a mistyped program would waste. */
static bool require_program(const Goal *draft, const Predicate *predicate, GError **error)
{
	g_autofree char *cwd = g_canonicalize_filename(predicate->cwd, draft->root);
	g_autofree char *program = child_find_program(predicate->command[0], cwd, NULL);
	if (program || strings_count(draft->state->contract->check_wrapper) || strings_count(predicate->env))
		return true;
	return fail(error, EXIT_USAGE, "check-cannot-start",
	            "the check %s could not run: there is no program %s. Correct the command, or install what it "
	            "needs. No goal was made.",
	            predicate->id, predicate->command[0]);
}

static GPtrArray *run_checks(Goal *draft, GError **error)
{
	g_autoptr(GPtrArray) predicates = g_ptr_array_new();
	EACH (Predicate, predicate, draft->state->contract->predicates) {
		if (predicate->hidden && !require_program(draft, predicate, error))
			return NULL;
		if (!predicate->hidden && !state_predicate_closed_gate(draft->state, predicate))
			g_ptr_array_add(predicates, predicate);
	}
	goal_say(draft, "baseline: running the %s", predicates->len == 1 ? "check" : "checks");
	g_autoptr(GPtrArray) results = verify_run_checks(draft, predicates, VERIFY_KEEPS_LOGS, error);
	return results && require_sound(draft, results, error) ? g_steal_pointer(&results) : NULL;
}

static bool shows_no_failing_test(const Goal *draft, const Evidence *evidence)
{
	g_autoptr(GString) log = logs_read(draft->store->folder, evidence);
	if (!log)
		return false;
	g_auto(OutputReading) reading = output_read(log->str, log->len, draft->root);
	bool misses_only_its_target = evidence->exit_code == 0 && evidence->measure.by_metric;
	return misses_only_its_target || (reading.no_test_fails && !evidence->failing.count);
}

static Contract *final_contract(const Request *request, const Goal *draft, const GPtrArray *results, GError **error)
{
	g_auto(GStrv) failing = NULL;
	bool no_test_fails = true;
	EACH (Evidence, evidence, results)
		if (evidence->status != EVIDENCE_PASSED) {
			strings_add(&failing, evidence->predicate);
			no_test_fails &= shows_no_failing_test(draft, evidence);
		}
	return request_contract(request, draft->state->contract->goal_id,
	                        results ? &(BaselineFacts){ failing, failing && no_test_fails } : NULL, error);
}

/* What the checks changed, a formatter's work or a lock file, is no agent's doing. */
static char *adopt_what_checks_changed(Goal *draft, GError **error)
{
	g_auto(GStrv) changed = goal_changes_under(draft, (char *[]){ ".", NULL });
	if (!*changed)
		return g_strdup(draft->state->baseline);
	g_autofree char *named = strings_summary(changed, SHOWN_PATHS);
	goal_say(draft,
	         "baseline: adopted what the checks changed: %s\n  if every run rewrites one, no pass can count: "
	         "untrack it, and start again with --fresh --ignore PATH",
	         named);
	return tree_adopt(goal_tree(draft), goal_scan(draft), changed, error);
}

static void warn_of_unnamed_failures(const Goal *goal, const Predicate *predicate)
{
	const CheckBaseline *baseline = &state_predicate(goal->state, predicate)->baseline;
	bool wants_some_excused = predicate->no_new_failures || *predicate->known_failures;
	if (!wants_some_excused || !baseline->failed || baseline->failing.complete || predicate->hidden)
		return;
	goal_say(goal, "warning: known failures cannot excuse the check %s while %s", predicate->id,
	         baseline->measure.broke ? "some of its tests do not build or load"
	                                 : "its output does not name each failure and end in a summary. --results "
	                                   "reads the names from JUnit XML");
}

void baseline_warn_of_known_failures(const Goal *goal)
{
	const State *state = goal->state;
	g_auto(GStrv) patterns = NULL;
	g_auto(GStrv) matched = NULL;
	EACH (Predicate, predicate, state->contract->predicates) {
		if (!state_predicate(state, predicate)->baseline.taken)
			continue;
		warn_of_unnamed_failures(goal, predicate);
		g_auto(GStrv) unmatched = known_failures_unmatched(state, predicate);
		EACH_STRING (pattern, predicate->known_failures) {
			if (!strings_contain(unmatched, pattern))
				strings_add(&matched, pattern);
			else if (!strings_contain(patterns, pattern))
				strings_add(&patterns, pattern);
		}
	}
	EACH_STRING (pattern, patterns)
		if (!strings_contain(matched, pattern))
			goal_say(goal, "warning: --known-failure %s matches no test that failed at the baseline",
			         pattern);
}

static bool add_notes_and_prd(Goal *draft, const Request *request, GError **error)
{
	const Contract *contract = draft->state->contract;
	g_auto(GStrv) messages = request_messages(request, contract);
	g_auto(GStrv) notes = request_first_notes(request);
	EACH_STRING (message, messages)
		goal_say(draft, "%s", message);
	EACH_STRING (note, notes)
		holds_add_note(&draft->transition, note);
	baseline_warn_of_known_failures(draft);
	return goal_note_list(draft, error) && baseline_write_prd(draft, error);
}

bool baseline_write_prd(const Goal *goal, GError **error)
{
	g_autofree char *path = goal_path(goal, "prd.md");
	g_autofree char *text = intake_prd_markdown(goal->state->contract);
	return file_replace(path, text, strlen(text), 0666, error);
}

Goal *baseline_draft(const Request *request, const char *root, const char *goal_id, bool runs_checks,
                     const Observer *observer, GError **error)
{
	g_autoptr(Contract) assumed = request_contract(request, goal_id, NULL, error);
	if (!assumed)
		return NULL;
	g_autoptr(Goal) first = project_draft(root, assumed, observer, error);
	if (!first)
		return NULL;
	g_autoptr(GPtrArray) results = runs_checks ? run_checks(first, error) : NULL;
	if (runs_checks && !results)
		return NULL;

	g_autoptr(Contract) contract =
	        results ? final_contract(request, first, results, error) : g_steal_pointer(&assumed);
	if (!contract)
		return NULL;
	g_autofree char *baseline = adopt_what_checks_changed(first, error);
	if (!baseline)
		return NULL;
	g_autoptr(Goal) draft = project_redraft(first, contract, request_key(request), baseline, error);
	if (!draft)
		return NULL;

	if (results && !verify_accept(draft, results, error))
		return NULL;
	if (!add_notes_and_prd(draft, request, error))
		return NULL;
	if (results && !proofs_try_copies(draft, error))
		return NULL;
	return g_steal_pointer(&draft);
}
