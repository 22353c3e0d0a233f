/* A goal in memory, for the tests of the core: a state, its journal, and facts that the test makes up. */
#pragma once
#include "base/clock.h"
#include "base/text.h"
#include "core/attempt.h"
#include "core/budget.h"
#include "core/evidence.h"
#include "core/gates.h"
#include "core/holds.h"
#include "core/lifecycle.h"
#include "core/next.h"
#include "core/progress.h"
#include "core/scope.h"
#include "core/work.h"

#define START_MS INT64_C(1800000000000) /* 2027-01-15T08:00:00Z */

/* JSON with ' for ". */
static inline json_t *quoted_json(const char *text)
{
	g_autofree char *plain = g_strdelimit(g_strdup(text), "'", '"');
	json_error_t fault;
	json_t *value = json_loads(plain, 0, &fault);
	if (!value)
		g_error("%s: %s", fault.text, plain);
	return value;
}

/* Tasks a and b, with scopes src/a and src/b and predicates pa and pb; `changes` replace its top-level keys. */
static inline Contract *contract_with(const char *changes)
{
	json_auto_t *document =
	        quoted_json("{'schema_version':1, 'goal_id':'goal', 'objective':'Mend it', 'scope':{'allowed':['src']},"
	                    "'predicates':[{'id':'pa','command':['a']}, {'id':'pb','command':['b']}],"
	                    "'tasks':[{'id':'a','deliverable':'A','scope':['src/a'],'predicate_ids':['pa']},"
	                    "         {'id':'b','deliverable':'B','scope':['src/b'],'predicate_ids':['pb']}]}");
	g_autofree char *object = g_strconcat("{", changes, "}", NULL);
	json_auto_t *replacements = quoted_json(object);
	json_object_update(document, replacements);
	g_autoptr(GError) error = NULL;
	Contract *contract = contract_from_json(document, &error);
	g_assert_no_error(error);
	return contract;
}

typedef struct {
	State *state;
	Transition transition; /* its events are the whole journal */
	char *fingerprint;
	GStrv added, altered;
	bool trusted[CONTRACT_MAX_PREDICATES];
	GError *error; /* of the last refusal */
} World;

/* Shows the core the tree and the time, as each command does first. */
static inline void world_look(World *world)
{
	Facts *facts = &world->transition.facts;
	facts->tree.fingerprint = world->fingerprint;
	facts->tree.added = world->added;
	facts->tree.altered = world->altered;
	facts->trusted = world->trusted;
	lifecycle_upkeep(&world->transition);
}

static inline World *world_new(const char *changes)
{
	g_autoptr(Contract) contract = contract_with(changes);
	World *world = g_new0(World, 1);
	world->state = state_new();
	world->transition = (Transition){ world->state, { .now_ms = START_MS }, json_array() };
	world->fingerprint = g_strdup("baseline");
	EMIT(&world->transition, EVENT_CREATED, .contract = contract->canonical, .text = "/project",
	     .snapshot = "snapshot", .phase = PHASE_STARTING);
	world_look(world);
	return world;
}

static inline State *replay(const json_t *events)
{
	State *state = state_new();
	for (size_t i = 0; i < json_array_size(events); i++) {
		g_auto(Event) event = { 0 };
		g_assert_true(event_from_json(&event, json_array_get(events, i)));
		g_assert_true(event_apply(state, &event));
	}
	return state;
}

static inline void assert_same_state(const State *a, const State *b)
{
	json_auto_t *one = state_to_json(a);
	json_auto_t *other = state_to_json(b);
	g_autofree char *one_text = json_format(one, JSON_COMPACT);
	g_autofree char *other_text = json_format(other, JSON_COMPACT);
	g_assert_cmpstr(one_text, ==, other_text);
	g_assert_cmpstr(a->contract->hash, ==, b->contract->hash);
}

/* Whatever a test did, its journal has to replay to the same state. */
static inline void world_free(World *world)
{
	g_autoptr(State) replayed = replay(world->transition.events);
	assert_same_state(world->state, replayed);
	state_free(world->state);
	json_decref(world->transition.events);
	g_free(world->fingerprint);
	g_strfreev(world->added);
	g_strfreev(world->altered);
	g_clear_error(&world->error);
	g_free(world);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(World, world_free)

/* Where a rule puts its refusal. */
static inline GError **refusal(World *world)
{
	g_clear_error(&world->error);
	return &world->error;
}

static inline void pass_time(World *world, int64_t duration_ms)
{
	world->transition.facts.now_ms += duration_ms;
	world_look(world);
}

/* The evidence of one run that begins now, on the present tree. Free it with evidence_discard(). */
static inline Evidence *evidence_of(const World *world, const char *predicate, EvidenceStatus status)
{
	bool passed = status != EVIDENCE_FAILED;
	Evidence *evidence = g_new0(Evidence, 1);
	*evidence = (Evidence){
		.status = status,
		.predicate = g_strdup(predicate),
		.fingerprint = g_strdup(world->fingerprint),
		.after_seq = world->state->seq,
		.passes = passed,
		.required_passes = 1,
		.signature = status == EVIDENCE_PASSED ? NULL : g_strconcat(predicate, ":1:wrong", NULL),
	};
	record_list_add(&CHECK_RUN_RECORD, &evidence->runs, &(CheckRun){ .passed = passed, .exit_code = !passed });
	return evidence;
}

static inline void evidence_discard(void *evidence)
{
	record_clear(&EVIDENCE_RECORD, evidence);
	g_free(evidence);
}

/* Takes the evidence. */
static inline void submit(World *world, Evidence *evidence)
{
	g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(evidence_discard);
	g_ptr_array_add(results, evidence);
	progress_accept_evidence(&world->transition, results);
	world->trusted[contract_predicate(world->state->contract, evidence->predicate)->index] = true;
	world_look(world);
}

static inline void start_call(World *world, const Task *task)
{
	attempt_start_call(&world->transition, ROLE_WORKER, task, NULL);
}

/* As the single step `record` does. */
static inline bool record_by_hand(World *world, const Task *task, const char *owner, Result result,
                                  AttemptReport report)
{
	report.role = ROLE_WORKER;
	report.task = task;
	report.by = owner;
	report.ending = ATTEMPT_FINISHED;
	if (result != RESULT_PROGRESS)
		report.ending = result == RESULT_FAILURE ? ATTEMPT_FAILED : ATTEMPT_NO_PROGRESS;
	return attempt_end(&world->transition, &report, refusal(world));
}
