#include "goal/status.h"

#include "base/clock.h"
#include "base/text.h"
#include "core/budget.h"
#include "core/doubts.h"
#include "core/evidence.h"
#include "core/holds.h"
#include "core/ownership.h"
#include "core/scope.h"
#include "goal/advice.h"
#include "goal/kept_trees.h"
#include "goal/tree_doubts.h"
#include "goal/verify.h"
#include "tree/sole_copy.h"

static const char *const KINDS[] = { [TREE_ADDED] = "added", [TREE_MODIFIED] = "modified", [TREE_DELETED] = "deleted" };

static json_t *time_or_null(int64_t epoch_ms)
{
	g_autofree char *text = epoch_ms ? clock_format(epoch_ms) : NULL;
	return json_text(text);
}

static json_t *from_micros(int64_t micros)
{
	return json_amount((double)micros / MICROS);
}

static json_t *counters_of(const Goal *goal)
{
	const State *state = goal->state;
	int64_t elapsed_ms = budget_elapsed_ms(state, &goal->transition.facts);
	json_t *counters = json_object();
	json_set_integer(counters, "iterations", state->iterations);
	json_object_set_new(counters, "minutes", json_amount((double)(int64_t)((double)elapsed_ms / 6) / 10000));
	json_set_integer(counters, "tokens", state->usage.tokens);
	json_object_set_new(counters, "cost", from_micros(state->usage.cost_micros));
	json_set_integer(counters, "recoveries", state->recoveries);
	json_set_integer(counters, "stalls", state->stalls);
	json_set_integer(counters, "elapsed_ms", elapsed_ms);
	json_set_integer(counters, "cache_read_tokens", state->usage.cache_read_tokens);
	json_set_integer(counters, "agent_calls", state->call_count);
	json_set_integer(counters, "unreported_tokens", state->usage.unknown_tokens);
	json_set_integer(counters, "unreported_cost", state->usage.unknown_cost);
	return counters;
}

static json_t *task_of(const State *state, const Task *task)
{
	const TaskState *task_state = state_task(state, task);
	json_t *object = json_object(), *dependencies = json_array(), *predicates = json_array();
	EACH (Task, dependency, task->dependencies)
		json_array_append_new(dependencies, json_string(dependency->id));
	EACH (Predicate, predicate, task->predicates)
		json_array_append_new(predicates, json_string(predicate->id));
	/* A task from a list begins with its title. */
	g_autofree char *start = g_strndup(task->deliverable, strcspn(task->deliverable, task->entry ? "\n" : ""));
	g_autofree char *title = text_preview(start, LINE_MAX_BYTES);
	json_set_text(object, "id", task->id);
	json_set_text(object, "status", state_task_status_name(state, task));
	json_set_text(object, "owner", task_state->owner);
	json_set_text(object, "agent", task_state->agent);
	json_set_text(object, "deliverable", title);
	json_object_set_new(object, "depends_on", dependencies);
	json_object_set_new(object, "predicate_ids", predicates);
	json_set_integer(object, "stalls", task_state->stalls);
	json_set_text(object, "failure_signature", task_state->signature);
	json_set_text(object, "reason", task_state->reason);
	json_object_set_new(object, "findings", json_strings(task_state->findings));
	json_object_set_new(object, "needs_scope", json_strings(task_state->needs_scope));
	if (task_state->patch)
		json_set_text(object, "patch", task_state->patch);
	json_object_set_new(object, "artifacts", json_strings(task_state->artifacts));
	return object;
}

json_t *status_of_evidence(const Goal *goal, const Predicate *predicate, const Evidence *evidence)
{
	Evidence concealed = *evidence;
	concealed.measure = (Measure){ 0 };
	concealed.log = concealed.log_sha256 = NULL;
	if (goal_conceals(goal, predicate))
		evidence = &concealed;
	json_t *object = json_object();
	g_autofree char *summary = verify_describe(predicate, evidence);
	json_set_text(object, "predicate", predicate->id);
	json_set_text(object, "status",
	              evidence->status == EVIDENCE_UNSTABLE ? "unknown" : EVIDENCE_NAMES[evidence->status]);
	json_set_text(object, "summary", summary);
	json_set_text(object, "fingerprint", evidence->fingerprint);
	json_object_set_new(object, "ended_at", time_or_null(evidence->ended_ms));
	json_set_integer(object, "runs", (int64_t)record_list_count(evidence->runs));
	json_set_integer(object, "passes", evidence->passes);
	json_set_integer(object, "required_passes", evidence->required_passes);
	json_object_set_new(object, "measure",
	                    evidence->measure.known ? from_micros(evidence->measure.micros) : json_null());
	json_set_integer(object, "tests_run", evidence->measure.tests_run);
	json_set_integer(object, "tests_passed", evidence->measure.tests_passed);
	json_set_integer(object, "tests_skipped", evidence->measure.tests_skipped);
	json_set_integer(object, "tests_failing", evidence->failing.count);
	json_t *names = json_strings(evidence->failing.names);
	bool are_known = evidence->status == EVIDENCE_PASSED;
	json_object_set_new(object, "failing_tests", are_known ? json_array() : names);
	json_object_set_new(object, "known_failures", are_known ? names : json_array());
	json_set_text(object, "failure_signature", evidence->signature);
	json_set_text(object, "log", evidence->log);
	json_set_text(object, "log_sha256", evidence->log_sha256);
	return object;
}

static json_t *metric_of(const Metric *metric)
{
	if (!metric->pattern)
		return json_null();
	return json_pack("{ss so?}", "direction", metric->maximize ? "max" : "min", "target",
	                 metric->has_target ? from_micros(metric->target_micros) : NULL);
}

static json_t *predicate_of(const Goal *goal, const Predicate *predicate)
{
	const Evidence *evidence = &state_predicate(goal->state, predicate)->evidence;
	EvidenceStatus status = evidence_status(goal->state, &goal->transition.facts, predicate);
	g_autofree char *command = text_shell_line(predicate->command);
	json_t *object = json_object();
	json_set_text(object, "id", predicate->id);
	json_set_text(object, "status",
	              status == EVIDENCE_PASSED || status == EVIDENCE_FAILED ? EVIDENCE_NAMES[status] : "unknown");
	json_set_text(object, "command", goal_conceals(goal, predicate) ? CONTRACT_HIDDEN_COMMAND : command);
	json_object_set_new(object, "hidden", json_boolean(predicate->hidden));
	json_object_set_new(object, "metric", metric_of(&predicate->metric));
	json_object_set_new(object, "fresh", json_boolean(status != EVIDENCE_NONE));
	json_object_set_new(object, "evidence",
	                    evidence->status ? status_of_evidence(goal, predicate, evidence) : json_null());
	return object;
}

static json_t *hold_of(const State *state)
{
	const Hold *hold = &state->hold;
	const char *gate = state->outcome == OUTCOME_RUNNING ? state_awaited_gate(state) : NULL;
	if (hold->kind == HOLD_NONE)
		return gate ? json_pack("{ss ss ss}", "kind", "approval", "reason", "an approval gate is closed",
		                        "gate", gate)
		            : json_null();
	return json_pack("{ss so so so so}", "kind", HOLD_NAMES[hold->kind], "reason", json_text(hold->reason), "since",
	                 time_or_null(hold->since_ms), "until", time_or_null(hold->until_ms), "file",
	                 json_text(hold->file));
}

json_t *status_of_suspects(Goal *goal, GError **error)
{
	g_autoptr(GPtrArray) doubts = goal_doubts(goal, error);
	json_t *list = doubts ? json_array() : NULL;
	EACH (Doubt, doubt, doubts) {
		/* "path" has always been a string, so for a doubt about a check it is that check's id. */
		json_t *object = json_object();
		json_set_text(object, "path", doubt->path ? doubt->path : doubt->check);
		json_set_text(object, "check", doubt->check);
		json_set_text(object, "reason", doubt->reason);
		json_array_append_new(list, object);
	}
	return list;
}

json_t *status_of_diffs(const GPtrArray *diffs, bool with_patches)
{
	json_t *files = json_array();
	EACH (TreeDiff, diff, diffs)
		json_array_append_new(files, json_pack("{so ss sb sI sI so*}", "path", json_text(diff->path), "kind",
		                                       KINDS[diff->kind], "binary", diff->binary, "added_lines",
		                                       (json_int_t)diff->added_lines, "removed_lines",
		                                       (json_int_t)diff->removed_lines, "patch",
		                                       with_patches ? json_text(diff->patch) : NULL));
	return files;
}

/* An agent's `git clean` takes files that a success does not miss, and that git cannot give back. */
static void add_lost_files(json_t *status, Goal *goal, bool at_rest)
{
	g_auto(GStrv) ignored = doubts_raised_paths(goal->state);
	g_auto(GStrv) lost = at_rest ? sole_copies_of_deleted(goal_tree(goal), goal_scan(goal), ignored) : NULL;
	g_autofree char *command = strings_count(lost) ? advice_to_restore(goal, lost) : NULL;
	json_object_set_new(status, "lost_files", lost ? json_strings(lost) : json_null());
	json_set_text(status, "restore_command", command);
}

static void add_tree(json_t *status, Goal *goal)
{
	const Facts *facts = &goal->transition.facts;
	const char *final = goal->state->final_fingerprint;
	g_auto(GStrv) violations = scope_violations(goal->state, facts);
	g_autofree char *adopt_command = *violations ? advice_to_adopt(goal, violations) : NULL;
	bool at_rest = facts->tree.fingerprint && !text_equal(holds_continuation(goal->state), "continue") &&
	               goal->state->hold.kind != HOLD_WAIT;
	json_t *changes = json_array(), *suspects = at_rest ? status_of_suspects(goal, NULL) : NULL;
	if (facts->tree.fingerprint)
		EACH (TreeChange, change, goal_scan(goal)->changes)
			json_array_append_new(changes, json_pack("{so ss}", "path", json_text(change->path), "kind",
			                                         KINDS[change->kind]));
	json_set_text(status, "fingerprint", facts->tree.fingerprint);
	json_object_set_new(status, "violations", json_strings(violations));
	json_set_text(status, "adopt_command", adopt_command);
	json_object_set_new(status, "changes", changes);
	json_object_set_new(status, "suspects", suspects ? suspects : json_null());
	add_lost_files(status, goal, at_rest);
	json_object_set_new(
	        status, "changed_since_outcome",
	        json_boolean(final && facts->tree.fingerprint && !text_equal(final, facts->tree.fingerprint)));
}

static json_t *commits_of(const State *state)
{
	const CommitState *commits = &state->commits;
	if (!state->run_options.commit.value)
		return json_null();
	json_t *object = json_object(), *uncommitted = json_array();
	for (size_t i = 0; i < MIN(strings_count(commits->uncommitted), strings_count(commits->reasons)); i++)
		json_array_append_new(uncommitted, json_pack("{so so}", "path", json_text(commits->uncommitted[i]),
		                                             "reason", json_text(commits->reasons[i])));
	json_set_text(object, "branch", branch_label(state->head.branch));
	json_set_integer(object, "count", commits->count);
	json_set_text(object, "last", commits->last);
	json_set_text(object, "failure", commits->fault);
	json_object_set_new(object, "uncommitted", uncommitted);
	json_set_integer(object, "uncommitted_count", commits->uncommitted_count);
	return object;
}

static void add_activity(json_t *status, const Goal *goal)
{
	const State *state = goal->state;
	json_t *calls = json_array(), *subagents = json_array();
	EACH (Attempt, attempt, state->attempts)
		if (attempt->call)
			json_array_append_new(calls,
			                      json_pack("{sI ss so}", "number", (json_int_t)attempt->call, "role",
			                                ROLE_NAMES[attempt->role], "task", json_text(attempt->task)));
	EACH (Subagent, subagent, state->subagents)
		if (subagent->active_until_ms > goal->transition.facts.now_ms)
			json_array_append_new(subagents, json_pack("{so so}", "id", json_text(subagent->id), "type",
			                                           json_text(subagent->type)));
	json_set_text(status, "runner", goal->runner_alive && state->runner ? "alive" : state->runner ? "dead" : NULL);
	json_set_text(status, "session", state->session);
	json_set_text(status, "host", state->host);
	json_object_set(status, "staffing", state->staffing ? state->staffing : json_null());
	json_object_set_new(status, "calls", calls);
	json_object_set_new(status, "subagents", subagents);
	json_object_set_new(status, "notes", json_strings(state->notes));
	json_set_integer(status, "unread_messages", (int64_t)record_list_count(state->inbox));
	json_object_set_new(status, "interventions", json_strings(state->interventions));
}

static json_t *agent_of(const Goal *goal, const AgentState *agent)
{
	json_t *object = json_object();
	bool is_away =
	        goal->state->outcome == OUTCOME_RUNNING && agent->unavailable.until_ms > goal->transition.facts.now_ms;
	json_set_text(object, "label", agent->label);
	json_set_integer(object, "calls", agent->calls);
	json_set_integer(object, "iterations", agent->iterations);
	json_set_integer(object, "tokens", agent->usage.tokens);
	json_set_integer(object, "cache_read_tokens", agent->usage.cache_read_tokens);
	json_object_set_new(object, "cost", from_micros(agent->usage.cost_micros));
	json_set_integer(object, "unreported_tokens", agent->usage.unknown_tokens);
	json_set_integer(object, "unreported_cost", agent->usage.unknown_cost);
	json_set_text(object, "unavailable", is_away ? agent->unavailable.reason : NULL);
	json_object_set_new(object, "unavailable_until", time_or_null(is_away ? agent->unavailable.until_ms : 0));
	return object;
}

static json_t *last_call_of(const LastCall *last)
{
	if (!last->agent)
		return json_null();
	return json_pack("{sI ss so so sb so}", "number", (json_int_t)last->number, "role", ROLE_NAMES[last->role],
	                 "agent", json_text(last->agent), "ending", json_text(last->ending), "failed",
	                 last->failures > 0, "last_words", json_text(last->last_words));
}

static void add_agents(json_t *status, const Goal *goal)
{
	const State *state = goal->state;
	json_t *agents = json_array();
	EACH (AgentState, agent, state->agents)
		json_array_append_new(agents, agent_of(goal, agent));
	json_object_set_new(status, "agents", agents);
	json_object_set_new(status, "last_call", last_call_of(&state->last_call));
	json_object_set_new(status, "denied_tools", json_strings(state->denied_tools));
}

static void add_outcome(json_t *status, const State *state)
{
	const char *reason = state->reason ? state->reason : state->hold.reason;
	json_set_text(status, "goal_id", state->contract->goal_id);
	json_set_text(status, "outcome", OUTCOME_NAMES[state->outcome]);
	json_set_text(status, "reason", reason ? reason : "");
	json_set_text(status, "continuation", holds_continuation(state));
	json_set_text(status, "phase", PHASE_NAMES[state->phase]);
	if (state->phase_normalized_from)
		json_set_text(status, "phase_normalized_from", state->phase_normalized_from);
	json_object_set_new(status, "active", json_boolean(state->outcome == OUTCOME_RUNNING));
	json_object_set_new(status, "hold", hold_of(state));
	json_object_set_new(status, "created_at", time_or_null(state->created_ms));
	json_object_set_new(status, "completed_at", time_or_null(state->completed_ms));
}

json_t *goal_status(Goal *goal)
{
	const State *state = goal->state;
	const Contract *contract = state->contract;
	json_t *next = goal->transition.facts.tree.fingerprint ? advice_for_person(goal) : json_null();
	json_t *status = json_object(), *tasks = json_array(), *predicates = json_array();
	EACH (Task, task, contract->tasks)
		json_array_append_new(tasks, task_of(state, task));
	EACH (Predicate, predicate, contract->predicates)
		json_array_append_new(predicates, predicate_of(goal, predicate));
	g_autofree char *objective = text_clip(contract->objective, TEXT_MAX_BYTES);

	add_outcome(status, state);
	json_set_text(status, "objective", objective);
	json_set_text(status, "project_root", goal->root);
	json_set_text(status, "state", goal->store->state_path);
	json_set_text(status, "contract_hash", contract->hash);
	json_set_integer(status, "revision", state->revision);
	json_object_set_new(status, "counters", counters_of(goal));
	json_object_set(status, "limits", json_object_get(contract->canonical, "limits"));
	json_set_integer(status, "iteration_limit", budget_iteration_limit(state));
	json_object_set_new(status, "gates",
	                    json_object_get(contract->canonical, "gates")
	                            ? json_incref(json_object_get(contract->canonical, "gates"))
	                            : json_object());
	json_object_set_new(status, "reviewed",
	                    json_boolean(state->gates.reviewed &&
	                                 text_equal(state->gates.reviewed, goal->transition.facts.tree.fingerprint)));
	bool waived = state->gates.waived && text_equal(state->gates.waived, goal->transition.facts.tree.fingerprint);
	json_set_text(status, "review_waived", waived ? state->gates.waiver : NULL);
	json_object_set_new(status, "tasks", tasks);
	json_object_set_new(status, "predicates", predicates);
	json_object_set_new(status, "best", kept_trees_status(goal));
	add_tree(status, goal);
	json_object_set_new(status, "commits", commits_of(state));
	add_activity(status, goal);
	add_agents(status, goal);
	json_object_set_new(status, "next", next);
	return status;
}
