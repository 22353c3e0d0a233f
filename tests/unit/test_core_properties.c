/*
 * Random contracts, and random commands on them. What must hold is judged from a model of the project that
 * shares no code with the core. RAPHAEL_TEST_SEEDS=N tries more seeds; a failure prints its seed and journal.
 *
 *	success is earned          assert_success_is_earned(), checkpoint()
 *	no two leases overlap      assert_leases_are_apart()
 *	no limit is passed         assert_invariants(), claim(), retry()
 *	an outcome never changes   assert_invariants(), amend()
 *	the journal replays alike  world_free(), reload()
 *	there is a next step       follow(), and run_trial(), which follows it to an outcome
 */
#include "core_fixture.h"

#include <stdlib.h>

enum {
	SEEDS = 2000,
	COMMANDS = 60,
	MAX_TASKS = 5,
	PARTS = 3, /* predicate pN passes while FILES[N] is MENDED */
	MENDED = 1,
	STEPS_PER_ITERATION = 16,
	LEASE_MS = 30 * 60 * 1000,
};

static const char *const FILES[] = { "src/a/f", "src/b/f", "src/c/f", "src/a/frozen", "src/b/secret", "docs/guide" };
static const char *const SCOPES[] = { "src/a", "src/b", "src/c", "src", "src/a/deep", "src/A", "src/a2" };
static const char *const OWNERS[] = { "ann", "bob" };
static const char *const SIGNATURES[] = { "p0:1:wrong", "p1:1:wrong", "other" };
#define FILE_COUNT ((int)G_N_ELEMENTS(FILES))

typedef struct {
	World *world;
	GRand *dice;
	int content[FILE_COUNT]; /* 0 is the baseline's */
	char *passed_on[PARTS];  /* the tree of each predicate's newest evidence, if that is an intact pass */
	char *reviewed, *scored; /* the trees that were approved */
	bool cleaned;
	GStrv claimed;
	Outcome outcome;
	int64_t elapsed_ms;
} Trial;

static const Trial *current_trial;
static guint32 current_seed;

static int roll(const Trial *trial, int count)
{
	return g_rand_int_range(trial->dice, 0, count);
}

#define ONE_OF(trial, array) ((array)[roll(trial, G_N_ELEMENTS(array))])

static bool one_in(const Trial *trial, int count)
{
	return roll(trial, count) == 0;
}

static void maybe(const Trial *trial, GString *text, const char *key, int most)
{
	if (one_in(trial, 3))
		g_string_append_printf(text, ",'%s':%d", key, 1 + roll(trial, most));
}

static void add_random_task(const Trial *trial, GString *text, int index, int predicates)
{
	int part = roll(trial, predicates);
	g_string_append_printf(text, "%s{'id':'t%d','deliverable':'x','scope':['%s'],", index ? "," : "", index,
	                       one_in(trial, 3) ? ONE_OF(trial, SCOPES) : SCOPES[part]);
	g_string_append_printf(text, "'predicate_ids':['p%d','p%d']", part,
	                       one_in(trial, 4) ? roll(trial, predicates) : part);
	if (index && one_in(trial, 3))
		g_string_append_printf(text, ",'depends_on':['t%d']", roll(trial, index));
	if (one_in(trial, 5))
		g_string_append(text, ",'resources':['database']");
	if (one_in(trial, 8))
		g_string_append_printf(
		        text, ",'side_effects':[{'description':'x','approval_gate':'go','idempotency_key':'k%d'}]",
		        index);
	g_string_append_c(text, '}');
}

static char *random_contract(const Trial *trial, int64_t iterations_spent)
{
	static const char *const REVIEWS[] = { "final", "each-task", "if-suspect" };
	GString *text =
	        g_string_new("'scope':{'allowed':['src'],'frozen':['src/a/frozen'],'prohibited':['src/b/secret']},"
	                     "'approval_gates':['go'],'predicates':[");
	int predicates = 1 + roll(trial, PARTS), tasks = 1 + roll(trial, MAX_TASKS);
	for (int i = 0; i < predicates; i++)
		g_string_append_printf(text, "%s{'id':'p%d','command':['check']%s}", i ? "," : "", i,
		                       one_in(trial, 12) ? ",'approval_gate':'go'" : "");
	g_string_append(text, "],'tasks':[");
	for (int i = 0; i < tasks; i++)
		add_random_task(trial, text, i, predicates);
	g_string_append_printf(text, "],'success_mode':'%s','gates':{'cleanup':%s", one_in(trial, 5) ? "any" : "all",
	                       one_in(trial, 4) ? "true" : "false");
	if (one_in(trial, 2))
		g_string_append_printf(text, ",'review':'%s'", ONE_OF(trial, REVIEWS));
	else if (one_in(trial, 2))
		g_string_append(text, ",'all_tasks':true");
	maybe(trial, text, "visual", 100);
	g_string_append_printf(text, "},'limits':{'max_iterations':%d", (int)iterations_spent + 1 + roll(trial, 25));
	maybe(trial, text, "iteration_window", 6);
	maybe(trial, text, "max_minutes", 400);
	maybe(trial, text, "max_tokens", 2000);
	maybe(trial, text, "max_cost", 20);
	maybe(trial, text, "max_recoveries", 5);
	maybe(trial, text, "max_stalls", 12);
	maybe(trial, text, "max_task_stalls", 4);
	maybe(trial, text, "max_repeats", 5);
	maybe(trial, text, "max_workers", 4);
	return g_string_free(g_string_append_c(text, '}'), false);
}

/* The model of the project */

static bool covers(const char *folder, const char *path)
{
	g_autofree char *prefix = g_strconcat(folder, "/", NULL);
	return g_str_equal(folder, path) || g_str_has_prefix(path, prefix);
}

static bool may_change(const Trial *trial, int file)
{
	bool claimed = !trial->claimed;
	EACH_STRING (folder, trial->claimed)
		claimed |= covers(folder, FILES[file]);
	return file < PARTS && claimed;
}

static bool is_clean(const Trial *trial)
{
	for (int file = 0; file < FILE_COUNT; file++)
		if (trial->content[file] && !may_change(trial, file))
			return false;
	return true;
}

static bool overlap(const Task *a, const Task *b)
{
	g_autofree char *one = g_ascii_strdown(a->scope[0], -1);
	g_autofree char *other = g_ascii_strdown(b->scope[0], -1);
	return (*a->resources && *b->resources) || covers(one, other) || covers(other, one);
}

static bool passes_now(const Trial *trial, const Predicate *predicate)
{
	return text_equal(trial->passed_on[predicate->index], trial->world->fingerprint);
}

static void show_tree(Trial *trial)
{
	World *world = trial->world;
	GString *fingerprint = g_string_new(NULL);
	strings_set(&world->altered, NULL);
	for (int file = 0; file < FILE_COUNT; file++) {
		g_string_append_printf(fingerprint, "%d", trial->content[file]);
		if (trial->content[file])
			strings_add(&world->altered, FILES[file]);
	}
	g_free(world->fingerprint);
	world->fingerprint = g_string_free(fingerprint, false);
	world->transition.facts.has_doubts = trial->content[1] != 0;
	world_look(world);
}

/* What must hold */

static void assert_success_is_earned(const Trial *trial)
{
	const World *world = trial->world;
	const Contract *contract = world->state->contract;
	const Gates *gates = &contract->gates;
	guint passed = 0;
	EACH (Predicate, predicate, contract->predicates)
		passed += passes_now(trial, predicate);
	g_assert_cmpuint(passed, >=, contract->any_suffices ? 1 : contract->predicates->len);
	g_assert_true(is_clean(trial));
	EACH (Task, task, contract->tasks)
		g_assert_true(!gates->all_tasks || state_task(world->state, task)->status == TASK_VERIFIED);
	if (gates->review > REVIEW_IF_SUSPECT || (gates->review && world->transition.facts.has_doubts))
		g_assert_cmpstr(trial->reviewed, ==, world->fingerprint);
	if (gates->visual)
		g_assert_cmpstr(trial->scored, ==, world->fingerprint);
	g_assert_true(!gates->cleanup || trial->cleaned);
}

static void assert_leases_are_apart(const State *state)
{
	g_autoptr(GPtrArray) leased = state_leased_tasks(state);
	EACH (Task, one, leased)
		EACH (Task, other, leased)
			g_assert_true(one == other || !overlap(one, other));
}

static void assert_invariants(Trial *trial)
{
	const State *state = trial->world->state;
	const Facts *facts = &trial->world->transition.facts;
	g_autofree char *reason = NULL;
	if (next_outcome(state, facts, &reason) == OUTCOME_SUCCEEDED && state->outcome == OUTCOME_RUNNING)
		assert_success_is_earned(trial);
	g_assert_false(text_is_empty(reason));
	assert_leases_are_apart(state);
	g_assert_cmpint(state->iterations, <=, state->contract->limits.max_iterations);
	g_assert_cmpint(scope_is_clean(state, facts), ==, is_clean(trial));
	if (trial->outcome != OUTCOME_RUNNING)
		g_assert_cmpint(state->outcome, ==, trial->outcome);
	trial->outcome = state->outcome;
	g_assert_cmpint(state->elapsed_ms, >=, trial->elapsed_ms);
	trial->elapsed_ms = state->elapsed_ms;
	g_auto(Step) step = next_step(state, facts);
	g_assert_cmpint(step.kind == STEP_DONE, ==, state->outcome != OUTCOME_RUNNING);
}

/* The commands. Each is false if the core refused it. */

static bool claim(Trial *trial, const Task *task)
{
	World *world = trial->world;
	const State *state = world->state;
	const Limits *limits = &state->contract->limits;
	if (!work_claim(&world->transition, task, ONE_OF(trial, OWNERS), one_in(trial, 2) ? LEASE_MS : 0,
	                refusal(world)))
		return false;
	strings_add(&trial->claimed, task->scope[0]);
	g_assert_cmpint(state->outcome, ==, OUTCOME_RUNNING);
	g_assert_cmpint(state->hold.kind, ==, HOLD_NONE);
	g_assert_cmpint((int64_t)state_count_tasks(state, TASK_ACTIVE), <=, limits->max_workers);
	g_assert_cmpint(state->iterations, <, limits->max_iterations);
	g_assert_true(!limits->max_ms || state->elapsed_ms < limits->max_ms);
	g_assert_true(!limits->max_tokens || state->usage.tokens < limits->max_tokens);
	g_assert_true(!limits->max_cost_micros || state->usage.cost_micros < limits->max_cost_micros);
	g_assert_true(!task->side_effects->len || state->approved_gates);
	EACH (Task, dependency, task->dependencies)
		g_assert_cmpint(state_task(state, dependency)->status, ==, TASK_VERIFIED);
	return true;
}

static const char *owner_of(const Trial *trial, const Task *task)
{
	const char *owner = state_task(trial->world->state, task)->owner;
	return owner ? owner : OWNERS[0];
}

static bool edit(Trial *trial, const Task *task)
{
	int file = one_in(trial, 10) ? roll(trial, FILE_COUNT) : (int)((Predicate *)task->predicates->pdata[0])->index;
	trial->content[file] = one_in(trial, 3) ? roll(trial, 4) : MENDED;
	show_tree(trial);
	return true;
}

static bool restore(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	for (int file = 0; file < FILE_COUNT; file++)
		trial->content[file] *= may_change(trial, file);
	return true;
}

static bool record(Trial *trial, const Task *task)
{
	static const Result RESULTS[] = { RESULT_PROGRESS, RESULT_NO_PROGRESS, RESULT_FAILURE };
	const char *owner = owner_of(trial, task);
	Result result = RESULT_FAILURE;
	if (is_clean(trial))
		result = one_in(trial, 4) ? ONE_OF(trial, RESULTS) : RESULT_PROGRESS;
	AttemptReport report = {
		.usage = { .tokens = roll(trial, 200), .cost_micros = roll(trial, 2 * MICROS) },
		.signature = ONE_OF(trial, SIGNATURES),
		.text = "tried",
	};
	return record_by_hand(trial->world, task, owner, result, report);
}

static void run_check(Trial *trial, const Predicate *predicate)
{
	World *world = trial->world;
	int content = trial->content[predicate->index];
	EvidenceStatus status = content == MENDED ? EVIDENCE_PASSED : EVIDENCE_FAILED;
	if (one_in(trial, 15))
		status = one_in(trial, 2) ? EVIDENCE_FAILED : EVIDENCE_UNSTABLE;
	Evidence *evidence = evidence_of(world, predicate->id, status);
	evidence->measure = (Measure){ .known = true, .micros = content == MENDED ? 0 : 4 - content };
	text_set(&trial->passed_on[predicate->index], status == EVIDENCE_PASSED ? world->fingerprint : NULL);
	submit(world, evidence);
}

static bool verify(Trial *trial, const Task *task)
{
	EACH (Predicate, predicate, task->predicates)
		if (trial->outcome == OUTCOME_RUNNING && !state_predicate_closed_gate(trial->world->state, predicate))
			run_check(trial, predicate);
	return true;
}

static bool spoil_a_log(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	int part = roll(trial, PARTS);
	trial->world->trusted[part] = false;
	text_set(&trial->passed_on[part], NULL);
	return true;
}

static bool checkpoint(Trial *trial, const Task *task)
{
	World *world = trial->world;
	if (!work_may_checkpoint(&world->transition, task, owner_of(trial, task), refusal(world)))
		return false;
	g_assert_true(is_clean(trial));
	EACH (Predicate, predicate, task->predicates)
		g_assert_true(passes_now(trial, predicate));
	work_checkpoint(&world->transition, task, "snapshot");
	return true;
}

static bool retry(Trial *trial, const Task *task)
{
	World *world = trial->world;
	const char *known = state_task(world->state, task)->signature;
	g_autofree char *signature = g_strdup(known ? known : ONE_OF(trial, SIGNATURES));
	int64_t before = world->state->recoveries, limit = world->state->contract->limits.max_recoveries;
	bool done = work_retry(&world->transition, task, signature, "think", refusal(world));
	g_assert_true(world->state->recoveries == before || !limit || world->state->recoveries <= limit);
	return done;
}

static bool sign(Trial *trial, const char *gate, const Task *task)
{
	World *world = trial->world;
	bool approve = !one_in(trial, 3);
	Signoff signoff = { gate, "critic", task, approve, approve ? 100 : 0, (char *[]){ "amiss", NULL } };
	if (!gates_signoff(&world->transition, &signoff, refusal(world)))
		return false;
	bool cleanup = g_str_equal(gate, GATE_CLEANUP);
	if (!cleanup)
		text_set(g_str_equal(gate, GATE_REVIEW) ? &trial->reviewed : &trial->scored,
		         approve ? world->fingerprint : NULL);
	trial->cleaned = cleanup || (trial->cleaned && approve);
	return true;
}

static bool sign_any(Trial *trial, const Task *task)
{
	static const char *const GATES[] = { GATE_REVIEW, GATE_CLEANUP, GATE_VISUAL };
	return sign(trial, ONE_OF(trial, GATES), one_in(trial, 2) ? task : NULL);
}

static bool heartbeat(Trial *trial, const Task *task)
{
	return work_heartbeat(&trial->world->transition, task, ONE_OF(trial, OWNERS), refusal(trial->world));
}

static bool block(Trial *trial, const Task *task)
{
	return work_block(&trial->world->transition, task, "no way", NULL, refusal(trial->world));
}

static bool hold(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	Hold begun = { .kind = (HoldKind)(HOLD_WAIT + roll(trial, 3)), .reason = "because" };
	if (begun.kind == HOLD_WAIT)
		begun.until_ms = trial->world->transition.facts.now_ms + (1 + roll(trial, 30)) * HOUR_MS;
	return holds_begin(&trial->world->transition, &begun, refusal(trial->world));
}

static bool resume(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	return holds_resume(&trial->world->transition, one_in(trial, 2) ? "yes" : NULL, refusal(trial->world));
}

static bool approve(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	return holds_approve_gate(&trial->world->transition, "go", refusal(trial->world));
}

static bool idle(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	pass_time(trial->world, roll(trial, 45) * MINUTE_MS);
	return true;
}

static bool decide(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	World *world = trial->world;
	g_autofree char *reason = NULL;
	Outcome outcome = next_outcome(world->state, &world->transition.facts, &reason);
	if (outcome != world->state->outcome)
		lifecycle_end(&world->transition, outcome, reason, NULL);
	return outcome != OUTCOME_RUNNING;
}

static bool cancel(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	if (trial->outcome == OUTCOME_RUNNING && one_in(trial, 5))
		lifecycle_end(&trial->world->transition, OUTCOME_CANCELLED, "enough", "cancel");
	return true;
}

static bool amend(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	World *world = trial->world;
	g_autofree char *changes = random_contract(trial, world->state->iterations + MAX_TASKS);
	g_autoptr(Contract) contract = contract_with(changes);
	int64_t iterations = world->state->iterations, tokens = world->state->usage.tokens;
	if (!lifecycle_amend(&world->transition, contract, "go on", refusal(world)))
		return false;
	g_assert_true(trial->outcome != OUTCOME_SUCCEEDED && trial->outcome != OUTCOME_CANCELLED);
	g_assert_true(world->state->iterations == iterations && world->state->usage.tokens == tokens);
	trial->outcome = OUTCOME_RUNNING;
	return true;
}

/* As a runner does: an attempt that can no longer be recorded is still charged. */
static bool end_a_call(Trial *trial, G_GNUC_UNUSED const Task *any)
{
	World *world = trial->world;
	const Attempt *attempt = state_running_attempt(world->state, NULL);
	if (!attempt)
		return false;
	const Task *task = contract_task(world->state->contract, attempt->task);
	AttemptReport report = { DRIVER_RUNNER, ROLE_WORKER, task, attempt->id, ATTEMPT_INTERRUPTED };
	edit(trial, task);
	attempt_charge_call(&world->transition, attempt->id, &(CallEnd){ .ending = "finished" });
	if (!record(trial, task))
		g_assert_true(attempt_end(&world->transition, &report, NULL));
	return true;
}

static bool work(Trial *trial, const Task *task)
{
	if (state_task(trial->world->state, task)->lease_ms)
		return edit(trial, task) && record(trial, task);
	start_call(trial->world, task);
	return true;
}

static bool pass_gate(Trial *trial, const Step *step)
{
	const char *gate = step->gate ? step->gate : GATE_REVIEW;
	if (step->kind == STEP_VISUAL || !one_in(trial, 4))
		return sign(trial, gate, step->task);
	gates_skipped(&trial->world->transition, event_role_of_gate(gate), &(Usage){ .tokens = 1 });
	return true;
}

static bool take_step(Trial *trial, const Step *step)
{
	static bool (*const COMMANDS_BY_STEP[])(Trial *, const Task *) = {
		[STEP_DECIDE] = decide,   [STEP_PERSON] = resume,         [STEP_APPROVE] = approve,
		[STEP_BUSY] = end_a_call, [STEP_RESTORE] = restore,       [STEP_CLAIM] = claim,
		[STEP_WORK] = work,       [STEP_CHECKPOINT] = checkpoint, [STEP_RETRY] = retry,
	};
	switch (step->kind) {
	case STEP_DONE:
		return true;
	case STEP_WAIT:
		pass_time(trial->world, 30 * HOUR_MS);
		return true;
	case STEP_VERIFY:
		EACH (Predicate, predicate, step->predicates) {
			g_assert_null(state_predicate_closed_gate(trial->world->state, predicate));
			run_check(trial, predicate);
		}
		return true;
	case STEP_CLEANUP:
	case STEP_REVIEW:
	case STEP_VISUAL:
		return pass_gate(trial, step);
	default:
		return COMMANDS_BY_STEP[step->kind](trial, step->task);
	}
}

/* The core never asks for a step that it then refuses. */
static bool follow(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	World *world = trial->world;
	g_auto(Step) step = next_step(world->state, &world->transition.facts);
	if (!take_step(trial, &step))
		g_error("the step %s was refused: %s", STEP_NAMES[step.kind],
		        world->error ? world->error->message : "");
	return true;
}

/* As each command does, go on from what was stored. */
static bool reload(Trial *trial, G_GNUC_UNUSED const Task *task)
{
	json_auto_t *stored = state_to_json(trial->world->state);
	g_assert_true(state_load(trial->world->state, stored));
	return true;
}

static void run_random_command(Trial *trial)
{
	static const struct {
		bool (*run)(Trial *, const Task *);
		int weight;
		bool beside_an_agent; /* the others are refused while a runner lives */
	} TABLE[] = {
		{ follow, 40, true },     { claim, 8 },         { edit, 6, true },   { record, 8 },
		{ verify, 6, true },      { checkpoint, 4 },    { retry, 2 },        { sign_any, 2 },
		{ heartbeat, 1, true },   { block, 1, true },   { hold, 1, true },   { resume, 2, true },
		{ approve, 1, true },     { idle, 3, true },    { decide, 2 },       { amend, 2 },
		{ spoil_a_log, 1, true }, { restore, 2, true }, { cancel, 1, true }, { end_a_call, 2, true },
		{ reload, 5, true },
	};
	const State *state = trial->world->state;
	size_t row = 0;
	for (int left = roll(trial, 100); left >= TABLE[row].weight; row++)
		left -= TABLE[row].weight;
	if (state_running_attempt(state, NULL) && !TABLE[row].beside_an_agent)
		return;
	int64_t seq = state->seq;
	if (!TABLE[row].run(trial, state->contract->tasks->pdata[roll(trial, (int)state->contract->tasks->len)]))
		g_assert_cmpint(state->seq, ==, seq);
}

/* NOLINTBEGIN(bugprone-signal-handler): an assertion has failed, and the test is over */
static void print_failed_trial(G_GNUC_UNUSED int signal_number)
{
	const json_t *events = current_trial->world->transition.events;
	for (size_t i = 0; i < json_array_size(events); i++) {
		g_autofree char *line = json_line(json_array_get(events, i));
		g_printerr("%s", line);
	}
	g_printerr("seed %u\n", current_seed);
}
/* NOLINTEND(bugprone-signal-handler) */

static Outcome run_trial(guint32 seed)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
	Trial trial = { .dice = dice };
	g_autofree char *changes = random_contract(&trial, 0);
	g_autoptr(World) world = world_new(changes);
	trial.world = world;
	current_trial = &trial;
	current_seed = seed;
	show_tree(&trial);
	for (int left = roll(&trial, COMMANDS); left > 0; left--) {
		run_random_command(&trial);
		show_tree(&trial);
		assert_invariants(&trial);
	}
	int64_t steps_left = STEPS_PER_ITERATION * (world->state->contract->limits.max_iterations + MAX_TASKS);
	for (; world->state->outcome == OUTCOME_RUNNING; steps_left--) {
		g_assert_cmpint(steps_left, >, 0);
		follow(&trial, NULL);
		show_tree(&trial);
		assert_invariants(&trial);
	}
	for (int part = 0; part < PARTS; part++)
		g_free(trial.passed_on[part]);
	g_free(trial.reviewed);
	g_free(trial.scored);
	g_strfreev(trial.claimed);
	return trial.outcome;
}

static void test_random_goals(void)
{
	const char *wanted = g_getenv("RAPHAEL_TEST_SEEDS");
	guint32 seeds = wanted ? (guint32)g_ascii_strtoull(wanted, NULL, 10) : SEEDS;
	guint32 ended[OUTCOME_CANCELLED + 1] = { 0 };
	(void)signal(SIGABRT, print_failed_trial);
	for (guint32 seed = 1; seed <= seeds; seed++)
		ended[run_trial(seed)]++;
	(void)signal(SIGABRT, SIG_DFL);
	/* The properties would say little if the trials never got anywhere. */
	for (Outcome outcome = OUTCOME_SUCCEEDED; outcome <= OUTCOME_CANCELLED; outcome++) {
		g_test_message("%s: %u", OUTCOME_NAMES[outcome], ended[outcome]);
		g_assert_cmpuint(ended[outcome], >=, seeds / 50);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/core/properties/random-goals", test_random_goals);
	return g_test_run();
}
