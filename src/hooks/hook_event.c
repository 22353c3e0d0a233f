#include "hooks/hook_event.h"

#include "base/text.h"
#include "core/transition.h"

#define PATCH_TOOL "apply_patch"

static const char *const HOOK_NAMES[] = {
	[HOOK_OTHER] = "",
	[HOOK_SESSION_START] = "SessionStart",
	[HOOK_PRE_TOOL_USE] = "PreToolUse",
	[HOOK_POST_TOOL_USE] = "PostToolUse",
	[HOOK_SUBAGENT_START] = "SubagentStart",
	[HOOK_SUBAGENT_STOP] = "SubagentStop",
	[HOOK_STOP] = "Stop",
	[HOOK_NOTIFY] = "agent-turn-complete",
	NULL,
};

/* The first of two members that holds some text. */
static const char *member(const json_t *object, const char *key, const char *other_key)
{
	const char *text = json_get_string(object, key);
	if (text_is_empty(text) && other_key)
		text = json_get_string(object, other_key);
	return text_is_empty(text) ? NULL : text;
}

static bool is_short(const char *id)
{
	return !id || strlen(id) <= LINE_MAX_BYTES;
}

bool hook_event_parse(HookEvent *event, const char *text, size_t length, GError **error)
{
	if (json_count_values(text, length) > JSON_MESSAGE_MAX_VALUES)
		return fail(error, EXIT_USAGE, "too-large", "the event holds over %d values.", JSON_MESSAGE_MAX_VALUES);
	json_error_t fault;
	json_t *json = json_parse_foreign(text, length, JSON_DECODE_INT_AS_REAL, &fault);
	if (!json)
		return fail(error, EXIT_USAGE, "bad-event", "the event is not JSON: %s.", fault.text);
	*event = (HookEvent){
		.json = json,
		.name = member(json, "hook_event_name", "type"),
		.cwd = member(json, "cwd", NULL),
		.session = member(json, "session_id", "thread-id"),
		.turn = member(json, "turn_id", "turn-id"),
		.agent_id = member(json, "agent_id", NULL),
		.agent_type = member(json, "agent_type", NULL),
		.message = member(json, "last_assistant_message", "last-assistant-message"),
		.tool = member(json, "tool_name", NULL),
		.input = json_object_get(json, "tool_input"),
	};
	if (!event->name)
		return fail(error, EXIT_USAGE, "bad-event", "the event has no hook_event_name.");
	event->kind = (HookKind)MAX(record_enum_value(HOOK_NAMES, event->name), 0);
	event->from_claude = member(json, "prompt_id", NULL) && !event->turn;
	event->transcript =
	        member(json, event->kind == HOOK_SUBAGENT_STOP ? "agent_transcript_path" : "transcript_path", NULL);
	if (event->kind == HOOK_OTHER)
		return true;
	if (!is_short(event->session) || !is_short(event->turn) || !is_short(event->agent_id) ||
	    !is_short(event->agent_type))
		return fail(error, EXIT_USAGE, "bad-event", "the event has an id of over %d bytes.", LINE_MAX_BYTES);
	if (event->cwd && g_path_is_absolute(event->cwd))
		return true;
	return fail(error, EXIT_USAGE, "bad-event", "the event has no absolute cwd.");
}

void hook_event_clear(HookEvent *event)
{
	json_decref(event->json);
}

/* dsh spells its tools in lower case. */
static bool tool_is(const HookEvent *event, const char *name)
{
	return event->tool && g_ascii_strcasecmp(event->tool, name) == 0;
}

const char *hook_event_shell(const HookEvent *event)
{
	return tool_is(event, "Bash") ? json_get_string(event->input, "command") : NULL;
}

static GStrv patch_paths(const char *patch)
{
	static const char *const HEADERS[] = { "*** Add File: ", "*** Update File: ", "*** Delete File: ",
		                               "*** Move to: ", NULL };
	GPtrArray *paths = g_ptr_array_new();
	for (const char *line = patch; line && *line; line += strcspn(line, "\n")) {
		line += strspn(line, " \t\r\n");
		EACH_STRING (header, HEADERS)
			if (strncmp(line, header, strlen(header)) == 0) {
				const char *path = line + strlen(header);
				g_ptr_array_add(paths, g_strstrip(g_strndup(path, strcspn(path, "\n"))));
			}
	}
	return strings_take_sorted(paths);
}

GStrv hook_event_edits(const HookEvent *event)
{
	const char *shell = hook_event_shell(event);
	if (tool_is(event, PATCH_TOOL) || (shell && g_str_has_prefix(shell, PATCH_TOOL " ")))
		return patch_paths(json_get_string(event->input, "command"));
	if (!tool_is(event, "Write") && !tool_is(event, "Edit") && !tool_is(event, "MultiEdit") &&
	    !tool_is(event, "NotebookEdit"))
		return NULL;
	return g_strdupv((char *[]){ (char *)member(event->input, "file_path", "notebook_path"), NULL });
}

bool hook_event_calls(const HookEvent *event, const char *name)
{
	g_autofree char *ending = g_strconcat("__", name, NULL);
	return event->tool && g_str_has_prefix(event->tool, "mcp__") && g_str_has_suffix(event->tool, ending);
}

json_t *hook_event_answer(const HookEvent *event, const char *key, const char *text)
{
	return json_pack("{s{ss so}}", "hookSpecificOutput", "hookEventName", event->name, key, json_text(text));
}
