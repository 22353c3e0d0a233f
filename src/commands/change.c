#include "commands/change.h"

#include "commands/open.h"
#include "goal/advice.h"
#include "steps/recover.h"

static bool require_no_runner(const Goal *goal, const char *name, GError **error)
{
	if (!goal_require_no_runner(goal, name, error))
		return false;
	/* Its attempt is charged when the goal is recovered, and would be charged twice. */
	if (!state_running_attempt(goal->state, NULL))
		return true;
	return fail(error, EXIT_REFUSED, "runner-died",
	            "the runner that called this agent has died, so `%s` is refused. Finish and exit; the next runner "
	            "checks the work.",
	            name);
}

json_t *change_goal(Invocation *invocation, const char *name, unsigned flags, GoalChange *change, GError **error)
{
	g_autoptr(Goal) goal = command_goal(invocation, error);
	if (!goal || !recover_and_begin(goal, error))
		return NULL;
	if ((flags & CHANGE_NEEDS_NO_RUNNER) && !require_no_runner(goal, name, error))
		return NULL;
	if ((flags & CHANGE_LOOKS) && !goal_look(goal, TREE_CACHED, error))
		return NULL;
	json_auto_t *answer = change(goal, invocation, error);
	if (!answer)
		return NULL;
	const char *owner = json_get_string(invocation->args, "owner");
	if (goal->transition.facts.tree.fingerprint && !goal->runner_alive)
		json_object_set_new(answer, "next", owner ? advice_for_driver(goal, owner) : advice_for_person(goal));
	return goal_commit(goal, error) ? json_incref(answer) : NULL;
}

json_t *change_answer(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *message = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	return json_pack("{so}", "message", json_text(message));
}

bool change_find_task(const Goal *goal, const Invocation *invocation, const Task **task, GError **error)
{
	const char *id = json_get_string(invocation->args, "task");
	*task = id ? state_find_task(goal->state, id, error) : NULL;
	return !id || *task;
}

void change_render(G_GNUC_UNUSED const Invocation *invocation, const json_t *result, GString *out)
{
	const json_t *next = json_object_get(result, "next");
	g_string_append_printf(out, "%s\n", json_get_string(result, "message"));
	if (next)
		g_string_append_printf(out, "Next: %s\n  %s\n", json_get_string(next, "message"),
		                       json_get_string(next, "command"));
}
