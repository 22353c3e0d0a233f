#include "prompt/prompt.h"

#include "base/assets.h"
#include "base/text.h"
#include "core/evidence.h"
#include "goal/actions.h"
#include "goal/tree_doubts.h"
#include "goal/verify.h"
#include "prompt/list_parts.h"
#include "prompt/parts.h"

#include <inttypes.h>

#define PATCH_FILE_MAX_BYTES (4 * MIB)

static void add_all_tasks(Parts *parts, const Contract *contract)
{
	g_autoptr(GString) list = g_string_new(NULL);
	EACH (Task, task, contract->tasks) {
		bool repeats_objective = parts_task_repeats_objective(contract, task);
		if (repeats_objective && contract->tasks->len == 1 && !*task->criteria)
			return;
		g_autofree char *deliverable =
		        text_preview(repeats_objective ? "the objective" : task->deliverable, KIB);
		g_string_append_printf(list, "- %s: %s\n", task->id, deliverable);
		EACH_STRING (criterion, task->criteria)
			g_string_append_printf(list, "  - %s\n", criterion);
	}
	parts_add(parts, "tasks", list->str, 8 * KIB);
}

static void describe_baseline(GString *list, const CheckBaseline *baseline)
{
	if (!baseline->taken)
		return;
	g_string_append_printf(list, "  %s: %s", baseline->before_any_change ? "before any work" : "when it first ran",
	                       baseline->failed ? "failed" : "passed");
	if (baseline->measure.tests_run)
		g_string_append_printf(list, " (%" PRId64 " of %" PRId64 " tests pass)", baseline->measure.tests_passed,
		                       baseline->measure.tests_run);
	if (baseline->measure.by_metric && baseline->measure.known)
		g_string_append_printf(list, " (measure %.15g)", (double)baseline->measure.micros / MICROS);
	g_autofree char *named = strings_summary(baseline->failing.names, SHOWN_PATHS);
	g_autofree char *shown = text_preview(named, KIB);
	g_string_append_printf(list, "%s%s\n", *shown ? "; failing: " : "", shown);
}

static void add_evidence(Parts *parts, const Goal *goal, const GPtrArray *predicates)
{
	g_autoptr(GString) list = g_string_new(NULL);
	EACH (Predicate, predicate, predicates) {
		const PredicateState *history = state_predicate(goal->state, predicate);
		bool fresh = evidence_status(goal->state, &goal->transition.facts, predicate) != EVIDENCE_NONE;
		g_autofree char *command = text_shell_line(predicate->command);
		g_autofree char *result = fresh ? verify_describe(predicate, &history->evidence) : g_strdup("not run");
		g_autofree char *failing = fresh ? verify_name_failing(&history->evidence, SHOWN_PATHS) : NULL;
		g_string_append_printf(list, "- %s (%s): %s\n", predicate->id, predicate->hidden ? "hidden" : command,
		                       result);
		if (failing)
			g_string_append_printf(list, "  %s\n", failing);
		if (!predicate->hidden)
			describe_baseline(list, &history->baseline);
	}
	parts_add(parts, "evidence", list->str, 4 * KIB);
}

static bool add_doubts(Parts *parts, Goal *goal, GError **error)
{
	g_autoptr(GPtrArray) doubts = goal_doubts(goal, error);
	g_autoptr(GString) list = g_string_new(NULL);
	EACH (Doubt, doubt, doubts)
		g_string_append_printf(list, "- %s%s: %s\n", doubt->path ? "" : "the check ",
		                       doubt->path ? doubt->path : doubt->check, doubt->reason);
	parts_add(parts, "doubts", list->str, 3 * KIB);
	return doubts != NULL;
}

static bool add_diff_file(Parts *parts, Goal *goal, GError **error)
{
	g_autofree char *path = goal_path(goal, "review.patch");
	g_autofree char *whole = goal_diff_text(goal, goal->state->baseline, NULL, PATCH_FILE_MAX_BYTES, error);
	parts_add(parts, "diff_file", path, 2 * KIB);
	return whole && file_write(path, whole, strlen(whole), error);
}

/* A task's review shows every change since the last checkpoint, in its scope or not, so that none goes unseen. */
static bool add_diff(Parts *parts, Goal *goal, const Task *task, GError **error)
{
	const State *state = goal->state;
	const char *since = task && !state_task(state, task)->ever_verified ? state->last_snapshot : NULL;
	g_autofree char *diff = goal_diff_text(goal, since ? since : state->baseline, NULL, parts->room - KIB, error);
	if (!diff)
		return false;
	g_autoptr(GString) fenced = g_string_new(*diff ? NULL : "Nothing has changed.");
	if (*diff)
		parts_fence(fenced, diff);
	json_set_text(parts->values, "extent",
	              since ? "the changes since the last verified task" : "the changes since the goal began");
	parts_add(parts, "diff", fenced->str, parts->room);
	return true;
}

static char *render_review(Parts *parts, Goal *goal, const Task *task, GError **error)
{
	const Contract *contract = goal->state->contract;
	if (task) {
		parts_add_task(parts, contract, task, 8 * KIB);
		parts_add_latest(parts, "findings", state_task(goal->state, task)->findings, 2 * KIB);
	} else {
		add_all_tasks(parts, contract);
	}
	parts_add_latest(parts, "messages", goal->state->messages, 4 * KIB);
	add_evidence(parts, goal, task ? task->predicates : contract->predicates);
	parts_add_plan(parts, contract, 10 * KIB);
	if (!add_doubts(parts, goal, error) || !add_diff_file(parts, goal, error) ||
	    !add_diff(parts, goal, task, error))
		return NULL;
	return asset_render("assets/prompts/reviewer.md", parts->values);
}

char *prompt_for_reviewer(Goal *goal, const Task *task, const char *fault, GError **error)
{
	g_auto(Parts) parts = parts_begin(goal, "verifier");
	parts_add(&parts, "fault", fault, KIB);
	json_set_text(parts.values, "answers", "yes");
	return render_review(&parts, goal, task, error);
}

/* In a file, so that it reaches the Verifier as it is, and not as the author of the work retells it. */
static char *write_brief(Goal *goal, const Task *task, GError **error)
{
	g_auto(Parts) parts = parts_begin(goal, "verifier");
	json_set_text(parts.values, "signs", "yes");
	g_autofree char *brief = render_review(&parts, goal, task, error);
	g_autofree char *path = goal_path(goal, "review.md");
	if (!brief || !file_write(path, brief, strlen(brief), error))
		return NULL;
	return g_steal_pointer(&path);
}

char *prompt_for_cleanup(const Goal *goal)
{
	g_auto(Parts) parts = parts_begin(goal, NULL);
	g_autoptr(GString) files = g_string_new(NULL);
	EACH (TreeChange, change, goal_scan(goal)->changes)
		if (change->kind != TREE_DELETED)
			g_string_append_printf(files, "- %s\n", change->path);
	parts_add_checks(&parts, goal->state->contract->predicates, 4 * KIB);
	parts_add(&parts, "files", files->len ? files->str : "None.", parts.room);
	return asset_render("assets/prompts/cleanup.md", parts.values);
}

char *prompt_for_session_gate(Goal *goal, const Step *step, int64_t *inbox_seq, GError **error)
{
	const Contract *contract = goal->state->contract;
	json_auto_t *values = json_object();
	if (step->kind == STEP_PLAN) {
		g_autofree char *plan = prompt_for_planner(contract, goal->root, NULL, NULL);
		json_set_text(values, "plan", plan);
	} else if (step->kind == STEP_CLEANUP) {
		g_autofree char *cleanup = prompt_for_cleanup(goal);
		json_set_text(values, "cleanup", cleanup);
	} else {
		g_autofree char *brief = write_brief(goal, step->task, error);
		if (!brief)
			return NULL;
		json_set_text(values, "brief", brief);
	}
	g_autofree char *inbox = prompt_inbox(goal, step->task, inbox_seq);
	json_set_text(values, "goal", contract->goal_id);
	json_set_text(values, "task", step->task ? step->task->id : NULL);
	json_set_text(values, "inbox", inbox);
	return asset_render("assets/prompts/session-gate.md", values);
}
