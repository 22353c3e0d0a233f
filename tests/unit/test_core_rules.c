/* The rules of the core that need a clock to be set, a runner or great numbers. tests/e2e has the others. */
#include "core_fixture.h"

#define LEASE_MS (30 * MINUTE_MS)

static const Task *task(const World *world, const char *id)
{
	return contract_task(world->state->contract, id);
}

static TaskState *standing(const World *world, const char *id)
{
	return state_task(world->state, task(world, id));
}

static void claim(World *world, const char *id)
{
	g_assert_true(work_claim(&world->transition, task(world, id), "ann", LEASE_MS, refusal(world)));
}

static void record(World *world, const char *id, Result result)
{
	g_assert_true(record_by_hand(world, task(world, id), "ann", result, (AttemptReport){ 0 }));
	world_look(world);
}

static void check(World *world, const char *predicate, EvidenceStatus status)
{
	submit(world, evidence_of(world, predicate, status));
}

static void hold(World *world, HoldKind kind, int64_t duration_ms)
{
	Hold begun = { kind, "because", .until_ms = duration_ms ? world->transition.facts.now_ms + duration_ms : 0 };
	g_assert_true(holds_begin(&world->transition, &begun, refusal(world)));
}

static void resume(World *world, const char *answer)
{
	g_assert_true(holds_resume(&world->transition, answer, refusal(world)));
}

static void amend(World *world, const char *changes)
{
	g_autoptr(Contract) contract = contract_with(changes);
	g_assert_true(lifecycle_amend(&world->transition, contract, "go on", refusal(world)));
	world_look(world);
}

static int64_t minutes(const World *world)
{
	return budget_elapsed_ms(world->state, &world->transition.facts) / MINUTE_MS;
}

static StepKind step(const World *world)
{
	g_auto(Step) next = next_step(world->state, &world->transition.facts);
	return next.kind;
}

static void assert_outcome(const World *world, Outcome expected, const char *words)
{
	g_autofree char *reason = NULL;
	g_assert_cmpstr(OUTCOME_NAMES[next_outcome(world->state, &world->transition.facts, &reason)], ==,
	                OUTCOME_NAMES[expected]);
	if (!strstr(reason, words))
		g_error("\"%s\" lacks \"%s\"", reason, words);
}

static void test_heartbeat_renews(void)
{
	g_autoptr(World) world = world_new("");
	claim(world, "a");
	pass_time(world, LEASE_MS - 1);
	g_assert_true(work_heartbeat(&world->transition, task(world, "a"), "ann", refusal(world)));
	pass_time(world, LEASE_MS - 1);
	g_assert_cmpint(standing(world, "a")->status, ==, TASK_ACTIVE);
	pass_time(world, 1);
	g_assert_cmpint(standing(world, "a")->status, ==, TASK_OPEN);
	g_assert_cmpint(world->state->stalls, ==, 1);
}

static void test_holds_stop_clock_and_leases(void)
{
	for (HoldKind kind = HOLD_WAIT; kind <= HOLD_PAUSE; kind++) {
		g_autoptr(World) world = world_new("'limits':{'max_minutes':60}");
		claim(world, "a");
		pass_time(world, 10 * MINUTE_MS);
		hold(world, kind, 0);
		pass_time(world, 5 * HOUR_MS);
		resume(world, NULL);
		pass_time(world, 10 * MINUTE_MS);
		g_assert_cmpint(minutes(world), ==, 20);
		g_assert_cmpint(standing(world, "a")->status, ==, TASK_ACTIVE);
		pass_time(world, 40 * MINUTE_MS);
		assert_outcome(world, OUTCOME_EXHAUSTED, "60 minutes");
	}
}

static void test_clock_runs_from_the_end_of_a_wait(void)
{
	g_autoptr(World) world = world_new("");
	hold(world, HOLD_WAIT, HOUR_MS);
	pass_time(world, HOUR_MS + 7 * MINUTE_MS);
	g_assert_cmpstr(holds_continuation(world->state), ==, "continue");
	g_assert_cmpint(minutes(world), ==, 7);
}

static void test_clock_stands_at_a_closed_gate(void)
{
	g_autoptr(World) world = world_new("'approval_gates':['go'],'predicates':[{'id':'pa','command':['a'],"
	                                   "'approval_gate':'go'},{'id':'pb','command':['b'],'approval_gate':'go'}]");
	pass_time(world, HOUR_MS);
	g_assert_true(holds_approve_gate(&world->transition, "go", refusal(world)));
	pass_time(world, 3 * MINUTE_MS);
	g_assert_cmpint(minutes(world), ==, 3);
}

static void test_clock_stands_after_a_runners_death(void)
{
	g_autoptr(World) world = world_new("");
	EMIT(&world->transition, EVENT_RUNNER_STARTED);
	world->transition.facts.runner_died_ms = START_MS + 5 * MINUTE_MS;
	pass_time(world, 8 * HOUR_MS);
	g_assert_cmpint(minutes(world), ==, 5);
	claim(world, "a");
	pass_time(world, 2 * MINUTE_MS);
	g_assert_cmpint(minutes(world), ==, 7);
}

static void test_clock_stands_between_an_outcome_and_an_amendment(void)
{
	g_autoptr(World) world = world_new("'limits':{'max_minutes':10}");
	pass_time(world, 10 * MINUTE_MS);
	lifecycle_end(&world->transition, OUTCOME_EXHAUSTED, "time", NULL);
	pass_time(world, 8 * HOUR_MS);
	amend(world, "'limits':{'max_minutes':20}");
	g_assert_cmpint(budget_time_left_ms(world->state, &world->transition.facts), ==, 10 * MINUTE_MS);
}

static void test_a_clock_set_back_refunds_and_reorders_nothing(void)
{
	g_autoptr(World) world = world_new("");
	pass_time(world, 10 * MINUTE_MS);
	claim(world, "a");
	check(world, "pa", EVIDENCE_PASSED);
	pass_time(world, -5 * HOUR_MS);
	record(world, "a", RESULT_PROGRESS);
	g_assert_cmpint(minutes(world), ==, 10);
	g_assert_false(work_may_checkpoint(&world->transition, task(world, "a"), "ann", refusal(world)));
}

static void test_deadline_ends_a_wait(void)
{
	g_autoptr(World) world = world_new("'limits':{'deadline':'2027-01-15T09:00:00Z'}");
	hold(world, HOLD_WAIT, 5 * HOUR_MS);
	pass_time(world, HOUR_MS - 1);
	g_assert_cmpint(step(world), ==, STEP_WAIT);
	pass_time(world, 1);
	g_assert_cmpint(step(world), ==, STEP_DECIDE);
	assert_outcome(world, OUTCOME_EXHAUSTED, "deadline");
}

static void test_only_a_delivery_in_time_gets_its_checks(void)
{
	for (int late = 0; late <= 1; late++) {
		g_autoptr(World) world = world_new("'limits':{'max_minutes':10}");
		claim(world, "a");
		pass_time(world, 10 * MINUTE_MS - 1 + late);
		record(world, "a", RESULT_PROGRESS);
		pass_time(world, MINUTE_MS);
		g_assert_cmpint(step(world), ==, late ? STEP_DECIDE : STEP_VERIFY);
	}
}

static void test_a_day_of_waiting_needs_a_person(void)
{
	g_autoptr(World) world = world_new("");
	hold(world, HOLD_WAIT, 20 * HOUR_MS);
	pass_time(world, 20 * HOUR_MS);
	hold(world, HOLD_WAIT, 20 * HOUR_MS);
	pass_time(world, 4 * HOUR_MS - 1);
	g_assert_cmpstr(holds_continuation(world->state), ==, "waiting");
	pass_time(world, 1);
	g_assert_cmpstr(holds_continuation(world->state), ==, "needs-human");
	resume(world, NULL);
	hold(world, HOLD_WAIT, HOUR_MS);
	pass_time(world, HOUR_MS);
	g_assert_cmpstr(holds_continuation(world->state), ==, "continue");
}

static void test_a_file_that_came_needs_no_person(void)
{
	g_autoptr(World) world = world_new("");
	g_assert_true(
	        holds_begin(&world->transition, &(Hold){ HOLD_WAIT, "a build", .file = "/ready" }, refusal(world)));
	world->transition.facts.awaited_file_exists = true;
	pass_time(world, 48 * HOUR_MS);
	g_assert_cmpstr(holds_continuation(world->state), ==, "continue");
}

static void test_an_answer_is_progress_and_a_pause_is_not(void)
{
	g_autoptr(World) world = world_new("");
	claim(world, "a");
	record(world, "a", RESULT_NO_PROGRESS);
	hold(world, HOLD_PAUSE, 0);
	resume(world, NULL);
	g_assert_cmpint(world->state->stalls, ==, 1);
	hold(world, HOLD_ASK, 0);
	resume(world, "the blue one");
	g_assert_cmpint(world->state->stalls + standing(world, "a")->stalls, ==, 0);

	const Message *message = world->state->inbox->pdata[0];
	g_assert_cmpstr(message->text, ==, "Question: because\nAnswer: the blue one");
	EMIT(&world->transition, EVENT_MESSAGE_READ, .count = message->seq);
	g_assert_cmpuint(record_list_count(world->state->inbox), ==, 0);
	g_assert_nonnull(strstr(world->state->notes[0], "the blue one"));
}

static void test_only_what_changes_during_a_pause_is_a_persons(void)
{
	g_autoptr(World) world = world_new("");
	hold(world, HOLD_PAUSE, 0);
	strings_add(&world->altered, "tests/by-agent");
	world_look(world);
	g_auto(GStrv) while_an_agent_ran = holds_changes_by_person(world->state, &world->transition.facts);
	g_assert_null(*while_an_agent_ran);
	EMIT(&world->transition, EVENT_HELD,
	     .hold = { HOLD_PAUSE, "by format 1", .adopts = true, .changed_before = world->altered });
	strings_add(&world->added, "docs/by-person");
	world_look(world);
	g_auto(GStrv) own = holds_changes_by_person(world->state, &world->transition.facts);
	g_assert_cmpstrv(own, ((char *[]){ "docs/by-person", NULL }));
}

static void test_a_full_inbox_refuses_and_drops_nothing(void)
{
	g_autoptr(World) world = world_new("");
	size_t accepted = 0;
	while (accepted < 1000 && holds_steer(&world->transition, "hurry", NULL, refusal(world)))
		accepted++;
	g_assert_cmpstr(error_code(world->error), ==, "inbox-full");
	g_assert_cmpuint(record_list_count(world->state->inbox), ==, accepted);
}

/* Iterates for as long as the goal lets it, with a better measure in each of the first `improving` iterations. */
static void iterate(World *world, int64_t improving)
{
	for (int64_t left = 1000; left > 0; left--) {
		Evidence *evidence = evidence_of(world, "pa", EVIDENCE_FAILED);
		evidence->measure =
		        (Measure){ .known = true, .micros = 1000 - MIN(world->state->iterations, improving) };
		submit(world, evidence);
		g_autofree char *barred = budget_bars_iteration(world->state, &world->transition.facts, 0);
		if (barred)
			return;
		if (standing(world, "a")->status != TASK_ACTIVE)
			claim(world, "a");
		record(world, "a", RESULT_PROGRESS);
	}
}

#define WINDOWED "'limits':{'iteration_window':12,'max_iterations':35,'max_stalls':99}"

static void test_the_window_grows_with_progress_up_to_the_hard_limit(void)
{
	static const int64_t LAST_PROGRESS_AND_END[][2] = { { 0, 12 }, { 2, 12 }, { 3, 22 }, { 13, 32 }, { 99, 35 } };
	for (size_t i = 0; i < G_N_ELEMENTS(LAST_PROGRESS_AND_END); i++) {
		g_autoptr(World) world = world_new(WINDOWED);
		iterate(world, LAST_PROGRESS_AND_END[i][0]);
		g_assert_cmpint(world->state->iterations, ==, LAST_PROGRESS_AND_END[i][1]);
		assert_outcome(world, OUTCOME_EXHAUSTED, world->state->iterations < 35 ? "window" : "used up");
	}
}

static void test_an_amendment_opens_a_spent_window(void)
{
	g_autoptr(World) world = world_new(WINDOWED);
	iterate(world, 0);
	lifecycle_end(&world->transition, OUTCOME_EXHAUSTED, "window", NULL);
	amend(world, WINDOWED);
	iterate(world, 0);
	g_assert_cmpint(world->state->iterations, ==, 22);
}

static void test_usage_never_wraps_around(void)
{
	g_autoptr(World) world = world_new("'limits':{'max_tokens':100}");
	for (int i = 0; i < 2; i++)
		EMIT(&world->transition, EVENT_CALL_ENDED, .usage = { .tokens = INT64_MAX });
	assert_outcome(world, OUTCOME_EXHAUSTED, "tokens");
}

static void test_an_active_subagent_defers_success(void)
{
	g_autoptr(World) world = world_new("");
	EMIT(&world->transition, EVENT_SUBAGENT_ACTIVE, .key = "helper", .duration_ms = MINUTE_MS);
	check(world, "pa", EVIDENCE_PASSED);
	check(world, "pb", EVIDENCE_PASSED);
	assert_outcome(world, OUTCOME_RUNNING, "");
	g_assert_cmpint(step(world), ==, STEP_BUSY);
	pass_time(world, MINUTE_MS);
	assert_outcome(world, OUTCOME_SUCCEEDED, "every check");
}

static void test_a_hopeless_task_leaves_the_last_chance_to_another(void)
{
	g_autoptr(World) world = world_new("");
	check(world, "pa", EVIDENCE_FAILED);
	check(world, "pb", EVIDENCE_FAILED);
	for (int stalls = 0; stalls < 3; stalls++) {
		g_auto(Step) next = next_step(world->state, &world->transition.facts);
		g_assert_cmpstr(next.task->id, ==, stalls < 2 ? "a" : "b");
		claim(world, next.task->id);
		record(world, next.task->id, RESULT_NO_PROGRESS);
	}
	assert_outcome(world, OUTCOME_BLOCKED, "3 iterations in a row");
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
#define ADD(name) g_test_add_func("/core/rules/" #name, test_##name)
	ADD(heartbeat_renews);
	ADD(holds_stop_clock_and_leases);
	ADD(clock_runs_from_the_end_of_a_wait);
	ADD(clock_stands_at_a_closed_gate);
	ADD(clock_stands_after_a_runners_death);
	ADD(clock_stands_between_an_outcome_and_an_amendment);
	ADD(a_clock_set_back_refunds_and_reorders_nothing);
	ADD(deadline_ends_a_wait);
	ADD(only_a_delivery_in_time_gets_its_checks);
	ADD(a_day_of_waiting_needs_a_person);
	ADD(a_file_that_came_needs_no_person);
	ADD(an_answer_is_progress_and_a_pause_is_not);
	ADD(only_what_changes_during_a_pause_is_a_persons);
	ADD(a_full_inbox_refuses_and_drops_nothing);
	ADD(the_window_grows_with_progress_up_to_the_hard_limit);
	ADD(an_amendment_opens_a_spent_window);
	ADD(usage_never_wraps_around);
	ADD(an_active_subagent_defers_success);
	ADD(a_hopeless_task_leaves_the_last_chance_to_another);
	return g_test_run();
}
