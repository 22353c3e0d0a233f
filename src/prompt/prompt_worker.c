#include "prompt/prompt.h"

#include "base/assets.h"
#include "base/text.h"
#include "core/best.h"
#include "core/budget.h"
#include "core/holds.h"
#include "core/list_rules.h"
#include "core/scope.h"
#include "goal/verify.h"
#include "output/output.h"
#include "prompt/list_parts.h"
#include "prompt/parts.h"
#include "prompt/undone_work.h"
#include "store/logs.h"

#include <inttypes.h>

#define INBOX_MAX_BYTES (10 * KIB)

enum {
	SHOWN_CHANGES = 60,
	SHOWN_LOGS = 3,
	TEMPLATE_BYTES = 3000, /* with the role, and the sections that most prompts have */
	SHOWN_TESTS = 20,
};

/* Messages that do not fit wait for the next prompt. */
char *prompt_inbox(const Goal *goal, const Task *task, int64_t *inbox_seq)
{
	GString *list = g_string_new(NULL);
	*inbox_seq = 0;
	EACH (Message, message, goal->state->inbox) {
		if (!holds_message_is_for(message, task))
			continue;
		if (list->len && list->len + strlen(message->text) + strlen("- \n") > INBOX_MAX_BYTES)
			break;
		g_string_append_printf(list, "- %s\n", message->text);
		*inbox_seq = message->seq;
	}
	return g_string_free(list, false);
}

static void add_violations(Parts *parts, const Goal *goal)
{
	const Facts *facts = &goal->transition.facts;
	g_auto(GStrv) violations = scope_violations(goal->state, facts);
	g_autoptr(GString) list = g_string_new(NULL);
	for (size_t i = 0; violations[i] && i < SHOWN_PATHS; i++) {
		bool is_new = strings_contain(facts->tree.added, violations[i]);
		const char *why = scope_objection(goal->state, violations[i], is_new);
		if (!why && list_holds_path(goal->state->contract, violations[i]))
			why = "the task list: it may only be ticked";
		g_string_append_printf(list, "- %s (%s)\n", violations[i],
		                       why ? why : "guarded: lines may only be added");
	}
	if (strings_count(violations) > SHOWN_PATHS)
		g_string_append(list, "- and more, which `raphael status` lists\n");
	parts_add(parts, "violations", list->str, 3 * KIB);
}

static void list_paths(GString *out, const char *label, char *const *paths)
{
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	if (*paths)
		g_string_append_printf(out, "- %s: %s\n", label, text_equal(named, ".") ? "the whole project" : named);
}

static void add_scope(Parts *parts, const Contract *contract, const Task *task)
{
	g_autoptr(GString) list = g_string_new(NULL);
	list_paths(list, "You may change", task->scope);
	list_paths(list, "Prohibited", contract->scope.prohibited);
	list_paths(list, "Frozen (existing files that match may not change or go; new ones may be added)",
	           contract->scope.frozen);
	list_paths(
	        list,
	        contract->gates.review == REVIEW_NONE
	                ? "Guarded (existing test files may not change or go; new ones may be added)"
	                : "Guarded (in an existing test file that holds a failing test, lines may only be added; any "
	                  "edit to such files is reviewed)",
	        contract->scope.guarded);
	parts_add(parts, "scope", list->str, 3 * KIB);
}

static void add_budget(Parts *parts, const Goal *goal)
{
	const State *state = goal->state;
	const Limits *limits = &state->contract->limits;
	int64_t time_ms = budget_time_left_ms(state, &goal->transition.facts);
	g_autoptr(GString) left = g_string_new(NULL);
	g_string_printf(left, "%" PRId64 " of the goal's %" PRId64 " iterations, this one included",
	                limits->max_iterations - state->iterations, limits->max_iterations);
	g_autofree char *time = time_ms < INT64_MAX ? clock_format_duration(time_ms) : NULL;
	if (time)
		g_string_append_printf(left, "; %s of time", time);
	if (limits->max_tokens)
		g_string_append_printf(left, "; %" PRId64 " tokens", limits->max_tokens - state->usage.tokens);
	if (limits->max_cost_micros)
		g_string_append_printf(left, "; %g to spend",
		                       (double)(limits->max_cost_micros - state->usage.cost_micros) / MICROS);
	parts_add(parts, "budget", left->str, KIB);
}

static void add_reopening(Parts *parts, const TaskState *task_state)
{
	g_autoptr(GString) text = g_string_new(task_state->reason);
	EACH_STRING (finding, task_state->findings)
		g_string_append_printf(text, "\n- %s", finding);
	parts_add(parts, "reopened", text->str, 5 * KIB);
}

static void describe_failure(GString *out, const Goal *goal, const Predicate *predicate, size_t max_bytes)
{
	const Evidence *evidence = &state_predicate(goal->state, predicate)->evidence;
	g_autofree char *description = verify_describe(predicate, evidence);
	g_autofree char *headline = text_preview(description, LINE_MAX_BYTES);
	bool fresh = text_equal(evidence->fingerprint, goal->transition.facts.tree.fingerprint);
	g_string_append_printf(out, "%s%s %s%s\n", out->len ? "\n" : "", predicate->id, headline,
	                       fresh ? "" : ", on an earlier tree");
	if (predicate->hidden) {
		g_string_append(out,
		                "Its command and its output are kept from you. Meet the whole objective, and not only "
		                "the checks that you can see.\n");
		return;
	}
	g_autofree char *failing = verify_name_failing(evidence, SHOWN_TESTS);
	g_autofree char *names = failing ? text_clip(failing, 2 * KIB) : NULL;
	if (names)
		g_string_append_printf(out, "%s\n", names);
	g_autoptr(GString) log = logs_read(goal->store->folder, evidence);
	size_t framing = strlen(headline) + LINE_MAX_BYTES + (names ? strlen(names) : 0);
	if (!log || !log->len || max_bytes <= framing)
		return;
	g_autofree char *part = output_failing_part(log->str, log->len, max_bytes - framing);
	parts_fence(out, part);
}

char *prompt_failures(const Goal *goal, const GPtrArray *predicates, size_t max_bytes)
{
	g_autoptr(GPtrArray) failing = g_ptr_array_new();
	EACH (Predicate, predicate, predicates)
		if (state_predicate(goal->state, predicate)->evidence.status > EVIDENCE_PASSED &&
		    failing->len < SHOWN_LOGS)
			g_ptr_array_add(failing, predicate);
	GString *text = g_string_new(NULL);
	EACH (Predicate, predicate, failing)
		describe_failure(text, goal, predicate, max_bytes / failing->len);
	return g_string_free(text, false);
}

static void add_failures(Parts *parts, const Goal *goal, const Task *task)
{
	size_t max_bytes = MIN(12 * KIB, parts->room);
	g_autofree char *own = prompt_failures(goal, task->predicates, max_bytes);
	bool reopened_for_another = !*own && state_task(goal->state, task)->reason;
	g_autofree char *others =
	        reopened_for_another ? prompt_failures(goal, goal->state->contract->predicates, max_bytes) : NULL;
	parts_add(parts, "failures", others ? others : own, max_bytes);
}

static void add_changes(Parts *parts, const Goal *goal)
{
	static const char *const SUFFIXES[] = {
		[TREE_ADDED] = " (new)", [TREE_MODIFIED] = "", [TREE_DELETED] = " (deleted)"
	};
	const GPtrArray *changes = goal_scan(goal)->changes;
	g_autoptr(GString) list = g_string_new(NULL);
	for (guint i = 0; i < MIN(changes->len, SHOWN_CHANGES); i++) {
		const TreeChange *change = changes->pdata[i];
		g_autofree char *path = text_preview(change->path, LINE_MAX_BYTES);
		g_string_append_printf(list, "%s%s%s", i ? ", " : "", path, SUFFIXES[change->kind]);
	}
	if (changes->len > SHOWN_CHANGES)
		g_string_append_printf(list, ", and %u more", changes->len - SHOWN_CHANGES);
	parts_add(parts, "changed", list->str, 2 * KIB);
}

static void add_setbacks(Parts *parts, const Goal *goal, const Task *task)
{
	g_autoptr(GString) list = g_string_new(NULL);
	EACH (Predicate, predicate, task->predicates) {
		const PredicateState *history = state_predicate(goal->state, predicate);
		bool is_fresh = text_equal(history->evidence.fingerprint, goal->transition.facts.tree.fingerprint);
		if (history->setback && is_fresh && !predicate->hidden)
			g_string_append_printf(list, "- %s\n", history->setback);
	}
	parts_add(parts, "setbacks", list->str, KIB);
}

/* `restore` acts on the project's own tree, so a worker in a copy is not told of it. */
static void add_ways_back(Parts *parts, const Goal *goal)
{
	const State *state = goal->state;
	if (state->runner && (state->run_options.parallel.value > 1 || state->run_options.best_of.value > 1))
		return;
	json_set_text(parts->values, "may_restore", "yes");
	if (!state->best.snapshot || text_equal(state->best.fingerprint, goal->transition.facts.tree.fingerprint))
		return;
	g_autofree char *name = best_name(state);
	json_set_text(parts->values, "best", name);
}

static char *render(Parts *parts, Goal *goal, const Task *task, int64_t *inbox_seq)
{
	const State *state = goal->state;
	const TaskState *task_state = state_task(state, task);
	json_set_text(parts->values, "is_retry", task_state->stalls ? "yes" : "");
	add_budget(parts, goal);
	g_autofree char *inbox = prompt_inbox(goal, task, inbox_seq);
	parts_add(parts, "inbox", inbox, INBOX_MAX_BYTES);
	add_scope(parts, state->contract, task);
	parts_add_checks(parts, task->predicates, 3 * KIB);
	json_set_text(parts->values, "clean", state->contract->gates.clean ? "yes" : "");
	json_set_text(parts->values, "repro", state->contract->gates.repro ? "yes" : "");
	add_violations(parts, goal);
	parts_add_task(parts, state->contract, task, MIN(10 * KIB, MAX(parts->room / 2, KIB)));
	add_reopening(parts, task_state);
	add_ways_back(parts, goal);
	if (task_state->signature)
		add_setbacks(parts, goal, task);
	parts_add_plan(parts, state->contract, task_state->signature ? 8 * KIB : 3 * KIB);
	add_failures(parts, goal, task);
	parts_add_awaited_tests(parts, state, task);
	parts_add_undone_work(parts, goal, task);
	parts_add(parts, "patch", task_state->patch, KIB);
	parts_add_latest(parts, "history", task_state->history, 3 * KIB);
	add_changes(parts, goal);
	parts_add_finished(parts, goal);
	parts_add_latest(parts, "notes", state->notes, 5 * KIB);
	return asset_render("assets/prompts/worker.md", parts->values);
}

char *prompt_for_worker(Goal *goal, const Task *task, int64_t *inbox_seq)
{
	g_auto(Parts) parts = parts_begin(goal, "worker");
	return render(&parts, goal, task, inbox_seq);
}

char *prompt_for_worker_in_short(Goal *goal, const Task *task, size_t max_bytes, const char *whole_path)
{
	g_auto(Parts) parts = parts_begin(goal, "worker");
	int64_t inbox_seq = 0;
	parts_shrink(&parts, max_bytes - TEMPLATE_BYTES);
	parts_add(&parts, "whole", whole_path, 2 * KIB);
	return render(&parts, goal, task, &inbox_seq);
}
