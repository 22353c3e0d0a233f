#include "view/remarks.h"

#include "base/text.h"

#include <inttypes.h>

static void remark_free(void *data)
{
	Remark *remark = data;
	g_strfreev(remark->items);
	g_free(remark);
}

static void add(GPtrArray *remarks, Remark remark)
{
	g_ptr_array_add(remarks, g_memdup2(&remark, sizeof remark));
}

/* Takes the remark's items, and leaves it out if there are none. */
static void add_list(GPtrArray *remarks, Remark remark)
{
	if (strings_count(remark.items))
		add(remarks, remark);
	else
		g_strfreev(remark.items);
}

static GStrv finish(GPtrArray *items)
{
	g_ptr_array_add(items, NULL);
	return (GStrv)g_ptr_array_free(items, false);
}

static GStrv suspects(const Status *status)
{
	GPtrArray *items = g_ptr_array_new();
	EACH (StatusSuspect, suspect, status->suspects)
		g_ptr_array_add(
		        items, g_strconcat(suspect->check ? "check " : "", suspect->path, ": ", suspect->reason, NULL));
	return finish(items);
}

/* Of each check's newest evidence: the tests that fail it, or with `known` those that may fail. */
static GStrv test_names(const Status *status, bool known)
{
	GPtrArray *items = g_ptr_array_new();
	EACH (StatusCheck, check, status->predicates)
		EACH_STRING (name, known ? check->evidence.known_failures : check->evidence.failing_tests)
			g_ptr_array_add(items, g_strdup(name));
	return finish(items);
}

static GStrv needed_scope(const Status *status)
{
	GPtrArray *items = g_ptr_array_new();
	EACH (StatusTask, task, status->tasks)
		EACH_STRING (path, task->needs_scope)
			g_ptr_array_add(items, g_strconcat(task->id, ": ", path, NULL));
	return finish(items);
}

static GStrv patches(const Status *status)
{
	GPtrArray *items = g_ptr_array_new();
	EACH (StatusTask, task, status->tasks)
		if (task->patch)
			g_ptr_array_add(items, g_strconcat(task->id, ": ", task->patch, NULL));
	return finish(items);
}

static GStrv open_findings(const Status *status)
{
	GPtrArray *items = g_ptr_array_new();
	EACH (StatusTask, task, status->tasks)
		EACH_STRING (finding, task->findings)
			g_ptr_array_add(items, g_strconcat(task->id, ": ", finding, NULL));
	return finish(items);
}

static GStrv unneeded_tasks(const Status *status)
{
	if (status->outcome != OUTCOME_SUCCEEDED)
		return NULL;
	/* A single task that was worked on was needed, even if its attempt ended before a checkpoint. */
	if (record_list_count(status->tasks) == 1 && status->counters.iterations)
		return NULL;
	GPtrArray *items = g_ptr_array_new();
	EACH (StatusTask, task, status->tasks)
		if (task->status != ITEM_VERIFIED)
			g_ptr_array_add(items, g_strdup(task->id));
	return finish(items);
}

static void add_count(GString *line, const char *before, int64_t count, const char *noun)
{
	g_autofree char *words = wording_plural(count, noun);
	g_string_append_printf(line, "%s%s", before, words);
}

static char *share_of(const Status *status, const StatusAgent *agent)
{
	GString *line = g_string_new(agent->label);
	add_count(line, ": ", agent->calls, "call");
	add_count(line, ", ", agent->iterations, "iteration");
	if (agent->unreported_tokens < agent->calls)
		add_count(line, agent->unreported_tokens ? ", at least " : ", ", agent->tokens, "token");
	g_autofree char *cost = wording_cost(agent->cost);
	if (agent->unreported_cost < agent->calls)
		g_string_append_printf(line, ", cost %s%s", agent->unreported_cost ? "at least " : "", cost);
	else
		g_string_append(line, ", cost unknown");
	g_auto(GStrv) finished = NULL;
	EACH (StatusTask, task, status->tasks)
		if (task->status == ITEM_VERIFIED && text_equal(task->agent, agent->label))
			strings_add(&finished, task->id);
	g_autofree char *named = strings_summary(finished, SHOWN_ITEMS);
	if (finished)
		g_string_append_printf(line, "; finished %s", named);
	if (agent->unavailable)
		g_string_append_printf(line, "; left out for now (%s)", agent->unavailable);
	return g_string_free(line, false);
}

static GStrv shares(const Status *status)
{
	if (record_list_count(status->agents) < 2)
		return NULL;
	GPtrArray *items = g_ptr_array_new();
	EACH (StatusAgent, agent, status->agents)
		g_ptr_array_add(items, share_of(status, agent));
	return finish(items);
}

/* For a goal that has stopped short. */
static GStrv last_words(const Status *status)
{
	const StatusLastCall *last = &status->last_call;
	bool gave_up = status->outcome == OUTCOME_BLOCKED || status->outcome == OUTCOME_EXHAUSTED;
	if (!last->agent || (!gave_up && status->hold.kind != STATUS_HOLD_PAUSE))
		return NULL;
	GPtrArray *items = g_ptr_array_new();
	if (last->failed && status->outcome == OUTCOME_EXHAUSTED) /* the other reasons have the failure */
		g_ptr_array_add(items, g_strdup_printf("%s %s", last->agent, last->ending));
	bool is_verdict = last->role == ROLE_REVIEWER && gave_up && !last->failed; /* its findings are shown apart */
	if (last->last_words && !is_verdict)
		g_ptr_array_add(items, g_strdup_printf("%s: %s", last->agent, last->last_words));
	return finish(items);
}

static GStrv commits_made(const StatusCommits *commits)
{
	GPtrArray *items = g_ptr_array_new();
	if (commits->count)
		g_ptr_array_add(items, g_strdup_printf("%" PRId64 " on %s, the last %.12s", commits->count,
		                                       commits->branch, commits->last));
	return finish(items);
}

static GStrv not_committed(const StatusCommits *commits)
{
	GPtrArray *items = g_ptr_array_new();
	if (commits->failure)
		g_ptr_array_add(items, g_strdup(commits->failure));
	EACH (StatusUncommitted, change, commits->uncommitted)
		g_ptr_array_add(items, g_strconcat(change->path, ": ", change->reason, NULL));
	int64_t unlisted = commits->uncommitted_count - (int64_t)record_list_count(commits->uncommitted);
	if (unlisted > 0)
		g_ptr_array_add(items, g_strdup_printf("%" PRId64 " further files", unlisted));
	return finish(items);
}

GPtrArray *remarks_of(const Status *status)
{
	GPtrArray *remarks = g_ptr_array_new_with_free_func(remark_free);
	if (status->changed_since_outcome)
		add(remarks, (Remark){ "Stale", TONE_WARN,
		                       "The tree has changed since the outcome, which is about the tree as it was." });
	add_list(remarks, (Remark){ "Scope", TONE_BAD,
	                            "Violations: these changed but may not. If the edits are your own, adopt them.",
	                            g_strdupv(status->violations), status->adopt_command });
	add_list(remarks,
	         (Remark){ "Deleted", TONE_WARN, "Git has no copy of these files of yours. The goal can put them back.",
	                   g_strdupv(status->lost_files), status->restore_command });
	add_list(remarks,
	         (Remark){ "Patches", TONE_WARN,
	                   "The changes of blocked tasks were taken out of the tree. `git apply` puts one back.",
	                   patches(status) });
	add_list(remarks, (Remark){ "Grant", TONE_WARN, "Blocked tasks need this scope, which only a person can grant.",
	                            needed_scope(status) });
	add_list(remarks, (Remark){ "Failing", TONE_BAD, "These tests failed when their check last ran.",
	                            test_names(status, false) });
	if (status->outcome != OUTCOME_SUCCEEDED)
		add_list(remarks, (Remark){ "Denied", TONE_WARN, "The agent's own program denied it these tools.",
		                            g_strdupv(status->denied_tools) });
	add_list(remarks, (Remark){ "Said", TONE_PLAIN, "These were the agent's last words.", last_words(status) });
	add_list(remarks, (Remark){ "Doubts", TONE_WARN, "These could make a pass less than it looks. Read them.",
	                            suspects(status) });
	add_list(remarks, (Remark){ "Known", TONE_WARN, "These tests still fail, and are allowed to.",
	                            test_names(status, true) });
	add_list(remarks,
	         (Remark){ "Rejected", TONE_WARN, "These findings are not yet answered.", open_findings(status) });
	if (status->gates.review == REVIEW_FINAL || status->gates.review == REVIEW_EACH_TASK)
		add(remarks, (Remark){ "Review", TONE_PLAIN,
		                       "Completion rests on the review: the checks alone do not decide it." });
	add_list(remarks, (Remark){ "Skipped", TONE_PLAIN, "These tasks were not needed for the checks to pass.",
	                            unneeded_tasks(status) });
	add_list(remarks, (Remark){ "Agents", TONE_PLAIN, "This is who did what.", shares(status) });
	add_list(remarks, (Remark){ "Commits", TONE_PLAIN, "Only --pr pushes them.", commits_made(&status->commits) });
	add_list(remarks, (Remark){ "Left", TONE_WARN, "This work is in the tree, but is not committed.",
	                            not_committed(&status->commits) });
	add_list(remarks, (Remark){ "People", TONE_PLAIN, "A person stepped in.", g_strdupv(status->interventions) });
	return remarks;
}
