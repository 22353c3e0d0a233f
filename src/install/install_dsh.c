/* DeepSeek Harness: a row for each part in its YAML patch list, between marker comments. */
#include "base/child.h"
#include "base/path.h"
#include "base/text.h"
#include "install/install_settings.h"

#include <yaml.h>

#define PATCH "cordis.patch.yml"
#define HOOKS_FILE "raphael-hooks.json"
#define HOOK_BRIDGE "@deepseek-ai/dsh-hooks-claude-code"

/* The top of a patch file. */
typedef struct {
	size_t nodes; /* in the whole file */
	bool is_list;
	bool in_brackets;
	size_t line, column;
} PatchOutline;

static bool read_outline(const SettingsEdit *patch, PatchOutline *outline, GError **error)
{
	yaml_parser_t parser;
	yaml_parser_initialize(&parser);
	yaml_parser_set_input_string(&parser, (const unsigned char *)patch->text->str, patch->text->len);
	*outline = (PatchOutline){ 0 };
	size_t documents = 0;
	for (yaml_event_t event; yaml_parser_parse(&parser, &event) && event.type; yaml_event_delete(&event)) {
		bool is_list = event.type == YAML_SEQUENCE_START_EVENT;
		documents += event.type == YAML_DOCUMENT_START_EVENT;
		bool is_node = is_list || event.type == YAML_MAPPING_START_EVENT ||
		               (event.type == YAML_SCALAR_EVENT && event.data.scalar.length > 0);
		if (is_node && outline->nodes++ == 0)
			*outline =
			        (PatchOutline){ 1, is_list,
				                is_list && event.data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE,
				                event.start_mark.line, event.start_mark.column };
	}
	const char *fault = parser.problem;
	size_t line = (fault ? parser.problem_mark.line : outline->line) + 1;
	yaml_parser_delete(&parser);
	if (!fault && (documents > 1 || (outline->nodes && !outline->is_list)))
		fault = "this is not one list of patch rows";
	return !fault || fail(error, EXIT_USAGE, "bad-yaml", "%s:%zu: %s. Correct the YAML.", patch->path, line, fault);
}

/* Replaces what lies between the row's markers, markers included; or else appends. */
static void splice_row(GString *text, const char *id, const char *block)
{
	g_autofree char *pattern = g_strdup_printf("(?s)# %s: begin\\b.*?# %s: end\\b[^\n]*\n?", id, id);
	g_autoptr(GRegex) markers = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	int start = (int)text->len;
	int end = start;
	if (g_regex_match(markers, text->str, 0, &match))
		g_match_info_fetch_pos(match, 0, &start, &end);
	else if (*block && text->len && !g_str_has_suffix(text->str, "\n"))
		start = end = (int)g_string_append_c(text, '\n')->len;
	g_string_insert(g_string_erase(text, start, end - start), start, block);
}

/* Rows cannot follow an empty list that is written as []. */
static bool clear_brackets(const SettingsEdit *patch, const PatchOutline *outline, GError **error)
{
	g_autoptr(GRegex) empty = g_regex_new("(?m)^[^#\n[]*?\\K *\\[\\s*\\][ \t]*(\r?\n)?", G_REGEX_RAW, 0, NULL);
	g_autofree char *cleared = g_regex_replace_literal(empty, patch->text->str, -1, 0, "", 0, NULL);
	if (outline->nodes > 1)
		return fail(error, EXIT_USAGE, "bad-settings",
		            "%s: no row can be added to a list in brackets. Write it with a \"- \" before each row.",
		            patch->path);
	g_string_assign(patch->text, cleared);
	return true;
}

/* `row` has the package's `name` and its `config`. JSON is YAML, so jansson does the quoting. */
static bool edit_row(const SettingsEdit *patch, const char *id, const json_t *row, GError **error)
{
	PatchOutline outline;
	if (!read_outline(patch, &outline, error))
		return false;
	const char *newline = strstr(patch->text->str, "\r\n") ? "\r\n" : "\n";
	bool had_rows = outline.nodes > 0;
	g_autoptr(GString) block = g_string_new(NULL);
	if (!patch->removing) {
		if (outline.in_brackets && !clear_brackets(patch, &outline, error))
			return false;
		int margin = outline.in_brackets ? 0 : (int)outline.column;
		g_string_printf(block, "# %s: begin, written by `raphael install`\n%*s- insert:\n%*s    - id: %s\n", id,
		                margin, "", margin, "", id);
		const char *key = NULL;
		json_t *value = NULL;
		json_object_foreach ((json_t *)row, key, value) {
			g_autofree char *quoted = json_format(value, 0);
			g_string_append_printf(block, "%*s      %s: %s\n", margin, "", key, quoted);
		}
		g_string_append_printf(block, "# %s: end\n", id);
		g_string_replace(block, "\n", newline, 0);
	}
	splice_row(patch->text, id, block->str);
	if (!read_outline(patch, &outline, error))
		return false;
	/* dsh does not start if the file holds no list. */
	if (had_rows && outline.nodes == 0)
		g_string_append_printf(patch->text, "[]%s", newline);
	return true;
}

/* Whether Node would find the hook bridge from `start`. */
static bool bridge_is_above(const char *start)
{
	g_autofree char *folder = path_resolve(start, "/");
	for (char *slash = folder + strlen(folder); slash; slash = strrchr(folder, '/')) {
		*slash = '\0';
		g_autofree char *package = g_strconcat(folder, "/node_modules/" HOOK_BRIDGE, NULL);
		if (g_file_test(package, G_FILE_TEST_IS_DIR))
			return true;
	}
	return false;
}

static bool has_hook_bridge(const InstallPlan *plan)
{
	g_autofree char *profiles = g_build_filename(plan->user_folder, "profiles", NULL);
	g_autofree char *program = child_find_program(plan->agent->name, NULL, NULL);
	return bridge_is_above(profiles) || (program && bridge_is_above(program));
}

static bool edit_hooks_row(const SettingsEdit *patch, GError **error)
{
	g_autofree char *path = g_build_filename(patch->plan->folder, HOOKS_FILE, NULL);
	json_auto_t *row = json_pack("{s:s, s:{s:o}}", "name", HOOK_BRIDGE, "config", "configPath", json_text(path));
	/* dsh does not start if a row names a package that it lacks. */
	if (!has_hook_bridge(patch->plan))
		json_object_set_new(row, "disabled", json_true());
	return edit_row(patch, "raphael-hooks", row, error);
}

static bool edit_server_row(const SettingsEdit *patch, GError **error)
{
	json_auto_t *row =
	        json_pack("{s:s, s:{s:s, s:s, s:s, s:[s], s:i}}", "name", "@deepseek-ai/dsh-mcp-client", "config",
	                  "serverName", MCP_SERVER_NAME, "transport", "stdio", "command", patch->plan->program, "args",
	                  "mcp", "toolCallTimeoutMs", MCP_TIMEOUT_SECONDS * 1000);
	return edit_row(patch, "raphael-mcp", row, error);
}

static bool plan_row(InstallPlan *plan, const SettingsEntry *row, GError **error)
{
	if (plan->project && !plan->removing)
		install_plan_say(&plan->notes,
		                 "dsh reads a project's rows only when it is started with --patch %s/" PATCH ".",
		                 plan->folder);
	return plan_entry(plan, plan->folder, PATCH, row, error) != NULL;
}

static bool plan_hooks(InstallPlan *plan, GError **error)
{
	static const SettingsEntry row = { "row for the hook bridge", edit_hooks_row };
	if (!plan->removing && !has_hook_bridge(plan))
		install_plan_say(&plan->notes, "The hooks are written but switched off: no dsh with " HOOK_BRIDGE
		                               " was found. Install again once yours has it.");
	return plan_entry(plan, plan->folder, HOOKS_FILE, &HOOKS_ENTRY, error) && plan_row(plan, &row, error);
}

static bool plan_mcp(InstallPlan *plan, GError **error)
{
	static const SettingsEntry row = { "row for the MCP server", edit_server_row };
	return plan_row(plan, &row, error);
}

bool plan_dsh_settings(InstallPlan *plan, GError **error)
{
	return plan->part == PART_HOOKS ? plan_hooks(plan, error) : plan_mcp(plan, error);
}
