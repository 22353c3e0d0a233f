#include "runner/role_calls.h"

#include "base/text.h"
#include "core/budget.h"
#include "core/evidence.h"
#include "core/lifecycle.h"
#include "goal/verify.h"
#include "prompt/parts.h"
#include "prompt/prompt.h"
#include "steps/baseline.h"
#include "steps/plan.h"

#include <inttypes.h>

/* Adds what the agent answered to the report of a finished job, and ends the attempt. */
typedef bool Conclusion(const Job *job, AttemptReport *report, GError **error);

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
	if (!tree_scans_differ_in_by_products_alone(before, goal_scan(goal)) || !checks->len ||
	    budget_time_left_ms(goal->state, &goal->transition.facts) == 0)
		return true;
	g_autoptr(GPtrArray) results = verify_predicates(goal, checks, 0, error);
	return results != NULL;
}

static bool call(Jobs *jobs, Role role, const Task *task, const char *prompt, Conclusion *conclude, GError **error)
{
	Goal *goal = jobs->goal;
	const State *state = goal->state;
	g_autoptr(TreeScan) before = tree_scan_copy(goal_scan(goal));
	g_autoptr(GPtrArray) checks = checks_with_evidence(goal);
	g_autoptr(Job) job = jobs_start(jobs, &(Job){ role, task }, prompt, error);
	if (!job || !jobs_await(jobs, job, error) || !job_charge(job, error))
		return false;
	AttemptReport report = job_report(job);
	if (state->outcome != OUTCOME_RUNNING)
		report.ending = ATTEMPT_INTERRUPTED;
	if (report.ending != ATTEMPT_FINISHED)
		return attempt_end(&goal->transition, &report, error);
	if (!renew_by_products(goal, before, checks, error) || !conclude(job, &report, error))
		return false;
	if (state->void_attempt && state->hold.kind == HOLD_PAUSE)
		goal_say(goal, "paused: %s", state->hold.reason);
	else if (state->void_attempt)
		goal_say(goal, "that does not count: %s", state->void_attempt);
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

static void tell_of_review(const Goal *goal, const AttemptReport *report)
{
	goal_say(goal, "review: %s", report->approve ? "approved" : "rejected");
	EACH_STRING (finding, report->findings) {
		g_autofree char *line = text_preview(finding, LINE_MAX_BYTES);
		goal_say(goal, "  - %s", line);
	}
}

static bool conclude_review(const Job *job, AttemptReport *report, GError **error)
{
	Goal *goal = job->jobs->goal;
	json_auto_t *answer = agent_message_object(job->result->message, "verdict");
	const char *given = json_get_string(answer, "verdict");
	g_autofree char *verdict = g_strstrip(g_ascii_strdown(given ? given : "", -1));
	g_auto(GStrv) findings = read_findings(json_object_get(answer, "findings"));
	/* A name of its own, since someone may have claimed a task as "reviewer". */
	g_autofree char *by = g_strdup_printf("reviewer (call %" PRId64 ")", job->number);
	report->by = by;
	report->findings = findings;
	report->approve = text_equal(verdict, "approve");
	if (!report->approve && !text_equal(verdict, "reject")) {
		report->ending = ATTEMPT_UNANSWERED;
		report->text = "it gave no verdict";
	}
	if (!attempt_end(&goal->transition, report, error))
		return false;
	if (report->ending == ATTEMPT_FINISHED && !goal->state->void_attempt)
		tell_of_review(goal, report);
	return true;
}

bool role_call_review(Jobs *jobs, const Task *task, GError **error)
{
	goal_say(jobs->goal, "review of %s%s", task ? "task " : "the goal's changes", task ? task->id : "");
	g_autofree char *prompt = prompt_for_reviewer(jobs->goal, task, jobs->goal->state->void_attempt, error);
	return prompt && call(jobs, ROLE_REVIEWER, task, prompt, conclude_review, error);
}

/* A command's exit code decides nothing, here as elsewhere; a known program's own report of a failure does. */
static bool conclude_cleanup(const Job *job, AttemptReport *report, GError **error)
{
	const AgentResult *result = job->result;
	bool reported_failure = result->cause && !agent_is_command(job->agent);
	report->by = "cleanup";
	if (result->child.ending != CHILD_ENDED || result->child.signal || reported_failure) {
		report->ending = ATTEMPT_UNANSWERED;
		report->text = "it did not finish";
	}
	return attempt_end(&job->jobs->goal->transition, report, error);
}

bool role_call_cleanup(Jobs *jobs, GError **error)
{
	goal_say(jobs->goal, "cleanup of the goal's changes");
	g_autofree char *prompt = prompt_for_cleanup(jobs->goal);
	return call(jobs, ROLE_CLEANUP, NULL, prompt, conclude_cleanup, error);
}

static bool conclude_plan(const Job *job, AttemptReport *report, GError **error)
{
	return plan_end(job->jobs->goal, report->driver, report->attempt, job->result->message, error);
}

bool role_call_plan(Jobs *jobs, GError **error)
{
	const Goal *goal = jobs->goal;
	const Contract *contract = goal->state->contract;
	goal_say(goal, "planning");
	g_autofree char *failures = prompt_failures(goal, contract->predicates, 5 * KIB);
	g_autofree char *prompt = prompt_for_planner(contract, goal->root, failures, jobs->goal->state->void_attempt);
	return call(jobs, ROLE_PLANNER, NULL, prompt, conclude_plan, error);
}
