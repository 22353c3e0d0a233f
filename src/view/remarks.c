#include "view/remarks.h"

#include "base/text.h"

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

GPtrArray *remarks_of(const Status *status)
{
	GPtrArray *remarks = g_ptr_array_new_with_free_func(remark_free);
	if (status->changed_since_outcome)
		add(remarks, (Remark){ "Stale", TONE_WARN,
		                       "The tree has changed since the outcome, which is about the tree as it was." });
	add_list(remarks, (Remark){ "Scope", TONE_BAD,
	                            "Violations: these changed but may not. If the edits are your own, adopt them.",
	                            g_strdupv(status->violations), status->adopt_command });
	add_list(remarks, (Remark){ "Grant", TONE_WARN, "Blocked tasks need this scope, which only a person can grant.",
	                            needed_scope(status) });
	add_list(remarks, (Remark){ "Failing", TONE_BAD, "These tests failed when their check last ran.",
	                            test_names(status, false) });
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
	add_list(remarks, (Remark){ "People", TONE_PLAIN, "A person stepped in.", g_strdupv(status->interventions) });
	return remarks;
}
