/* What a host tells `raphael hook`, in one shape for Claude Code, Codex (hooks and `notify`) and dsh. */
#pragma once
#include "base/file.h"
#include "base/json.h"

#define HOOK_EVENT_MAX_BYTES (16 * MIB)

typedef enum {
	HOOK_OTHER,
	HOOK_SESSION_START,
	HOOK_PRE_TOOL_USE,
	HOOK_POST_TOOL_USE,
	HOOK_SUBAGENT_START,
	HOOK_SUBAGENT_STOP,
	HOOK_STOP,
	HOOK_NOTIFY,
} HookKind;

/* The strings are borrowed from `json`, and NULL where the event has none or an empty one. */
typedef struct {
	json_t *json;
	HookKind kind;
	const char *name;
	const char *cwd; /* absolute; only HOOK_OTHER may lack it */
	const char *session, *turn;
	const char *agent_id, *agent_type; /* of the sub-agent that it is about */
	const char *transcript;            /* the sub-agent's own, when one stops */
	const char *message;               /* the model's last */
	const char *tool;
	const json_t *input;
	bool from_claude;
} HookEvent;

/* Clear the event afterwards, whatever the answer. */
MUST_CHECK bool hook_event_parse(HookEvent *event, const char *text, size_t length, GError **error);
void hook_event_clear(HookEvent *event);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HookEvent, hook_event_clear)

/* The command line of a shell tool's call, or NULL. */
const char *hook_event_shell(const HookEvent *event);

/* The paths that an edit tool's call names, as the model wrote them; NULL for any other tool. */
GStrv hook_event_edits(const HookEvent *event);

/* Whether it is a call of the MCP tool `name`, of whichever server. */
bool hook_event_calls(const HookEvent *event, const char *name);

/* {"hookSpecificOutput": {"hookEventName": ..., key: text}}. */
json_t *hook_event_answer(const HookEvent *event, const char *key, const char *text);
