#include "view/remarks.h"

#include "base/text.h"
#include "view/digest.h"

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

static GStrv suspects(const json_t *status)
{
	GPtrArray *items = g_ptr_array_new();
	EACH_JSON (suspect, json_object_get(status, "suspects"))
		g_ptr_array_add(items, g_strconcat(json_get_string(suspect, "path"), ": ",
		                                   json_get_string(suspect, "reason"), NULL));
	return finish(items);
}

/* "task: entry" for each entry of the tasks' list `key`. */
static GStrv by_task(const json_t *status, const char *key)
{
	GPtrArray *items = g_ptr_array_new();
	EACH_JSON (task, json_object_get(status, "tasks"))
		EACH_JSON (entry, json_object_get(task, key))
			g_ptr_array_add(items,
			                g_strconcat(json_get_string(task, "id"), ": ", json_string_value(entry), NULL));
	return finish(items);
}

static GStrv unneeded_tasks(const json_t *status)
{
	GPtrArray *items = g_ptr_array_new();
	/* An only task that was worked on lacks just its checkpoint, as after an attempt that ended in a question. */
	bool did_the_work = json_array_size(json_object_get(status, "tasks")) == 1 &&
	                    json_get_integer(json_object_get(status, "counters"), "iterations");
	if (text_equal(json_get_string(status, "outcome"), "succeeded") && !did_the_work)
		EACH_JSON (task, json_object_get(status, "tasks"))
			if (!text_equal(json_get_string(task, "status"), "verified"))
				g_ptr_array_add(items, g_strdup(json_get_string(task, "id")));
	return finish(items);
}

static bool rests_on_review(const json_t *status)
{
	const char *review = json_get_string(json_object_get(status, "gates"), "review");
	return text_equal(review, "final") || text_equal(review, "each-task");
}

GPtrArray *remarks_of(const json_t *status)
{
	GPtrArray *remarks = g_ptr_array_new_with_free_func(remark_free);
	if (json_get_bool(status, "changed_since_outcome"))
		add(remarks, (Remark){ "Stale", TONE_WARN,
		                       "The tree has changed since the outcome, which is about the tree as it was." });
	add_list(remarks, (Remark){ "Scope", TONE_BAD,
	                            "Violations: these changed but may not. If the edits are your own, adopt them.",
	                            json_to_strings(json_object_get(status, "violations")),
	                            json_get_string(status, "adopt_command") });
	add_list(remarks, (Remark){ "Grant", TONE_WARN, "Blocked tasks need this scope, which only a person can grant.",
	                            by_task(status, "needs_scope") });
	add_list(remarks, (Remark){ "Suspect", TONE_WARN, "These changes could have weakened a check. Read them.",
	                            suspects(status) });
	add_list(remarks, (Remark){ "Rejected", TONE_WARN, "These findings are not yet answered.",
	                            by_task(status, "findings") });
	if (rests_on_review(status))
		add(remarks, (Remark){ "Review", TONE_PLAIN,
		                       "Completion rests on the review: the checks alone do not decide it." });
	add_list(remarks, (Remark){ "Skipped", TONE_PLAIN, "These tasks were not needed for the checks to pass.",
	                            unneeded_tasks(status) });
	add_list(remarks, (Remark){ "People", TONE_PLAIN, "A person stepped in.",
	                            json_to_strings(json_object_get(status, "interventions")) });
	return remarks;
}
