/* Running the checks: `verify` records what they say, and `audit --rerun` only compares. */
#include "base/signals.h"
#include "base/text.h"
#include "commands/change.h"
#include "commands/open.h"
#include "core/evidence.h"
#include "goal/status.h"
#include "goal/verify.h"
#include "output/output.h"
#include "steps/proofs.h"
#include "store/audit.h"
#include "store/logs.h"

enum {
	EXCERPT_MAX_BYTES = 3000,
	PROOFS = 2,
};

static GPtrArray *choose_predicates(const Goal *goal, const char *id, GError **error)
{
	const Predicate *named = id ? state_find_predicate(goal->state, id, error) : NULL;
	if (id && !named)
		return NULL;
	GPtrArray *chosen = named ? g_ptr_array_new() : evidence_wanted(goal->state, &goal->transition.facts);
	if (named)
		g_ptr_array_add(chosen, (Predicate *)named);
	for (guint i = chosen->len; !named && i-- > 0 && chosen->len > 1;)
		if (state_predicate_closed_gate(goal->state, chosen->pdata[i]))
			g_ptr_array_remove_index(chosen, i);
	return chosen;
}

static json_t *result_of(const Goal *goal, const Evidence *evidence)
{
	json_t *result =
	        status_of_evidence(goal, contract_predicate(goal->state->contract, evidence->predicate), evidence);
	/* Not even for a person: in a host's session, the worker reads what `verify` prints. */
	bool shows_log = evidence->status == EVIDENCE_FAILED &&
	                 !contract_predicate(goal->state->contract, evidence->predicate)->hidden;
	g_autoptr(GString) log = shows_log ? logs_read(goal->store->folder, evidence) : NULL;
	g_autofree char *excerpt = log ? output_failing_part(log->str, log->len, EXCERPT_MAX_BYTES) : NULL;
	json_set_text(result, "excerpt", excerpt);
	return result;
}

/* A hidden check and the proofs become due only as the others pass. `*failed` gets the gate whose proof did not hold.
 */
static bool take_following_steps(Goal *goal, GPtrArray *results, const char **failed, GError **error)
{
	for (size_t left = goal->state->contract->predicates->len + PROOFS; left > 0; left--) {
		g_auto(Step) step = goal_next(goal);
		const Predicate *first = step.kind == STEP_VERIFY ? step.predicates->pdata[0] : NULL;
		if (first && first->hidden) {
			GPtrArray *more = verify_predicates(goal, step.predicates, VERIFY_RENEWS_PASSES, error);
			if (!more)
				return false;
			g_ptr_array_extend_and_steal(results, more);
		} else if (step.kind == STEP_PROVE) {
			if (!proofs_take(goal, step.gate, error))
				return false;
			if (text_equal(goal->state->gates.rejected, step.gate))
				*failed = step.gate;
		} else {
			break;
		}
	}
	return true;
}

static json_t *verify_change(Goal *goal, Invocation *invocation, GError **error)
{
	const char *id = json_get_string(invocation->args, "predicate");
	g_autoptr(GPtrArray) chosen = choose_predicates(goal, id, error);
	if (!chosen)
		return NULL;
	signals_catch();
	g_autoptr(GPtrArray) results = verify_predicates(goal, chosen, id ? 0 : VERIFY_RENEWS_PASSES, error);
	const char *failed_proof = NULL;
	if (!results || (!id && !goal->runner_alive && !take_following_steps(goal, results, &failed_proof, error)))
		return NULL;
	json_t *list = json_array();
	const char *signature = NULL;
	EACH (Evidence, evidence, results) {
		json_array_append_new(list, result_of(goal, evidence));
		if (!signature && evidence->status != EVIDENCE_PASSED)
			signature = evidence->signature;
	}
	json_t *answer = NULL;
	if (signature)
		answer = change_answer("Failure signature: %s", signature);
	else if (failed_proof)
		answer =
		        change_answer("The checks pass, but the proof that --%s asks for does not hold.", failed_proof);
	else if (results->len)
		answer = change_answer("Passed on the present tree.");
	else
		answer = change_answer("Every check has already passed on the present tree.");
	bool passed = !signature && !failed_proof;
	json_object_set_new(answer, "passed", json_boolean(passed));
	json_set_text(answer, "failure_signature", signature);
	json_object_set_new(answer, "results", list);
	invocation->exit_status = passed ? EXIT_DONE : EXIT_REFUSED;
	return answer;
}

CHANGE_COMMAND(verify, CHANGE_LOOKS)

static void verify_render(const Invocation *invocation, const json_t *result, GString *out)
{
	size_t index = 0;
	const json_t *each = NULL;
	json_array_foreach (json_object_get(result, "results"), index, each) {
		const char *excerpt = json_get_string(each, "excerpt");
		g_auto(GStrv) lines = g_strsplit(excerpt ? excerpt : "", "\n", -1);
		if (*lines)
			g_string_append_printf(out, "From the log of %s:\n", json_get_string(each, "predicate"));
		EACH_STRING (line, lines)
			if (*line)
				g_string_append_printf(out, "  %s\n", line);
	}
	change_render(invocation, result, out);
}

/* A reader sees what time has done without storing it, so a lease that has expired shows as an event in hand. */
static json_t *expired_leases(const Goal *goal)
{
	json_t *warnings = json_array();
	size_t index = 0;
	const json_t *event = NULL;
	json_array_foreach (goal->transition.events, index, event)
		if (text_equal(json_get_string(event, "type"), EVENT_NAMES[EVENT_RELEASED]))
			audit_add_finding(warnings, "lease-expired", "the lease on task %s has expired",
			                  json_get_string(event, "task"));
	return warnings;
}

static bool baseline_is_usable(Goal *goal, json_t *findings)
{
	g_autoptr(GError) fault = NULL;
	if (goal_look(goal, TREE_CACHED, &fault))
		return true;
	audit_add_finding(findings, error_code(fault), "%s", fault->message);
	return false;
}

/* Without the register, what checks left behind counts as changes, and the evidence is for no tree any more. */
static void check_by_products(Goal *goal, json_t *findings)
{
	bool needed = false;
	EACH (Predicate, predicate, goal->state->contract->predicates)
		needed |= state_predicate(goal->state, predicate)->evidence.by_products;
	if (needed && !tree_has_by_products(goal_tree(goal)))
		audit_add_finding(findings, "by-products-missing",
		                  "the goal's file by-products is missing, so what its checks wrote counts as changes");
}

/* A failure is a finding only where the goal relies on a pass. */
static bool rerun(Goal *goal, json_t *findings, GError **error)
{
	const State *state = goal->state;
	g_autoptr(GPtrArray) runnable = g_ptr_array_new();
	g_auto(GStrv) relied_on = NULL;
	if (!goal_look(goal, TREE_UNCACHED, error))
		return false;
	EACH (Predicate, predicate, state->contract->predicates) {
		EvidenceStatus recorded = state->outcome == OUTCOME_SUCCEEDED
		                                  ? state_predicate(state, predicate)->evidence.status
		                                  : evidence_status(state, &goal->transition.facts, predicate);
		if (recorded == EVIDENCE_PASSED)
			strings_add(&relied_on, predicate->id);
		if (!state_predicate_closed_gate(state, predicate))
			g_ptr_array_add(runnable, predicate);
	}
	signals_catch();
	g_autoptr(GPtrArray) results = verify_run_checks(goal, runnable, 0, error);
	EACH (Evidence, evidence, results)
		if (evidence->status != EVIDENCE_PASSED && strings_contain(relied_on, evidence->predicate))
			audit_add_finding(findings, "rerun-failed",
			                  "%s is recorded as passed, but does not pass now: %s", evidence->predicate,
			                  evidence->signature);
	return results != NULL;
}

static json_t *audit_run(Invocation *invocation, GError **error)
{
	g_autoptr(Goal) goal = command_goal(invocation, error);
	json_auto_t *findings = goal ? audit_store(goal->store, error) : NULL;
	if (!findings)
		return NULL;
	bool readable = goal_read(goal, NULL);
	json_auto_t *warnings = readable ? expired_leases(goal) : json_array();
	readable = readable && baseline_is_usable(goal, findings);
	if (readable)
		check_by_products(goal, findings);
	if (readable && json_get_bool(invocation->args, "rerun") && !rerun(goal, findings, error))
		return NULL;
	bool ok = json_array_size(findings) == 0;
	invocation->exit_status = ok ? EXIT_DONE : EXIT_REFUSED;
	return json_pack("{sb sO sO}", "ok", ok, "findings", findings, "warnings", warnings);
}

static void list_findings(GString *out, const char *label, const json_t *findings)
{
	size_t index = 0;
	const json_t *finding = NULL;
	json_array_foreach (findings, index, finding)
		g_string_append_printf(out, "%s (%s): %s\n", label, json_get_string(finding, "code"),
		                       json_get_string(finding, "message"));
}

static void audit_render(G_GNUC_UNUSED const Invocation *invocation, const json_t *result, GString *out)
{
	list_findings(out, "warning", json_object_get(result, "warnings"));
	list_findings(out, "finding", json_object_get(result, "findings"));
	g_string_append(out,
	                json_get_bool(result, "ok")
	                        ? "The audit passes: the journal replays to the state, and the evidence is intact.\n"
	                        : "The audit fails, and nothing was changed. Do not rely on this goal's outcome.\n");
}

static const Param VERIFY[] = {
	{ "predicate", PARAM_TEXT, 0, "ID", "Only this check, even if it has passed" },
	{ 0 },
};

static const Param AUDIT[] = {
	{ "rerun", PARAM_FLAG, 0, NULL, "Also run the checks again, recording nothing" },
	{ 0 },
};

const Command VERIFY_COMMANDS[] = {
	{ "verify",
	  SECTION_KERNEL,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Run the checks, and record their evidence",
	  "By default it runs those that have not passed on the present tree, or not since their task's work was "
	  "recorded. Exit 0 only if all that ran passed.",
	  { VERIFY },
	  verify_run,
	  verify_render },
	{ "audit",
	  SECTION_VIEW,
	  COMMAND_ON_GOAL | COMMAND_READ_ONLY | COMMAND_MCP_TOOL,
	  "Check the stored state, the journal and the evidence",
	  "It checks the hashes, replays the journal to the same state, and checks the log and the count of passing "
	  "runs in each piece of evidence. Exit 1 on a finding, damage included.",
	  { AUDIT },
	  audit_run,
	  audit_render },
	{ 0 },
};
