/* What a host's session needs of a goal: `attach` binds it, and `hook` hears its events. */
#include "base/text.h"
#include "commands/change.h"
#include "core/session.h"
#include "hooks/hook.h"
#include "hooks/shell_calls.h"
#include "steps/attach.h"

static char *use_for_people(char *const *words)
{
	const Command *command = command_find(*words);
	if (command && (command->flags & COMMAND_FOR_PEOPLE))
		return g_strdup(command->name);
	for (size_t group = 0; command && group < COMMAND_MAX_PARAM_GROUPS; group++)
		for (const Param *param = command->params[group]; param && param->name; param++) {
			g_autofree char *option = g_strconcat("--", param->name, NULL);
			if ((param->flags & PARAM_FOR_PEOPLE) && shell_gives_option(words, option, NULL))
				return g_strjoin(" ", command->name, option, NULL);
		}
	return NULL;
}

static bool answer_event(Invocation *invocation, json_t **answer, GError **error)
{
	const char *argument = json_get_string(invocation->args, "event");
	g_autoptr(GString) text = argument ? g_string_new(argument) : file_read_input("-", HOOK_EVENT_MAX_BYTES, error);
	g_auto(HookEvent) event = { 0 };
	return text && hook_event_parse(&event, text->str, text->len, error) &&
	       hook_handle(&event, use_for_people, answer, error);
}

static json_t *hook_run(Invocation *invocation, GError **error)
{
	json_t *answer = NULL;
	g_autoptr(GError) fault = NULL;
	if (answer_event(invocation, &answer, &fault))
		return answer ? answer : json_object();
	/* To a host, exit 1 is a hook's own failure: it shows the message, and goes on. */
	error_set(error, EXIT_REFUSED, error_code(fault), "the hook lets the session go on, because %s",
	          fault->message);
	return NULL;
}

/* In ASCII, so that the front end finds nothing to strip. */
static void hook_render(G_GNUC_UNUSED const Invocation *invocation, const json_t *result, GString *out)
{
	g_autofree char *line = json_format(result, JSON_COMPACT | JSON_ENSURE_ASCII);
	if (json_object_size(result))
		g_string_append(out, line);
}

static json_t *attach_change(Goal *goal, Invocation *invocation, GError **error)
{
	const char *id = goal->state->contract->goal_id, *session = json_get_string(invocation->args, "session");
	g_autofree char *token = session ? NULL : attach_offer(goal, error);
	if (session ? !session_attach(&goal->transition, session, error) : !token)
		return NULL;
	attach_warn_of_limits(goal);
	json_t *answer =
	        session ? change_answer("Session %s owns goal %s.", session, id)
	                : change_answer("The host session whose hook reads this token owns goal %s: %s", id, token);
	json_set_text(answer, "session", session);
	json_set_text(answer, "token", token);
	return answer;
}
CHANGE_COMMAND(attach, CHANGE_NEEDS_NO_RUNNER)

static const Param ATTACH[] = {
	{ "session", PARAM_TEXT, 0, "ID", "Bind the session with this id at once, with no token" },
	{ 0 },
};

static const Param HOOK[] = {
	{ "event", PARAM_PATH, PARAM_POSITIONAL, "EVENT",
	  "The event as JSON, as Codex's notify gives it (default: stdin)" },
	{ 0 },
};

const Command HOOK_COMMANDS[] = {
	{ "attach",
	  SECTION_HOST,
	  COMMAND_ON_GOAL | COMMAND_MCP_TOOL,
	  "Make this host session the goal's owner",
	  "Run it inside the host, and leave its output unfiltered: it prints a one-time token, and the hook that "
	  "sees the token binds the session. The hooks ignore every other session.",
	  { ATTACH },
	  attach_run },
	{ "hook",
	  SECTION_HOST,
	  0,
	  "Answer one event of a host",
	  "Hosts run it; `raphael install --hooks` registers it. With no open goal, or for a session that does not own "
	  "it, it prints nothing. On an error it says why and exits 1, which lets the host go on.",
	  { HOOK },
	  hook_run,
	  hook_render },
	{ 0 },
};
