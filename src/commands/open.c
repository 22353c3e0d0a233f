#include "commands/open.h"

#include "base/signals.h"
#include "goal/project.h"

static void say_to_invocation(const char *line, void *data)
{
	Invocation *invocation = data;
	invocation->say(invocation, line);
}

Observer command_observer(Invocation *invocation)
{
	return (Observer){ .say = say_to_invocation, .data = invocation };
}

Goal *command_goal(Invocation *invocation, GError **error)
{
	const char *state = json_get_string(invocation->args, "state"), *id = json_get_string(invocation->args, "goal");
	g_autofree char *here = g_get_current_dir();
	g_autofree char *folder = project_find_goal(state, id, here, error);
	if (!folder)
		return NULL;
	Goal *goal = goal_new(folder);
	goal->named_explicitly = state || id;
	goal->observer = command_observer(invocation);
	return goal;
}

Goal *command_read_goal(Invocation *invocation, GError **error)
{
	g_autoptr(Goal) goal = command_goal(invocation, error);
	return goal && goal_read(goal, error) ? g_steal_pointer(&goal) : NULL;
}

StartOptions command_start_options(Invocation *invocation)
{
	return (StartOptions){ .replace = json_get_bool(invocation->args, "replace"),
		               .fresh = json_get_bool(invocation->args, "fresh"),
		               .observer = command_observer(invocation) };
}

void command_blame_signal(GError **error)
{
	if (!signals_caught())
		return;
	g_clear_error(error);
	error_set(error, (ExitStatus)(EXIT_SIGNALLED + signals_caught()), "interrupted",
	          "stopped by a signal (%s). No goal was made.", g_strsignal(signals_caught()));
}
