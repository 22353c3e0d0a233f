#include "view/model.h"

#include "base/text.h"

/* clang-format off */
const char *const ITEM_STATUS_NAMES[] = {
	"unknown", "active", "blocked", "failed", "runnable", "pending", "verified", "passed", NULL,
};
const char *const CHANGE_KIND_NAMES[] = {
	[FILE_ADDED] = "added", [FILE_MODIFIED] = "modified", [FILE_DELETED] = "deleted", NULL,
};
static const char *const HOLD_KINDS[] = { "", "wait", "ask", "pause", "approval", NULL };
static const char *const CONTINUATIONS[] = { "continue", "waiting", "needs-human", "phase-complete", NULL };
static const char *const RUNNERS[] = { "", "alive", "dead", NULL };
static const char *const REVIEW_GATES[] = {
	[REVIEW_NONE] = "", [REVIEW_IF_SUSPECT] = "if-suspect", [REVIEW_FINAL] = "final",
	[REVIEW_EACH_TASK] = "each-task", NULL,
};

static const RecordType STATUS_HOLD_RECORD = RECORD(StatusHold,
	FIELD(StatusHold, kind, FIELD_ENUM, .names = HOLD_KINDS),
	FIELD(StatusHold, reason, FIELD_TEXT));

static const RecordType STATUS_COUNTERS_RECORD = RECORD(StatusCounters,
	FIELD(StatusCounters, iterations, FIELD_AMOUNT),
	FIELD(StatusCounters, recoveries, FIELD_AMOUNT),
	FIELD(StatusCounters, stalls, FIELD_AMOUNT),
	FIELD(StatusCounters, tokens, FIELD_AMOUNT),
	FIELD(StatusCounters, cache_read_tokens, FIELD_AMOUNT),
	FIELD(StatusCounters, minutes, FIELD_NUMBER),
	FIELD(StatusCounters, cost, FIELD_NUMBER),
	FIELD(StatusCounters, unreported_tokens, FIELD_AMOUNT),
	FIELD(StatusCounters, unreported_cost, FIELD_AMOUNT));

static const RecordType STATUS_LIMITS_RECORD = RECORD(StatusLimits,
	FIELD(StatusLimits, max_iterations, FIELD_NUMBER),
	FIELD(StatusLimits, max_minutes, FIELD_NUMBER),
	FIELD(StatusLimits, max_tokens, FIELD_NUMBER),
	FIELD(StatusLimits, max_cost, FIELD_NUMBER),
	FIELD(StatusLimits, max_stalls, FIELD_NUMBER),
	FIELD(StatusLimits, max_recoveries, FIELD_NUMBER),
	FIELD(StatusLimits, deadline, FIELD_TEXT));

static const RecordType STATUS_GATES_RECORD = RECORD(StatusGates,
	FIELD(StatusGates, review, FIELD_ENUM, .names = REVIEW_GATES));

static const RecordType STATUS_TASK_RECORD = RECORD(StatusTask,
	FIELD(StatusTask, id, FIELD_TEXT),
	FIELD(StatusTask, owner, FIELD_TEXT),
	FIELD(StatusTask, agent, FIELD_TEXT),
	FIELD(StatusTask, deliverable, FIELD_TEXT),
	FIELD(StatusTask, status, FIELD_ENUM, .names = ITEM_STATUS_NAMES),
	FIELD(StatusTask, depends_on, FIELD_TEXTS),
	FIELD(StatusTask, predicate_ids, FIELD_TEXTS),
	FIELD(StatusTask, failure_signature, FIELD_TEXT),
	FIELD(StatusTask, reason, FIELD_TEXT),
	FIELD(StatusTask, findings, FIELD_TEXTS),
	FIELD(StatusTask, patch, FIELD_TEXT),
	FIELD(StatusTask, needs_scope, FIELD_TEXTS),
	FIELD(StatusTask, artifacts, FIELD_TEXTS));

static const RecordType STATUS_EVIDENCE_RECORD = RECORD(StatusEvidence,
	FIELD(StatusEvidence, status, FIELD_ENUM, .names = ITEM_STATUS_NAMES),
	FIELD(StatusEvidence, summary, FIELD_TEXT),
	FIELD(StatusEvidence, failing_tests, FIELD_TEXTS),
	FIELD(StatusEvidence, known_failures, FIELD_TEXTS),
	FIELD(StatusEvidence, fingerprint, FIELD_TEXT),
	FIELD(StatusEvidence, ended_at, FIELD_TEXT),
	FIELD(StatusEvidence, failure_signature, FIELD_TEXT),
	FIELD(StatusEvidence, log_sha256, FIELD_TEXT));

static const RecordType STATUS_CHECK_RECORD = RECORD(StatusCheck,
	FIELD(StatusCheck, id, FIELD_TEXT),
	FIELD(StatusCheck, command, FIELD_TEXT),
	FIELD(StatusCheck, status, FIELD_ENUM, .names = ITEM_STATUS_NAMES),
	FIELD(StatusCheck, fresh, FIELD_BOOL),
	FIELD(StatusCheck, evidence, FIELD_STRUCT, .type = &STATUS_EVIDENCE_RECORD));

static const RecordType STATUS_CHANGE_RECORD = RECORD(StatusChange,
	FIELD(StatusChange, path, FIELD_TEXT),
	FIELD(StatusChange, kind, FIELD_ENUM, .names = CHANGE_KIND_NAMES));

static const RecordType STATUS_SUSPECT_RECORD = RECORD(StatusSuspect,
	FIELD(StatusSuspect, path, FIELD_TEXT),
	FIELD(StatusSuspect, check, FIELD_TEXT),
	FIELD(StatusSuspect, reason, FIELD_TEXT));

static const RecordType STATUS_UNCOMMITTED_RECORD = RECORD(StatusUncommitted,
	FIELD(StatusUncommitted, path, FIELD_TEXT),
	FIELD(StatusUncommitted, reason, FIELD_TEXT));

static const RecordType STATUS_COMMITS_RECORD = RECORD(StatusCommits,
	FIELD(StatusCommits, branch, FIELD_TEXT),
	FIELD(StatusCommits, count, FIELD_INTEGER),
	FIELD(StatusCommits, last, FIELD_TEXT),
	FIELD(StatusCommits, failure, FIELD_TEXT),
	FIELD(StatusCommits, uncommitted, FIELD_LIST, .type = &STATUS_UNCOMMITTED_RECORD),
	FIELD(StatusCommits, uncommitted_count, FIELD_INTEGER));

static const RecordType STATUS_CALL_RECORD = RECORD(StatusCall,
	FIELD(StatusCall, role, FIELD_ENUM, .names = ROLE_NAMES),
	FIELD(StatusCall, task, FIELD_TEXT));

static const RecordType STATUS_AGENT_RECORD = RECORD(StatusAgent,
	FIELD(StatusAgent, label, FIELD_TEXT),
	FIELD(StatusAgent, calls, FIELD_AMOUNT),
	FIELD(StatusAgent, iterations, FIELD_AMOUNT),
	FIELD(StatusAgent, tokens, FIELD_AMOUNT),
	FIELD(StatusAgent, cost, FIELD_NUMBER),
	FIELD(StatusAgent, unreported_tokens, FIELD_AMOUNT),
	FIELD(StatusAgent, unreported_cost, FIELD_AMOUNT),
	FIELD(StatusAgent, unavailable, FIELD_TEXT));

static const RecordType STATUS_LAST_CALL_RECORD = RECORD(StatusLastCall,
	FIELD(StatusLastCall, number, FIELD_AMOUNT),
	FIELD(StatusLastCall, role, FIELD_ENUM, .names = ROLE_NAMES),
	FIELD(StatusLastCall, agent, FIELD_TEXT),
	FIELD(StatusLastCall, ending, FIELD_TEXT),
	FIELD(StatusLastCall, last_words, FIELD_TEXT),
	FIELD(StatusLastCall, failed, FIELD_BOOL));

static const RecordType STATUS_BEST_RECORD = RECORD(StatusBest,
	FIELD(StatusBest, iteration, FIELD_AMOUNT),
	FIELD(StatusBest, summary, FIELD_TEXT),
	FIELD(StatusBest, gain, FIELD_TEXT),
	FIELD(StatusBest, superseded, FIELD_BOOL));

static const RecordType STATUS_SUBAGENT_RECORD = RECORD(StatusSubagent,
	FIELD(StatusSubagent, id, FIELD_TEXT),
	FIELD(StatusSubagent, type, FIELD_TEXT));

static const RecordType STATUS_NEXT_RECORD = RECORD(StatusNext,
	FIELD(StatusNext, message, FIELD_TEXT),
	FIELD(StatusNext, commands, FIELD_TEXTS));

const RecordType STATUS_RECORD = RECORD(Status,
	FIELD(Status, goal_id, FIELD_TEXT),
	FIELD(Status, objective, FIELD_TEXT),
	FIELD(Status, contract_hash, FIELD_TEXT),
	FIELD(Status, created_at, FIELD_TEXT),
	FIELD(Status, revision, FIELD_INTEGER),
	FIELD(Status, active, FIELD_BOOL),
	FIELD(Status, outcome, FIELD_ENUM, .names = OUTCOME_NAMES),
	FIELD(Status, phase, FIELD_ENUM, .names = PHASE_NAMES),
	FIELD(Status, reason, FIELD_TEXT),
	FIELD(Status, hold, FIELD_STRUCT, .type = &STATUS_HOLD_RECORD),
	FIELD(Status, continuation, FIELD_ENUM, .names = CONTINUATIONS),
	FIELD(Status, next, FIELD_STRUCT, .type = &STATUS_NEXT_RECORD),
	FIELD(Status, counters, FIELD_STRUCT, .type = &STATUS_COUNTERS_RECORD),
	FIELD(Status, limits, FIELD_STRUCT, .type = &STATUS_LIMITS_RECORD),
	FIELD(Status, iteration_limit, FIELD_INTEGER),
	FIELD(Status, gates, FIELD_STRUCT, .type = &STATUS_GATES_RECORD),
	FIELD(Status, reviewed, FIELD_BOOL),
	FIELD(Status, review_waived, FIELD_TEXT),
	FIELD(Status, tasks, FIELD_LIST, .type = &STATUS_TASK_RECORD),
	FIELD(Status, predicates, FIELD_LIST, .type = &STATUS_CHECK_RECORD),
	FIELD(Status, fingerprint, FIELD_TEXT),
	FIELD(Status, changes, FIELD_LIST, .type = &STATUS_CHANGE_RECORD),
	FIELD(Status, suspects, FIELD_LIST, .type = &STATUS_SUSPECT_RECORD),
	FIELD(Status, violations, FIELD_TEXTS),
	FIELD(Status, adopt_command, FIELD_TEXT),
	FIELD(Status, lost_files, FIELD_TEXTS),
	FIELD(Status, restore_command, FIELD_TEXT),
	FIELD(Status, changed_since_outcome, FIELD_BOOL),
	FIELD(Status, commits, FIELD_STRUCT, .type = &STATUS_COMMITS_RECORD),
	FIELD(Status, runner, FIELD_ENUM, .names = RUNNERS),
	FIELD(Status, calls, FIELD_LIST, .type = &STATUS_CALL_RECORD),
	FIELD(Status, subagents, FIELD_LIST, .type = &STATUS_SUBAGENT_RECORD),
	FIELD(Status, agents, FIELD_LIST, .type = &STATUS_AGENT_RECORD),
	FIELD(Status, last_call, FIELD_STRUCT, .type = &STATUS_LAST_CALL_RECORD),
	FIELD(Status, best, FIELD_STRUCT, .type = &STATUS_BEST_RECORD),
	FIELD(Status, denied_tools, FIELD_TEXTS),
	FIELD(Status, interventions, FIELD_TEXTS));

static const RecordType LISTED_GOAL_RECORD = RECORD(ListedGoal,
	FIELD(ListedGoal, name, FIELD_TEXT),
	FIELD(ListedGoal, damage, FIELD_TEXT),
	FIELD(ListedGoal, moved, FIELD_BOOL),
	FIELD(ListedGoal, worktree, FIELD_TEXT));

const RecordType DIFF_RECORD = RECORD(FileDiff,
	FIELD(FileDiff, path, FIELD_TEXT),
	FIELD(FileDiff, kind, FIELD_ENUM, .names = CHANGE_KIND_NAMES),
	FIELD(FileDiff, binary, FIELD_BOOL),
	FIELD(FileDiff, added_lines, FIELD_INTEGER),
	FIELD(FileDiff, removed_lines, FIELD_INTEGER),
	FIELD(FileDiff, patch, FIELD_TEXT));

const RecordType REPORT_FINDING_RECORD = RECORD(ReportFinding,
	FIELD(ReportFinding, message, FIELD_TEXT));

const RecordType LAST_ACTIVITY_RECORD = RECORD(LastActivity,
	FIELD(LastActivity, at_ms, FIELD_INTEGER),
	FIELD(LastActivity, text, FIELD_TEXT),
	FIELD(LastActivity, quota, FIELD_JSON));

static const RecordType LOGGED_CALL_RECORD = RECORD(LoggedCall,
	FIELD(LoggedCall, number, FIELD_INTEGER),
	FIELD(LoggedCall, role, FIELD_ENUM, .names = ROLE_NAMES),
	FIELD(LoggedCall, prompt, FIELD_TEXT),
	FIELD(LoggedCall, transcript, FIELD_TEXT),
	FIELD(LoggedCall, patch, FIELD_TEXT));
/* clang-format on */

static void decode(const RecordType *type, void *record, const json_t *object)
{
	if (!record_from_json(type, record, object))
		g_error("a table in view/model.c does not fit this JSON: %s", json_format(object, JSON_ENCODE_ANY));
}

static void *record_new(const RecordType *type, const json_t *object)
{
	void *record = g_malloc0(type->size);
	decode(type, record, object);
	return record;
}

static void record_free(const RecordType *type, void *record)
{
	record_clear(type, record);
	g_free(record);
}

static GPtrArray *list_from_json(const RecordType *type, const json_t *array, GDestroyNotify free_record)
{
	GPtrArray *list = g_ptr_array_new_with_free_func(free_record);
	EACH_JSON (object, array)
		g_ptr_array_add(list, record_new(type, object));
	return list;
}

Status *status_from_json(const json_t *object)
{
	return record_new(&STATUS_RECORD, object);
}

void status_free(Status *status)
{
	record_free(&STATUS_RECORD, status);
}

ItemStatus status_check_result(const Status *status, const StatusCheck *check)
{
	return status->fingerprint ? check->status : check->evidence.status;
}

size_t status_count_tasks(const Status *status, ItemStatus wanted)
{
	size_t count = 0;
	EACH (StatusTask, task, status->tasks)
		count += task->status == wanted;
	return count;
}

size_t status_count_checks(const Status *status, ItemStatus wanted)
{
	size_t count = 0;
	EACH (StatusCheck, check, status->predicates)
		count += status_check_result(status, check) == wanted;
	return count;
}

static const ItemStatus BY_URGENCY[] = {
	ITEM_ACTIVE, ITEM_BLOCKED, ITEM_FAILED, ITEM_UNKNOWN, ITEM_RUNNABLE, ITEM_PENDING, ITEM_VERIFIED, ITEM_PASSED,
};
G_STATIC_ASSERT(G_N_ELEMENTS(BY_URGENCY) + 1 == G_N_ELEMENTS(ITEM_STATUS_NAMES));

GPtrArray *status_tasks_by_urgency(const Status *status)
{
	GPtrArray *sorted = g_ptr_array_new();
	for (size_t i = 0; i < G_N_ELEMENTS(BY_URGENCY); i++)
		EACH (StatusTask, task, status->tasks)
			if (task->status == BY_URGENCY[i])
				g_ptr_array_add(sorted, task);
	return sorted;
}

GPtrArray *status_checks_by_urgency(const Status *status)
{
	GPtrArray *sorted = g_ptr_array_new();
	for (size_t i = 0; i < G_N_ELEMENTS(BY_URGENCY); i++)
		EACH (StatusCheck, check, status->predicates)
			if (status_check_result(status, check) == BY_URGENCY[i])
				g_ptr_array_add(sorted, check);
	return sorted;
}

static void listed_goal_free(void *data)
{
	ListedGoal *goal = data;
	status_free(goal->status);
	record_free(&LISTED_GOAL_RECORD, goal);
}

GPtrArray *listed_goals_from_json(const json_t *array)
{
	GPtrArray *goals = g_ptr_array_new_with_free_func(listed_goal_free);
	EACH_JSON (object, array) {
		ListedGoal *goal = record_new(&LISTED_GOAL_RECORD, object);
		goal->status = status_from_json(object);
		g_ptr_array_add(goals, goal);
	}
	return goals;
}

static void diff_free(void *diff)
{
	record_free(&DIFF_RECORD, diff);
}

GPtrArray *diffs_from_json(const json_t *array)
{
	return list_from_json(&DIFF_RECORD, array, diff_free);
}

static void finding_free(void *finding)
{
	record_free(&REPORT_FINDING_RECORD, finding);
}

GPtrArray *findings_from_json(const json_t *array)
{
	return list_from_json(&REPORT_FINDING_RECORD, array, finding_free);
}

static void logged_call_free(void *call)
{
	record_free(&LOGGED_CALL_RECORD, call);
}

GPtrArray *logged_calls_from_json(const json_t *array)
{
	return list_from_json(&LOGGED_CALL_RECORD, array, logged_call_free);
}

/* The members of `object` that an Event can hold. */
static json_t *readable_members(const json_t *object)
{
	json_t *readable = json_object();
	const char *key = NULL;
	json_t *value = NULL;
	json_object_foreach ((json_t *)object, key, value) {
		json_auto_t *member = json_pack("{sO}", key, value);
		g_auto(Event) trial = { 0 };
		if (event_from_json(&trial, member))
			json_object_set(readable, key, value);
	}
	return readable;
}

static LoggedEvent *logged_event_new(const json_t *object)
{
	LoggedEvent *logged = g_new0(LoggedEvent, 1);
	if (event_from_json(&logged->event, object))
		return logged;
	event_clear(&logged->event);
	json_auto_t *readable = readable_members(object);
	bool read = event_from_json(&logged->event, readable);
	g_assert(read);
	if (logged->event.type == EVENT_NONE)
		logged->unknown_type = g_strdup(json_get_string(object, "type"));
	return logged;
}

void logged_event_free(LoggedEvent *logged)
{
	event_clear(&logged->event);
	g_free(logged->unknown_type);
	g_free(logged);
}

GPtrArray *logged_events_from_json(const json_t *array)
{
	GPtrArray *events = g_ptr_array_new_with_free_func((GDestroyNotify)logged_event_free);
	EACH_JSON (object, array)
		g_ptr_array_add(events, logged_event_new(object));
	return events;
}

void last_activity_set(LastActivity *activity, const json_t *object)
{
	record_clear(&LAST_ACTIVITY_RECORD, activity);
	if (object)
		decode(&LAST_ACTIVITY_RECORD, activity, object);
}

char *status_next_line(const Status *status)
{
	return status->next.commands ? g_strjoinv(" && ", status->next.commands) : g_strdup("");
}
