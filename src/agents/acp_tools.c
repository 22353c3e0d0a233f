#include "agents/acp_tools.h"

#include "base/text.h"

enum {
	NAME_MAX_BYTES = 1024,
	REMEMBERED_PATH_BYTES = 16384, /* for one call */
};

static const char *const EDITING_KINDS[] = { "edit", "delete", "move", NULL };

/* Not "execute": nothing tells a command that reads from one that writes. */
static const char *const READING_KINDS[] = { "read", "search", "think", "fetch", NULL };

/* Where an edit names its files, if an agent leaves `locations` out. The protocol does not fix these. */
static const char *const PATH_ARGUMENTS[] = { "path", "file_path", "filePath", "source", "destination", NULL };

static void tool_clear(AcpTool *tool)
{
	g_free(tool->id);
	g_free(tool->title);
	g_free(tool->kind);
	g_strfreev(tool->paths);
	*tool = (AcpTool){ 0 };
}

void acp_tools_clear(AcpTools *tools)
{
	for (size_t i = 0; i < ACP_TOOLS_REMEMBERED; i++)
		tool_clear(&tools->recent[i]);
}

static char *copy_name(const json_t *call, const char *key)
{
	const char *name = json_get_string(call, key);
	return name ? text_clip(name, NAME_MAX_BYTES) : NULL;
}

/* The remembered call with this id, else a new one in place of the oldest. */
static AcpTool *find_tool(AcpTools *tools, const json_t *call)
{
	g_autofree char *id = copy_name(call, "toolCallId");
	for (size_t i = 0; id && i < ACP_TOOLS_REMEMBERED; i++)
		if (text_equal(tools->recent[i].id, id))
			return &tools->recent[i];
	AcpTool *tool = &tools->recent[tools->seen++ % ACP_TOOLS_REMEMBERED];
	tool_clear(tool);
	tool->id = g_steal_pointer(&id);
	return tool;
}

static bool is_diff(const json_t *content)
{
	return text_equal(json_get_string(content, "type"), "diff");
}

static void add_path(GPtrArray *paths, const json_t *object, const char *key)
{
	const char *path = json_get_string(object, key);
	if (!text_is_empty(path))
		g_ptr_array_add(paths, (char *)path);
}

/* The paths are borrowed from `call`. */
static GPtrArray *named_paths(const json_t *call)
{
	GPtrArray *paths = g_ptr_array_new();
	EACH_JSON (location, json_object_get(call, "locations"))
		add_path(paths, location, "path");
	EACH_JSON (content, json_object_get(call, "content"))
		if (is_diff(content))
			add_path(paths, content, "path");
	if (paths->len)
		return paths;
	EACH_STRING (key, PATH_ARGUMENTS)
		add_path(paths, json_object_get(call, "rawInput"), key);
	return paths;
}

/* As the protocol has it, a field that is given replaces the earlier one. */
static void update_tool(AcpTool *tool, const json_t *call)
{
	g_autofree char *kind = copy_name(call, "kind");
	if (kind)
		text_set(&tool->kind, kind);
	const char *status = json_get_string(call, "status");
	if (status)
		tool->running = text_equal(status, "in_progress");
	EACH_JSON (content, json_object_get(call, "content"))
		tool->has_diff |= is_diff(content);

	g_autoptr(GPtrArray) paths = named_paths(call);
	if (paths->len)
		g_clear_pointer(&tool->paths, g_strfreev);
	size_t bytes = 0;
	EACH (char, path, paths) {
		bytes += strlen(path) + 4 * sizeof path;
		if (bytes > REMEMBERED_PATH_BYTES)
			break;
		strings_add(&tool->paths, path);
	}
}

const char *acp_tools_note(AcpTools *tools, const json_t *call)
{
	AcpTool *tool = find_tool(tools, call);
	update_tool(tool, call);
	g_autofree char *title = copy_name(call, "title");
	if (!title || text_equal(title, tool->title))
		return NULL;
	text_set(&tool->title, title);
	return tool->title;
}

static bool is_of_kind(const AcpTool *tool, const char *const *kinds)
{
	return tool->kind && g_strv_contains(kinds, tool->kind);
}

static char *find_objection(const AcpTools *tools, const AcpTool *tool, const json_t *call)
{
	bool edits = tool->has_diff || is_of_kind(tool, EDITING_KINDS);
	if (tools->read_only && (edits || !is_of_kind(tool, READING_KINDS)))
		return g_strdup("this role is read-only. Use only tools that read or search files.");
	if (!edits || !tools->object_to_edit)
		return NULL;

	g_autoptr(GPtrArray) paths = named_paths(call);
	if (!paths->len) {
		EACH_STRING (path, tool->paths)
			g_ptr_array_add(paths, (char *)path);
	}
	EACH (char, path, paths) {
		char *objection = tools->object_to_edit(path, tools->data);
		if (objection)
			return objection;
	}
	return NULL;
}

char *acp_tools_objection(AcpTools *tools, const json_t *call)
{
	AcpTool *tool = find_tool(tools, call);
	update_tool(tool, call);
	char *objection = find_objection(tools, tool, call);
	tool->running = !objection;
	return objection;
}

int acp_tools_running_commands(const AcpTools *tools)
{
	int count = 0;
	for (size_t i = 0; i < ACP_TOOLS_REMEMBERED; i++)
		count += tools->recent[i].running && text_equal(tools->recent[i].kind, "execute");
	return count;
}

json_t *acp_permission_outcome(const json_t *options, bool allowed)
{
	/* For once if possible: after "always", the agent would not ask about the next file. */
	static const char *const ALLOWING[] = { "allow_once", "allow_always", NULL };
	static const char *const REJECTING[] = { "reject_once", "reject_always", NULL };
	EACH_STRING (kind, allowed ? ALLOWING : REJECTING) {
		EACH_JSON (option, options) {
			const char *id = json_get_string(option, "optionId");
			if (id && text_equal(json_get_string(option, "kind"), kind))
				return json_pack("{ss ss}", "outcome", "selected", "optionId", id);
		}
	}
	return json_pack("{ss}", "outcome", "cancelled");
}
