#include "base/path.h"
#include "commands/command.h"
#include "tree/tree.h"

static json_t *fingerprint_run(Invocation *invocation, GError **error)
{
	const char *project = json_get_string(invocation->args, "project");
	if (project && !g_file_test(project, G_FILE_TEST_IS_DIR)) {
		error_set(error, EXIT_USAGE, "no-project", "%s is not a folder. Check the path after --project.",
		          project);
		return NULL;
	}
	g_autofree char *here = g_get_current_dir();
	g_autofree char *root = project ? path_resolve(project, here) : tree_find_root(here);
	g_autofree char *fingerprint = tree_fingerprint(root, error);
	return fingerprint ? json_pack("{ss}", "fingerprint", fingerprint) : NULL;
}

static void fingerprint_render(G_GNUC_UNUSED const Invocation *invocation, const json_t *result, GString *out)
{
	g_string_append_printf(out, "%s\n", json_get_string(result, "fingerprint"));
}

static const Param FINGERPRINT_PARAMS[] = {
	{ "project", PARAM_PATH, 0, "DIR", "The project (default: the top of the git work tree, else this folder)" },
	{ 0 },
};

const Command FINGERPRINT_COMMANDS[] = {
	{
	        .name = "fingerprint",
	        .section = SECTION_KERNEL,
	        .flags = COMMAND_READ_ONLY | COMMAND_MCP_TOOL,
	        .summary = "Print the hash that names the content of the work tree",
	        .description =
	                "It covers each file's path, type, executable bit and content. Committing, staging and "
	                "touching change nothing. It needs no goal, applies no goal's rules, and writes nothing.",
	        .params = { FINGERPRINT_PARAMS },
	        .run = fingerprint_run,
	        .render = fingerprint_render,
	},
	{ 0 },
};
