/*
 * A runner under --keep-best, --best-of and --optimistic, on random contracts, with agents that end in any order and
 * with kills and holds between any two steps. A tree is one digit for each file, and is its own snapshot and
 * fingerprint. RAPHAEL_TEST_SEEDS=N tries more seeds; a failure prints its seed and journal.
 *
 *	every call is counted, within the limit     start_worker(), assert_ending()
 *	workers keep their distance                 assert_workers_are_apart()
 *	nothing meets a tree that is half merged    take_step()
 *	what is taken out leaves no trace           switch_tree()
 *	--optimistic lets in only verified work     accept_merge()
 *	a round is one stall at most                assert_stalls_are_fair()
 *	the ratchet ends on the best                assert_ending()
 *	success is earned, and there is an end      assert_ending(), run_trial()
 *	the journal replays alike                   world_free(), kill_runner()
 */
#include "core_fixture.h"

#include "core/best.h"
#include "core/rounds.h"

enum {
	SEEDS = 1500,
	MAX_TASKS = 4,      /* task N works on file N, which check N reads */
	SHARED = MAX_TASKS, /* any task may write this file, and two that do so at once conflict */
	FROZEN,
	FILE_COUNT,
	MAX_WORKERS = 16,
	STEPS_PER_ITERATION = 60,
};

#define BASELINE "111100"
#define MENDED '3'
#define FRAGILE '4' /* mended too, but with two such files every check fails */

static const char *const FILES[] = { "src/t0/f", "src/t1/f", "src/t2/f", "src/t3/f", "src/shared", "src/frozen" };

typedef struct {
	char files[FILE_COUNT + 1];
} Files;

typedef struct {
	World *world;
	GRand *dice;
	RunOptions options;
	Files tree;
	Files before_merge;
	bool is_taken_out;
	bool has_own_scopes;
	char best_figure; /* of file 0, among the trees that the ratchet has had no reason to refuse */
	int64_t calls;
	int mishaps_left;
} Trial;

static const Trial *current_trial;
static guint32 current_seed;
static guint steps_taken[STEP_SWITCH + 1];

static int roll(const Trial *trial, int count)
{
	return g_rand_int_range(trial->dice, 0, count);
}

static bool one_in(const Trial *trial, int count)
{
	return roll(trial, count) == 0;
}

static char *random_contract(Trial *trial)
{
	static const char *const REVIEWS[] = { "final", "each-task" };
	int tasks = one_in(trial, 3) ? 1 : 1 + roll(trial, MAX_TASKS);
	trial->has_own_scopes = one_in(trial, 3);
	GString *text = g_string_new("'scope':{'allowed':['src'],'frozen':['src/frozen']},'predicates':[");
	for (int i = 0; i < tasks; i++)
		g_string_append_printf(text, "%s{'id':'p%d','command':['check']%s}", i ? "," : "", i,
		                       one_in(trial, 4) ? ",'metric':{'pattern':'(.)','direction':'min','target':0}"
		                                        : "");
	g_string_append(text, "],'tasks':[");
	for (int i = 0; i < tasks; i++) {
		g_autofree char *scope = trial->has_own_scopes ? g_path_get_dirname(FILES[i]) : g_strdup("src");
		g_string_append_printf(text, "%s{'id':'t%d','deliverable':'x','scope':['%s'],'predicate_ids':['p%d']",
		                       i ? "," : "", i, scope, i);
		if (i && one_in(trial, 4))
			g_string_append_printf(text, ",'depends_on':['t%d']", roll(trial, i));
		g_string_append(text, one_in(trial, 5) ? ",'resources':['database']}" : "}");
	}
	g_string_append_printf(text, "],'gates':{'cleanup':%s", one_in(trial, 5) ? "true" : "false");
	if (one_in(trial, 2))
		g_string_append_printf(text, ",'review':'%s'", REVIEWS[roll(trial, 2)]);
	g_string_append_printf(text,
	                       "},'limits':{'max_iterations':%d,'max_workers':%d,'max_stalls':%d,'max_repeats':%d",
	                       1 + roll(trial, 30), 1 + roll(trial, 4), 1 + roll(trial, 8), 2 + roll(trial, 6));
	if (one_in(trial, 4))
		g_string_append_printf(text, ",'max_task_stalls':%d", 1 + roll(trial, 3));
	if (one_in(trial, 5))
		g_string_append_printf(text, ",'max_recoveries':%d", 1 + roll(trial, 4));
	if (one_in(trial, 5))
		g_string_append_printf(text, ",'max_tokens':%d", 1 + roll(trial, 15));
	return g_string_free(g_string_append_c(text, '}'), false);
}

/* Plain --parallel is left out: it merges nothing. */
static void choose_options(Trial *trial)
{
	RunOptions *options = &trial->options;
	options->optimistic = (FlagOption){ one_in(trial, 2), ORIGIN_TYPED };
	options->best_of = (CountOption){ one_in(trial, 2) ? 2 + roll(trial, 3) : 1, ORIGIN_TYPED };
	options->keep_best = (FlagOption){ one_in(trial, 2), ORIGIN_TYPED };
	bool is_parallel = options->optimistic.value || (options->best_of.value > 1 && one_in(trial, 2));
	options->parallel = (CountOption){ is_parallel ? 2 + roll(trial, 3) : 1, ORIGIN_TYPED };
}

/* The model of the project */

static Files files_of(const char *snapshot)
{
	Files tree;
	g_strlcpy(tree.files, g_str_equal(snapshot, "snapshot") ? BASELINE : snapshot, sizeof tree.files);
	return tree;
}

/* False if some file conflicts. That one stays as it is. */
static bool merge_files(Files *onto, const char *from, const char *to)
{
	Files base = files_of(from), theirs = files_of(to);
	bool fits = true;
	for (int file = 0; file < FILE_COUNT; file++) {
		if (onto->files[file] == base.files[file])
			onto->files[file] = theirs.files[file];
		else if (theirs.files[file] != base.files[file] && theirs.files[file] != onto->files[file])
			fits = false;
	}
	return fits;
}

static bool check_passes(const Files *tree, size_t index)
{
	int fragile = 0;
	for (int file = 0; file < MAX_TASKS; file++)
		fragile += tree->files[file] == FRAGILE;
	return tree->files[index] >= MENDED && fragile < 2;
}

static void edit(const Trial *trial, Files *tree, const Task *task)
{
	if (!one_in(trial, 8))
		tree->files[task->index] = (char)(one_in(trial, 3) ? MENDED : '0' + roll(trial, 5));
	if (!trial->has_own_scopes && one_in(trial, 2))
		tree->files[SHARED] = (char)('0' + roll(trial, 10));
	tree->files[FROZEN] = one_in(trial, 15) ? '1' : '0';
}

static void look(Trial *trial)
{
	World *world = trial->world;
	strings_set(&world->altered, NULL);
	for (int file = 0; file < FILE_COUNT; file++)
		if (trial->tree.files[file] != BASELINE[file])
			strings_add(&world->altered, FILES[file]);
	text_set(&world->fingerprint, trial->tree.files);
	world->transition.facts.snapshot = NULL;
	world_look(world);
}

/* What must hold */

static void assert_workers_are_apart(const Trial *trial)
{
	const State *state = trial->world->state;
	int64_t at_work = 0, on_database = 0;
	EACH (Task, task, state->contract->tasks) {
		if (!state_running_attempt(state, task) || !state_task(state, task)->round.is_open)
			continue;
		at_work++;
		on_database += *task->resources != NULL;
	}
	g_assert_cmpint(at_work, <=, MIN(state->contract->limits.max_workers, trial->options.parallel.value));
	g_assert_cmpint(on_database, <=, 1);
}

static void assert_stalls_are_fair(const Trial *trial)
{
	int stalls[MAX_TASKS] = { 0 };
	bool is_open[MAX_TASKS] = { false };
	EACH_JSON (json, trial->world->transition.events) {
		g_auto(Event) event = { 0 };
		g_assert_true(event_from_json(&event, json));
		const Task *task = contract_task(trial->world->state->contract, event.task);
		if (task && (event.type == EVENT_ROUND_BEGAN || event.type == EVENT_ROUND_ENDED)) {
			is_open[task->index] = event.type == EVENT_ROUND_BEGAN;
			stalls[task->index] = 0;
		}
		if (task && event.type == EVENT_STALLED && is_open[task->index])
			g_assert_cmpint(++stalls[task->index], <=, 1);
	}
}

static void assert_ending(const Trial *trial)
{
	const State *state = trial->world->state;
	g_assert_null(state_running_attempt(state, NULL));
	g_assert_null(state->switch_due.to);
	g_assert_cmpint(state->iterations, ==, trial->calls);
	assert_stalls_are_fair(trial);
	if (state->outcome == OUTCOME_SUCCEEDED) {
		EACH (Predicate, predicate, state->contract->predicates)
			g_assert_true(check_passes(&trial->tree, predicate->index));
		g_assert_cmpint(trial->tree.files[FROZEN], ==, '0');
	}
	if (trial->options.keep_best.value && state->contract->tasks->len == 1) {
		g_assert_cmpint(trial->tree.files[0], >=, trial->best_figure);
		g_assert_cmpint(trial->tree.files[FROZEN], ==, '0');
	}
}

static void assert_granted(const World *world, bool granted)
{
	g_assert_no_error(world->error);
	g_assert_true(granted);
}

/* The runner */

static void start_worker(Trial *trial, const Task *task, const char *start)
{
	const State *state = trial->world->state;
	EACH (Task, dependency, task->dependencies)
		g_assert_true(state_task(state, dependency)->ever_verified);
	g_assert_cmpint(state->hold.kind, ==, HOLD_NONE);
	attempt_start_call(&trial->world->transition, ROLE_WORKER, task, start);
	g_assert_cmpint(++trial->calls, <=, state->contract->limits.max_iterations);
}

static void begin_work(Trial *trial, const Task *task)
{
	World *world = trial->world;
	const State *state = world->state;
	Transition *transition = &world->transition;
	bool in_round = rounds_are_used(state) && (state->merge.task || scope_is_clean(state, &transition->facts));
	Files origin = state->merge.task ? files_of(state->merge.before) : trial->tree;
	work_release(transition, task, "a runner took it over");
	int64_t size = rounds_size(state, task);
	assert_granted(world, work_claim(transition, task, RUNNER_OWNER, 0, refusal(world)));
	if (!in_round) {
		start_worker(trial, task, NULL);
		return;
	}
	rounds_begin(transition, task, origin.files, size);
	for (int64_t i = 0; i < size && (!i || rounds_may_call(state, &transition->facts, task)); i++)
		start_worker(trial, task, origin.files);
}

static void end_worker(Trial *trial, const Attempt *attempt, AttemptEnding ending)
{
	World *world = trial->world;
	const Task *task = contract_task(world->state->contract, attempt->task);
	AttemptReport report = { DRIVER_RUNNER, ROLE_WORKER, task, attempt->id, ending, .text = "tried" };
	Files made = attempt->in_round ? files_of(attempt->snapshot) : trial->tree;
	edit(trial, &made, task);
	if (attempt->in_round) {
		report.snapshot = made.files;
		if (ending == ATTEMPT_FINISHED && made.files[FROZEN] != '0') {
			report.ending = ATTEMPT_FAILED;
			report.signature = "scope:1:frozen";
		}
	} else {
		trial->tree = made;
		look(trial);
		world->transition.facts.snapshot = trial->tree.files;
	}
	trial->calls -= ending == ATTEMPT_UNUSED;
	attempt_charge_call(&world->transition, attempt->id, &(CallEnd){ { .tokens = 1 }, .ending = "finished" });
	assert_granted(world, attempt_end(&world->transition, &report, refusal(world)));
}

static bool end_any_worker(Trial *trial)
{
	const Attempt *running[MAX_WORKERS];
	int count = 0;
	EACH (const Attempt, attempt, trial->world->state->attempts)
		if (attempt->call && count < MAX_WORKERS)
			running[count++] = attempt;
	if (count)
		end_worker(trial, running[roll(trial, count)], one_in(trial, 20) ? ATTEMPT_UNUSED : ATTEMPT_FINISHED);
	return count > 0;
}

static void interrupt_workers(Trial *trial)
{
	const State *state = trial->world->state;
	while (state_running_attempt(state, NULL))
		end_worker(trial, state_running_attempt(state, NULL), ATTEMPT_INTERRUPTED);
}

/* As the runner does while a check or a review of a merge takes its time. */
static void keep_busy(Trial *trial)
{
	World *world = trial->world;
	while (world->state->merge.task && one_in(trial, 2)) {
		end_any_worker(trial);
		const Task *task = next_task_beside_merge(world->state, &world->transition.facts);
		if (task)
			begin_work(trial, task);
	}
}

static void verify(Trial *trial, const GPtrArray *predicates)
{
	World *world = trial->world;
	g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(evidence_discard);
	EACH (const Predicate, predicate, predicates) {
		bool passes = check_passes(&trial->tree, predicate->index);
		Evidence *evidence = evidence_of(world, predicate->id, passes ? EVIDENCE_PASSED : EVIDENCE_FAILED);
		int64_t lacking = MAX(MENDED - trial->tree.files[predicate->index], !passes);
		evidence->measure = (Measure){ .known = true, .micros = lacking * MICROS };
		g_ptr_array_add(results, evidence);
		world->trusted[predicate->index] = true;
	}
	keep_busy(trial);
	progress_accept_evidence(&world->transition, results);
	look(trial);
	if (best_is_beaten(world->state, &world->transition.facts))
		best_take(&world->transition, trial->tree.files);
	if (!world->state->merge.is_trial && trial->tree.files[FROZEN] == '0')
		trial->best_figure = MAX(trial->best_figure, MIN(trial->tree.files[0], MENDED));
}

static void pass_gate(Trial *trial, const Step *step)
{
	World *world = trial->world;
	Role role = step->kind == STEP_REVIEW ? ROLE_REVIEWER : ROLE_CLEANUP;
	AttemptReport report = { DRIVER_RUNNER,
		                 role,
		                 step->task,
		                 .by = "critic",
		                 .approve = !one_in(trial, 3),
		                 .findings = (char *[]){ "amiss", NULL } };
	report.attempt = attempt_start_call(&world->transition, role, step->task, NULL)->id;
	const Task *beside = next_task_beside_merge(world->state, &world->transition.facts);
	if (beside)
		begin_work(trial, beside);
	attempt_charge_call(&world->transition, report.attempt, &(CallEnd){ .ending = "finished" });
	assert_granted(world, attempt_end(&world->transition, &report, refusal(world)));
}

static void merge(Trial *trial, const Task *task)
{
	Transition *transition = &trial->world->transition;
	const Candidate *candidate = rounds_next_candidate(transition->state, task);
	Files after = trial->before_merge = trial->tree;
	if (merge_files(&after, candidate->start, candidate->snapshot))
		rounds_merge(transition, task, trial->tree.files, after.files);
	else
		rounds_conflict(transition, task, (char *[]){ "src/shared", NULL });
}

static void accept_merge(const Trial *trial, const Task *task)
{
	const State *state = trial->world->state;
	if (rounds_are_optimistic(state) || state->merge.is_trial) {
		g_assert_cmpint(state_task(state, task)->status, ==, TASK_VERIFIED);
		g_assert_true(check_passes(&trial->tree, task->index));
	}
	rounds_accept(&trial->world->transition);
}

static void switch_tree(Trial *trial)
{
	const Switch *due = &trial->world->state->switch_due;
	g_assert_true(merge_files(&trial->tree, due->from, due->to));
	if (trial->is_taken_out)
		g_assert_cmpstr(trial->tree.files, ==, trial->before_merge.files);
	trial->is_taken_out = false;
	rounds_switched(&trial->world->transition, NULL, NULL);
}

static void decide(Trial *trial)
{
	World *world = trial->world;
	g_autofree char *reason = NULL;
	Outcome outcome = next_outcome(world->state, &world->transition.facts, &reason);
	g_assert_cmpint(outcome, !=, OUTCOME_RUNNING);
	lifecycle_end(&world->transition, outcome, reason, NULL);
	interrupt_workers(trial);
}

static void put_to_work(Trial *trial, const Task *task)
{
	const State *state = trial->world->state;
	bool has_room = rounds_are_used(state) && scope_is_clean(state, &trial->world->transition.facts);
	if (has_room || !end_any_worker(trial))
		begin_work(trial, task);
}

static void take_step(Trial *trial, const Step *step)
{
	World *world = trial->world;
	const State *state = world->state;
	Transition *transition = &world->transition;
	g_assert_cmpint(step->kind == STEP_SWITCH, ==, state->switch_due.to != NULL);
	steps_taken[step->kind]++;
	switch (step->kind) {
	case STEP_VERIFY:
		verify(trial, step->predicates);
		break;
	case STEP_CHECKPOINT:
		g_assert_true(work_may_checkpoint(transition, step->task, RUNNER_OWNER, NULL));
		work_checkpoint(transition, step->task, trial->tree.files);
		break;
	case STEP_RETRY: {
		const char *known = state_task(state, step->task)->signature;
		g_autofree char *signature = g_strdup(known ? known : "unknown");
		g_assert_true(work_retry(transition, step->task, signature, NULL, NULL));
		break;
	}
	case STEP_RESTORE:
		if (!work_blame_violations(transition, step->task) &&
		    !work_release_if_fell_short(transition, step->task))
			put_to_work(trial, step->task);
		break;
	case STEP_WORK:
	case STEP_CLAIM:
		if (!work_release_if_fell_short(transition, step->task))
			put_to_work(trial, step->task);
		break;
	case STEP_REVIEW:
	case STEP_CLEANUP:
		pass_gate(trial, step);
		break;
	case STEP_MERGE:
		merge(trial, step->task);
		break;
	case STEP_ACCEPT:
		accept_merge(trial, step->task);
		break;
	case STEP_TAKE_OUT:
		g_free(rounds_take_out(transition));
		trial->is_taken_out = state->switch_due.to != NULL;
		break;
	case STEP_SWITCH:
		switch_tree(trial);
		break;
	case STEP_DISCARD: {
		Files best = files_of(state->best.snapshot);
		best_discard(transition, best.files);
		break;
	}
	case STEP_KEEP:
		best_take(transition, trial->tree.files);
		break;
	case STEP_PERSON:
		if (!end_any_worker(trial))
			g_assert_true(holds_resume(transition, NULL, NULL));
		break;
	case STEP_BUSY:
		g_assert_true(end_any_worker(trial));
		break;
	default:
		g_assert_cmpint(step->kind, ==, STEP_DECIDE);
		decide(trial);
	}
}

/* The next runner has only what was stored. A switch may have written some of its files. */
static void kill_runner(Trial *trial)
{
	World *world = trial->world;
	const Switch *due = &world->state->switch_due;
	for (int file = 0; due->to && file < FILE_COUNT; file++)
		if (files_of(due->from).files[file] != files_of(due->to).files[file] && one_in(trial, 2))
			trial->tree.files[file] = files_of(due->to).files[file];
	json_auto_t *stored = state_to_json(world->state);
	g_assert_true(state_load(world->state, stored));
	if (due->to)
		switch_tree(trial);
	look(trial);
	interrupt_workers(trial);
	lifecycle_runner_started(&world->transition, &trial->options, (char *[]){ "agent", NULL }, NULL);
}

static void meet_mishap(Trial *trial)
{
	World *world = trial->world;
	const GPtrArray *tasks = world->state->contract->tasks;
	const Task *task = tasks->pdata[roll(trial, (int)tasks->len)];
	trial->mishaps_left--;
	if (one_in(trial, 2))
		kill_runner(trial);
	else if (one_in(trial, 3) && rounds_has_worker(world->state, task) &&
	         state_task(world->state, task)->status == TASK_ACTIVE)
		g_assert_true(work_block(&world->transition, task, "no way", NULL, NULL));
	else
		holds_pause(&world->transition, "%s", "for a while");
}

/* NOLINTBEGIN(bugprone-signal-handler): an assertion has failed, and the test is over */
static void print_failed_trial(G_GNUC_UNUSED int signal_number)
{
	EACH_JSON (event, current_trial->world->transition.events) {
		g_autofree char *line = json_line(event);
		g_printerr("%s", line);
	}
	g_printerr("seed %u\n", current_seed);
}
/* NOLINTEND(bugprone-signal-handler) */

static Outcome run_trial(guint32 seed)
{
	g_autoptr(GRand) dice = g_rand_new_with_seed(seed);
	Trial trial = { .dice = dice, .tree = { BASELINE } };
	g_autofree char *changes = random_contract(&trial);
	g_autoptr(World) world = world_new(changes);
	const State *state = world->state;
	trial.world = world;
	trial.mishaps_left = roll(&trial, 5);
	current_trial = &trial;
	current_seed = seed;
	choose_options(&trial);
	look(&trial);
	verify(&trial, state->contract->predicates);
	kill_runner(&trial);
	int64_t steps_left = STEPS_PER_ITERATION * (state->contract->limits.max_iterations + MAX_TASKS);
	for (; state->outcome == OUTCOME_RUNNING; steps_left--) {
		g_assert_cmpint(steps_left, >, 0);
		if (trial.mishaps_left && one_in(&trial, 15))
			meet_mishap(&trial);
		look(&trial);
		g_auto(Step) step = next_step(state, &world->transition.facts);
		take_step(&trial, &step);
		assert_workers_are_apart(&trial);
	}
	assert_ending(&trial);
	return state->outcome;
}

static void test_random_searches(void)
{
	const char *wanted = g_getenv("RAPHAEL_TEST_SEEDS");
	guint32 seeds = wanted ? (guint32)g_ascii_strtoull(wanted, NULL, 10) : SEEDS;
	guint32 ended[OUTCOME_CANCELLED + 1] = { 0 };
	(void)signal(SIGABRT, print_failed_trial);
	for (guint32 seed = 1; seed <= seeds; seed++)
		ended[run_trial(seed)]++;
	(void)signal(SIGABRT, SIG_DFL);
	/* The properties would say little if the trials never got anywhere. */
	for (Outcome outcome = OUTCOME_SUCCEEDED; outcome < OUTCOME_CANCELLED; outcome++)
		g_assert_cmpuint(ended[outcome], >=, seeds / 20);
	static const StepKind WANTED[] = { STEP_DISCARD, STEP_MERGE, STEP_ACCEPT, STEP_TAKE_OUT, STEP_SWITCH };
	for (size_t i = 0; i < G_N_ELEMENTS(WANTED); i++) {
		g_test_message("%s: %u", STEP_NAMES[WANTED[i]], steps_taken[WANTED[i]]);
		g_assert_cmpuint(steps_taken[WANTED[i]], >=, seeds / 20);
	}
}

int main(int argc, char **argv)
{
	g_test_init(&argc, &argv, NULL);
	g_test_add_func("/core/properties/random-searches", test_random_searches);
	return g_test_run();
}
