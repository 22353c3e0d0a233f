#include "runner/slots.h"

#include "steps/trial.h"
#include "steps/workspace_setup.h"

static bool slot_is_taken(const Jobs *jobs, int64_t slot)
{
	EACH (const Job, job, jobs->list)
		if (job->workspace && job->workspace->slot == slot)
			return true;
	EACH (const Workspace, spare, jobs->spare_workspaces)
		if (spare->slot == slot)
			return true;
	return false;
}

static int64_t first_free_slot(const Jobs *jobs)
{
	int64_t slot = 1;
	while (slot_is_taken(jobs, slot))
		slot++;
	return slot;
}

Workspace *slots_make(Jobs *jobs, const char *origin, const char *name, GError **error)
{
	Goal *goal = jobs->goal;
	if (!goal_commit(goal, error))
		return NULL;
	g_autoptr(Workspace) workspace = workspace_copy(goal->workspace, origin, name, error);
	if (!workspace)
		return NULL;
	workspace->slot = first_free_slot(jobs);
	WorkspaceSetup setup = { goal->root,     workspace->root, jobs->setup->options.setup.value,
		                 goal->children, &goal->observer, .slot = workspace->slot };
	if (!workspace_set_up(&setup, error))
		return NULL;
	if (!jobs->made_a_workspace)
		workspace_warn_of_checkout(goal->root, &goal->observer);
	if (!jobs->made_a_workspace && !goal->state->iterations && !trial_of_copy(goal, workspace, error))
		return NULL;
	jobs->made_a_workspace = true;
	return workspace_mark_start(workspace, error) ? g_steal_pointer(&workspace) : NULL;
}

bool slots_prepare(Jobs *jobs, const char *origin, guint count, const char *name, GError **error)
{
	GPtrArray *spare = jobs->spare_workspaces;
	if (!goal_commit(jobs->goal, error))
		return false;
	for (guint ready = 0; ready < count;) {
		if (ready == spare->len) {
			Workspace *made = slots_make(jobs, origin, name, error);
			if (!made)
				return false;
			g_ptr_array_add(spare, made);
			ready++;
		} else if (workspace_reuse(spare->pdata[ready], origin, NULL)) {
			ready++;
		} else { /* its last agent has wrecked it */
			g_ptr_array_remove_index(spare, ready);
		}
	}
	return true;
}

void slots_give_back(Job *job)
{
	workspace_retire(job->workspace);
	g_ptr_array_add(job->jobs->spare_workspaces, g_steal_pointer(&job->workspace));
}
