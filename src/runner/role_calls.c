#include "runner/role_calls.h"

#include "base/text.h"
#include "core/budget.h"
#include "core/evidence.h"
#include "core/gates.h"
#include "core/lifecycle.h"
#include "goal/verify.h"
#include "prompt/parts.h"
#include "prompt/prompt.h"
#include "steps/baseline.h"
#include "steps/plan.h"

#include <inttypes.h>

/* Acts on a call's answer. If that does not count, it sets `*misfire` to the reason. */
typedef bool Conclusion(const Job *job, bool changed_tree, char **misfire, GError **error);

static void note_misfire(Team *team, Role role, const char *misfire)
{
	if (misfire && team->misfire)
		settle_pause(team->goal, "the %s failed twice: %s", ROLE_NAMES[role], misfire);
	else if (misfire)
		goal_say(team->goal, "that does not count: %s", misfire);
	text_set(&team->misfire, misfire);
}

static GPtrArray *checks_with_evidence(const Goal *goal)
{
	GPtrArray *checks = g_ptr_array_new();
	EACH (Predicate, predicate, goal->state->contract->predicates)
		if (evidence_status(goal->state, &goal->transition.facts, predicate) != EVIDENCE_NONE)
			g_ptr_array_add(checks, predicate);
	return checks;
}

/*
 * A reviewer, a planner or a cleanup that ran the checks has rewritten their by-products. If that is all it did,
 * running them here brings back the fingerprint that it was asked about.
 */
static bool renew_by_products(Goal *goal, const TreeScan *before, const GPtrArray *checks, GError **error)
{
	if (!tree_scans_differ_in_by_products_alone(before, goal->scan) || !checks->len ||
	    budget_time_left_ms(goal->state, &goal->transition.facts) == 0)
		return true;
	g_autoptr(GPtrArray) results = verify_predicates(goal, checks, 0, error);
	return results != NULL;
}

static bool call(Team *team, Role role, const Task *task, const char *prompt, Conclusion *conclude, GError **error)
{
	Goal *goal = team->goal;
	g_autoptr(TreeScan) before = tree_scan_copy(goal->scan);
	g_autoptr(GPtrArray) checks = checks_with_evidence(goal);
	g_autoptr(Job) job = team_start(team, &(Job){ role, task }, prompt, error);
	if (!job || !team_await(team, job, error) || !team_charge(job, error))
		return false;
	if (team_hold_for_fault(job) || job->interrupted || goal->state->outcome != OUTCOME_RUNNING)
		return true;
	g_autofree char *misfire = NULL;
	if (!renew_by_products(goal, before, checks, error) ||
	    !conclude(job, !text_equal(before->fingerprint, goal->scan->fingerprint), &misfire, error))
		return false;
	g_autofree char *spent = budget_usage_spent(goal->state);
	bool out_of_budget = spent || budget_time_left_ms(goal->state, &goal->transition.facts) == 0;
	note_misfire(team, role, out_of_budget ? NULL : misfire);
	return true;
}

static GStrv read_findings(const json_t *given)
{
	GStrv findings = NULL;
	json_auto_t *list = json_is_string(given) ? json_pack("[O]", given) : json_incref((json_t *)given);
	size_t index = 0;
	const json_t *finding = NULL;
	json_array_foreach (list, index, finding) {
		g_autofree char *text = json_is_string(finding) ? g_strdup(json_string_value(finding))
		                                                : json_format(finding, JSON_COMPACT | JSON_ENCODE_ANY);
		strings_add(&findings, text);
	}
	return findings;
}

static bool conclude_review(const Job *job, bool changed_tree, char **misfire, GError **error)
{
	Goal *goal = job->team->goal;
	json_auto_t *answer = agent_message_object(job->result->message, "verdict");
	const char *given = json_get_string(answer, "verdict");
	g_autofree char *verdict = g_strstrip(g_ascii_strdown(given ? given : "", -1));
	bool approve = text_equal(verdict, "approve");
	if (changed_tree || (!approve && !text_equal(verdict, "reject"))) {
		*misfire = g_strdup(changed_tree ? "the tree changed during the review" : "it gave no verdict");
		return true;
	}
	g_auto(GStrv) findings = read_findings(json_object_get(answer, "findings"));
	goal_say(goal, "review: %s", approve ? "approved" : "rejected");
	EACH_STRING (finding, findings) {
		g_autofree char *line = text_preview(finding, LINE_MAX_BYTES);
		goal_say(goal, "  - %s", line);
	}
	/* A name of its own, since someone may have claimed a task as "reviewer". */
	g_autofree char *by = g_strdup_printf("reviewer (call %" PRId64 ")", job->number);
	Signoff signoff = { GATE_REVIEW, by, job->task, approve, .findings = findings, .as_failure = true };
	return gates_signoff(&goal->transition, &signoff, error);
}

bool aside_review(Team *team, const Task *task, GError **error)
{
	goal_say(team->goal, "review of %s%s", task ? "task " : "the goal's changes", task ? task->id : "");
	g_autofree char *prompt = prompt_for_reviewer(team->goal, task, team->misfire, error);
	return prompt && call(team, ROLE_REVIEWER, task, prompt, conclude_review, error);
}

/* A command's exit code decides nothing, here as elsewhere; a host's own report of a failure does. */
static bool conclude_cleanup(const Job *job, bool changed_tree, char **misfire, GError **error)
{
	const AgentResult *result = job->result;
	bool host_failed = result->cause && !agent_is_command(job->team->options->worker);
	if (result->child.ending != CHILD_ENDED || result->child.signal || host_failed) {
		*misfire = g_strdup("it did not finish");
		return true;
	}
	return gates_signoff(&job->team->goal->transition,
	                     &(Signoff){ GATE_CLEANUP, "cleanup", .changed_tree = changed_tree }, error);
}

bool aside_clean_up(Team *team, GError **error)
{
	goal_say(team->goal, "cleanup of the goal's changes");
	g_autofree char *prompt = prompt_for_cleanup(team->goal);
	return call(team, ROLE_CLEANUP, NULL, prompt, conclude_cleanup, error);
}

static bool conclude_plan(const Job *job, bool changed_tree, char **misfire, GError **error)
{
	return plan_take(job->team->goal, job->result->message, changed_tree, misfire, error);
}

bool aside_plan(Team *team, GError **error)
{
	const Goal *goal = team->goal;
	const Contract *contract = goal->state->contract;
	goal_say(goal, "planning");
	g_autofree char *failures = prompt_failures(goal, contract->predicates, 5 * KIB);
	g_autofree char *prompt = prompt_for_planner(contract, goal->root, failures, team->misfire);
	return call(team, ROLE_PLANNER, NULL, prompt, conclude_plan, error);
}
