#include "steps/commits.h"

#include "base/text.h"
#include "core/evidence.h"
#include "core/lifecycle.h"
#include "tree/commit.h"

enum {
	SUBJECT_MAX_BYTES = 72,
};

static char *compose_message(const Goal *goal, const Task *task)
{
	const State *state = goal->state;
	const Contract *contract = state->contract;
	g_autofree char *about =
	        g_strstrip(g_strdup(task && contract->tasks->len > 1 ? task->deliverable : contract->objective));
	about[strcspn(about, "\r\n")] = '\0';
	g_autofree char *subject = text_preview(about, SUBJECT_MAX_BYTES);
	GString *message = g_string_new(subject);
	g_string_append_printf(message, "\n\nRaphael-Goal: %s\n", contract->goal_id);
	if (task)
		g_string_append_printf(message, "Raphael-Task: %s\n", task->id);
	g_string_append_printf(message, "Raphael-Fingerprint: %s\n", goal_scan(goal)->fingerprint);
	const GPtrArray *predicates = task ? task->predicates : contract->predicates;
	EACH (Predicate, predicate, predicates)
		if (evidence_status(state, &goal->transition.facts, predicate) == EVIDENCE_PASSED)
			g_string_append_printf(message, "Raphael-Evidence: %s sha256:%s\n", predicate->id,
			                       state_predicate(state, predicate)->evidence.log_sha256);
	return g_string_free(message, false);
}

void commits_make(Goal *goal, const Task *task)
{
	g_autofree char *message = compose_message(goal, task);
	g_auto(GStrv) left_out = NULL;
	g_autoptr(GError) fault = NULL;
	g_autofree char *id = commit_changes(goal_tree(goal), goal_scan(goal),
	                                     task ? task->scope : (char *[]){ ".", NULL }, message, &left_out, &fault);
	g_autofree char *named = strings_summary(left_out, SHOWN_PATHS);
	lifecycle_committed(&goal->transition, task, text_is_empty(id) ? NULL : id, left_out,
	                    id ? NULL : fault->message);
	if (!id)
		goal_say(goal, "warning: the work is in the tree, but is not committed: %s", fault->message);
	else if (*id)
		goal_say(goal, "committed %.12s", id);
	if (strings_count(left_out))
		goal_say(goal,
		         "not committed, for they held your own uncommitted work or lie in another repository: %s",
		         named);
}

void commits_make_due(Goal *goal)
{
	while (true) {
		g_auto(Step) step = next_commit(goal->state, &goal->transition.facts);
		if (step.kind != STEP_COMMIT)
			return;
		commits_make(goal, step.task);
	}
}
