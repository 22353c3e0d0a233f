#include "state/event.h"
#include "base/text.h"

/* clang-format off */
const char *const EVENT_NAMES[EVENT_TYPES + 1] = {
	[EVENT_NONE] = "",
	[EVENT_CREATED] = "created",
	[EVENT_AMENDED] = "amended",
	[EVENT_TASK_RESET] = "task-reset",
	[EVENT_PREDICATE_RESET] = "predicate-reset",
	[EVENT_CLAIMED] = "claimed",
	[EVENT_RENEWED] = "renewed",
	[EVENT_INTENT] = "intent",
	[EVENT_RELEASED] = "released",
	[EVENT_CALL_STARTED] = "call-started",
	[EVENT_CALL_ENDED] = "call-ended",
	[EVENT_RECORDED] = "recorded",
	[EVENT_EVIDENCE] = "evidence",
	[EVENT_PROGRESSED] = "progressed",
	[EVENT_STALLED] = "stalled",
	[EVENT_DELIVERY_FAILED] = "delivery-failed",
	[EVENT_FAILED] = "failed",
	[EVENT_VERIFIED] = "verified",
	[EVENT_RETRIED] = "retried",
	[EVENT_BLOCKED] = "blocked",
	[EVENT_REOPENED] = "reopened",
	[EVENT_SIGNOFF] = "signoff",
	[EVENT_GATE_SKIPPED] = "gate-skipped",
	[EVENT_APPROVED] = "approved",
	[EVENT_ADOPTED] = "adopted",
	[EVENT_RESTORED] = "restored",
	[EVENT_HELD] = "held",
	[EVENT_LIFTED] = "lifted",
	[EVENT_STEERED] = "steered",
	[EVENT_MESSAGE_READ] = "message-read",
	[EVENT_NOTED] = "noted",
	[EVENT_PHASE] = "phase",
	[EVENT_WINDOW] = "window",
	[EVENT_RUNNER_STARTED] = "runner-started",
	[EVENT_RUNNER_STOPPED] = "runner-stopped",
	[EVENT_VIOLATIONS] = "violations",
	[EVENT_ENDED] = "ended",
	[EVENT_SESSION_STARTED] = "session-started",
	[EVENT_SESSION_ENDED] = "session-ended",
	[EVENT_ATTACH_OFFERED] = "attach-offered",
	[EVENT_ATTACHED] = "attached",
	[EVENT_SUBAGENT_ACTIVE] = "subagent-active",
	[EVENT_SUBAGENT_STOPPED] = "subagent-stopped",
	[EVENT_TURN_ENDED] = "turn-ended",
	[EVENT_TURN_SETTLED] = "turn-settled",
	[EVENT_NUDGED] = "nudged",
	[EVENT_ATTEMPT_BEGAN] = "attempt-began",
	[EVENT_ATTEMPT_VOID] = "attempt-void",
	[EVENT_COMMITTED] = "committed",
	[EVENT_COMMIT_REWRITTEN] = "commit-rewritten",
	[EVENT_COMMIT_REFUSED] = "commit-refused",
	[EVENT_UNCOMMITTED] = "uncommitted",
	[EVENT_HEAD_SEEN] = "head-seen",
	[EVENT_QUIET_BEGAN] = "quiet-began",
	[EVENT_QUIET_ENDED] = "quiet-ended",
	[EVENT_IGNORED_NOTED] = "ignored-noted",
	[EVENT_KEPT] = "kept",
	[EVENT_RESTORE_FAILED] = "restore-failed",
	[EVENT_EVIDENCE_DROPPED] = "evidence-dropped",
	[EVENT_DOUBTED] = "doubted",
	[EVENT_REVIEW_WAIVED] = "review-waived",
	[EVENT_PROOF] = "proof",
	[EVENT_LIST_READ] = "list-read",
	[EVENT_SET_ASIDE] = "set-aside",
	[EVENT_TICKED] = "ticked",
	[EVENT_UNTICKED] = "unticked",
	[EVENT_MOVED] = "moved",
	[EVENT_AGENT_UNAVAILABLE] = "agent-unavailable",
	[EVENT_BEST] = "best",
	[EVENT_DISCARDED] = "discarded",
	[EVENT_SWITCHED] = "switched",
	[EVENT_ROUND_BEGAN] = "round-began",
	[EVENT_WITHDRAWN] = "withdrawn",
	[EVENT_MERGED] = "merged",
	[EVENT_CONFLICTED] = "conflicted",
	[EVENT_TAKEN_OUT] = "taken-out",
	[EVENT_ROUND_ENDED] = "round-ended",
	[EVENT_HANDED_OVER] = "handed-over",
};

const char *const RESULT_NAMES[] = { "", "progress", "no-progress", "failure", "interrupted", "approve", "reject",
	"clash", NULL };

static const RecordType EVENT_RECORD = RECORD(Event,
	FIELD(Event, seq, FIELD_INTEGER),
	FIELD(Event, type, FIELD_ENUM, .names = EVENT_NAMES),
	FIELD(Event, at_ms, FIELD_INTEGER),
	FIELD(Event, elapsed_ms, FIELD_INTEGER),
	FIELD(Event, phase, FIELD_ENUM, .names = PHASE_NAMES),
	FIELD(Event, person, FIELD_TEXT),
	FIELD(Event, task, FIELD_TEXT),
	FIELD(Event, predicate, FIELD_TEXT),
	FIELD(Event, owner, FIELD_TEXT),
	FIELD(Event, gate, FIELD_TEXT),
	FIELD(Event, key, FIELD_TEXT),
	FIELD(Event, text, FIELD_TEXT),
	FIELD(Event, signature, FIELD_TEXT),
	FIELD(Event, fingerprint, FIELD_TEXT),
	FIELD(Event, snapshot, FIELD_TEXT),
	FIELD(Event, agent, FIELD_TEXT),
	FIELD(Event, last_words, FIELD_TEXT),
	FIELD(Event, paths, FIELD_TEXTS),
	FIELD(Event, items, FIELD_TEXTS),
	FIELD(Event, attempt, FIELD_INTEGER),
	FIELD(Event, iteration, FIELD_INTEGER),
	FIELD(Event, call, FIELD_INTEGER),
	FIELD(Event, count, FIELD_INTEGER),
	FIELD(Event, duration_ms, FIELD_INTEGER),
	FIELD(Event, role, FIELD_ENUM, .names = ROLE_NAMES),
	FIELD(Event, result, FIELD_ENUM, .names = RESULT_NAMES),
	FIELD(Event, outcome, FIELD_ENUM, .names = OUTCOME_NAMES),
	FIELD(Event, changed, FIELD_BOOL),
	FIELD(Event, late, FIELD_BOOL),
	FIELD(Event, commit, FIELD_BOOL),
	FIELD(Event, start, FIELD_TEXT),
	FIELD(Event, in_round, FIELD_BOOL),
	FIELD(Event, on_best, FIELD_BOOL),
	FIELD(Event, trial, FIELD_BOOL),
	FIELD(Event, leads, FIELD_BOOL),
	FIELD(Event, usage, FIELD_STRUCT, .type = &USAGE_RECORD),
	FIELD(Event, evidence, FIELD_STRUCT, .type = &EVIDENCE_RECORD),
	FIELD(Event, hold, FIELD_STRUCT, .type = &HOLD_RECORD),
	FIELD(Event, contract, FIELD_JSON),
	FIELD(Event, options, FIELD_JSON));
/* clang-format on */

json_t *event_to_json(const Event *event)
{
	return record_to_json(&EVENT_RECORD, event);
}

bool event_from_json(Event *event, const json_t *object)
{
	return record_from_json(&EVENT_RECORD, event, object);
}

void event_clear(Event *event)
{
	record_clear(&EVENT_RECORD, event);
}

Role event_role_of_gate(const char *gate)
{
	if (!gate)
		return ROLE_WORKER;
	if (text_equal(gate, GATE_REVIEW))
		return ROLE_REVIEWER;
	if (text_equal(gate, GATE_CLEANUP))
		return ROLE_CLEANUP;
	return text_equal(gate, GATE_PLAN) ? ROLE_PLANNER : ROLE_NONE;
}
