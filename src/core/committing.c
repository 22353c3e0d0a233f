#include "core/committing.h"

#include "base/path.h"
#include "base/text.h"
#include "core/gates.h"
#include "core/holds.h"
#include "core/list_rules.h"
#include "core/ownership.h"
#include "core/work.h"

enum {
	MAX_REWRITES = 2, /* a formatter settles at once; a hook that stamps the time never does */
	MAX_LISTED = 100,
};

bool committing_is_verified(const State *state, char *const *authors)
{
	EACH_STRING (id, authors) {
		const Task *author = contract_task(state->contract, id);
		if (author && state_task(state, author)->status != TASK_VERIFIED)
			return false;
	}
	return strings_count(authors) > 0;
}

bool committing_takes(const State *state, const Task *task, const char *path, char *const *authors)
{
	if (list_holds_path(state->contract, path)) /* it has only been ticked, or it would be a violation */
		return true;
	if (task && strings_count(authors))
		return committing_is_verified(state, authors);
	if (task)
		return path_within_any(path, task->scope);
	EACH_STRING (id, authors) {
		const Task *author = contract_task(state->contract, id);
		const TaskState *task_state = author ? state_task(state, author) : NULL;
		if (task_state && (task_state->status == TASK_BLOCKED || strings_count(task_state->findings)))
			return false;
	}
	return true;
}

char *committing_why_not_here(const State *state, const char *branch)
{
	if (text_equal(branch, state->head.branch))
		return NULL;
	return g_strdup_printf("the goal began on %s and commits only there, but the project is now on %s.",
	                       branch_label(state->head.branch), branch_label(branch));
}

void committing_end(Transition *transition, const Task *task, const char *commit, const char *fault)
{
	g_autofree char *text = fault ? text_clip(fault, TEXT_MAX_BYTES) : NULL;
	EMIT(transition, EVENT_COMMITTED, .task = task ? task->id : NULL, .key = commit, .text = text,
	     .fingerprint = transition->facts.tree.fingerprint);
}

void committing_rewritten(Transition *transition, const Task *task)
{
	if (transition->state->commits.rewrites < MAX_REWRITES)
		EMIT(transition, EVENT_COMMIT_REWRITTEN, .task = task ? task->id : NULL);
	else
		committing_end(transition, task, NULL,
		               "the files change each time that git's hooks run. --no-verify skips the hooks.");
}

/* The end of a hook's output says what failed. */
static char *last_part(const char *output)
{
	size_t length = strlen(output);
	const char *start = output + (length > TEXT_MAX_BYTES / 2 ? length - TEXT_MAX_BYTES / 2 : 0);
	return g_utf8_make_valid(start, -1);
}

static void refuse(Transition *transition, const Task *task, const char *why, const char *output, bool is_message)
{
	const Task *blamed = task ? task : work_last_task(transition->state);
	g_autofree char *printed = last_part(output);
	g_autofree char *finding = g_strdup_printf("%s%s%s", why, *printed ? ":\n" : "", printed);
	char *findings[] = { finding, NULL };
	EMIT(transition, EVENT_COMMIT_REFUSED, .task = blamed->id, .gate = GATE_COMMIT, .text = why,
	     .changed = is_message);
	gates_reject(transition, blamed,
	             &(GateRejection){ GATE_COMMIT, why, findings, finding, "mend what the hook complains of" });
}

void committing_refused(Transition *transition, const Task *task, const char *why, const char *output)
{
	refuse(transition, task, why, output, false);
}

void committing_message_refused(Transition *transition, const Task *task, const char *why, const char *output)
{
	g_autofree char *printed = last_part(output);
	g_autofree char *advice =
	        g_strconcat(printed, *printed ? "\n" : "",
	                    "This repository has rules for commit messages. Do not commit; begin your "
	                    "final message with a line that suits them: " COMMIT_SUBJECT_MARK "\"...\"",
	                    NULL);
	refuse(transition, task, why, advice, true);
	if (transition->state->contract->tasks->len > 1)
		holds_add_note(transition, advice);
}

bool committing_may_reword(const State *state)
{
	return !state->commits.message_refused;
}

static GStrv first_entries(char *const *strings)
{
	GStrv first = NULL;
	for (size_t i = 0; i < MAX_LISTED && strings[i]; i++) {
		g_autofree char *valid = g_utf8_make_valid(strings[i], -1);
		strings_add(&first, valid);
	}
	return first;
}

static bool same_strings(char *const *a, char *const *b)
{
	return a && b ? g_strv_equal((const char *const *)a, (const char *const *)b) : !a && !b;
}

void committing_note_uncommitted(Transition *transition, char *const *paths, char *const *reasons)
{
	const CommitState *known = &transition->state->commits;
	int64_t count = (int64_t)strings_count(paths);
	g_auto(GStrv) listed = first_entries(paths);
	g_auto(GStrv) why = first_entries(reasons);
	if (count != known->uncommitted_count || !same_strings(listed, known->uncommitted) ||
	    !same_strings(why, known->reasons))
		EMIT(transition, EVENT_UNCOMMITTED, .paths = listed, .items = why, .count = count);
}

void committing_drop_uncommitted(Transition *transition, char *const *paths)
{
	const CommitState *known = &transition->state->commits;
	g_auto(GStrv) listed = NULL;
	g_auto(GStrv) why = NULL;
	int64_t count = known->uncommitted_count;
	for (size_t i = 0; i < MIN(strings_count(known->uncommitted), strings_count(known->reasons)); i++) {
		if (strings_contain(paths, known->uncommitted[i])) {
			count--;
			continue;
		}
		strings_add(&listed, known->uncommitted[i]);
		strings_add(&why, known->reasons[i]);
	}
	if (count != known->uncommitted_count)
		EMIT(transition, EVENT_UNCOMMITTED, .paths = listed, .items = why, .count = count);
}

bool committing_is_complete(const State *state)
{
	return state->committed && !state->commits.fault && !state->commits.uncommitted_count;
}
