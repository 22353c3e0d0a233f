/*
 * DeepSeek Harness: `dsh --profile headless`. It is set up by a patch file and prints only its final
 * message, so its progress and its usage are read from its session logs, one for each sub-agent.
 */
#include "agents/adapter.h"

#define ERROR_PREFIX "dsh: "
#define DEFAULT_PROVIDER "deepseek-official"

static const FaultSign ERROR_CODES[] = {
	{ "AUTH", AGENT_FAULT_NEEDS_PERSON },
	{ "QUOTA", AGENT_FAULT_NEEDS_PERSON },
	{ "CREDENTIAL", AGENT_FAULT_NEEDS_PERSON },
	{ "RATE_LIMIT", AGENT_FAULT_RATE_LIMITED },
	{ "SERVER", AGENT_FAULT_OUTAGE },
	{ "TRANSPORT", AGENT_FAULT_OUTAGE },
	{ "TIMEOUT", AGENT_FAULT_OUTAGE },
	{ "STREAM_CLOSED", AGENT_FAULT_OUTAGE },
	{ 0 },
};

static void add_row(json_t *patch, const char *id, json_t *config)
{
	json_array_append_new(patch, json_pack("{ss so}", "id", id, "config", config));
}

/* MODEL, or PROVIDER/MODEL. */
static json_t *model_config(const char *model)
{
	const char *slash = strchr(model, '/');
	g_autofree char *provider = slash ? g_strndup(model, (size_t)(slash - model)) : g_strdup(DEFAULT_PROVIDER);
	return json_pack("{so so}", "provider", json_text(provider), "model", json_text(slash ? slash + 1 : model));
}

/* JSON is YAML too, and needs no quoting rules of our own. */
static char *format_patch(const Launch *launch)
{
	json_auto_t *patch = json_pack("[{ss sb}]", "id", "session-title-llm", "disabled", true);
	add_row(patch, "headless-runner", json_pack("{so}", "task", json_text(launch->spec->prompt)));
	add_row(patch, "session-persistence-jsonl",
	        json_pack("{so ss}", "root", json_text(launch->spec->scratch), "compression", "none"));
	/* A headless run would end without waiting for a sub-agent in the background. */
	add_row(patch, "tool-subagent",
	        json_pack("{ss ss sb}", "provider", "spawn", "toolName", "subagent", "enableRunInBackground", false));
	if (launch->agent->model)
		add_row(patch, "agent-default-model", model_config(launch->agent->model));
	return json_format(patch, 0);
}

static bool prepare(Launch *launch, GError **error)
{
	g_autofree char *patch = format_patch(launch);
	launch_add_default(launch, "--profile", "headless");
	if (!launch_add_file(launch, "--patch", "patch.yml", patch, error))
		return false;
	launch_add_user_arguments(launch);
	launch_add(launch, WORDS("task")); /* required, though the patch replaces it */
	launch->input = NULL;
	if (launch->spec->read_only)
		launch->env = g_environ_setenv(launch->env, "DSH_PERMISSION_MODE", "read-only", true);
	launch->logs->folder = g_strdup(launch->spec->scratch);
	strings_add(&launch->logs->watched, "*/*/session*.jsonl");
	return true;
}

static void read_block(CallProgress *progress, const json_t *block)
{
	const char *kind = json_get_string(block, "type"), *arguments = json_get_string(block, "arguments");
	if (text_equal(kind, "text")) {
		call_progress_activity(progress, NULL, json_get_string(block, "text"));
	} else if (text_equal(kind, "tool-call") && arguments) {
		json_auto_t *input = line_to_event(arguments, strlen(arguments));
		call_progress_tool(progress, json_get_string(block, "name"), input);
	}
}

static void read_reply(CallProgress *progress, const json_t *reply)
{
	const json_t *message = json_object_get(reply, "message"), *usage = json_object_get(reply, "usage");
	const json_t *content = json_object_get(message, "content");
	progress->answered = true;
	for (size_t i = 0; i < json_array_size(content); i++)
		read_block(progress, json_array_get(content, i));
	int64_t input = agent_usage_count(usage, "inputTokens") + agent_usage_count(usage, "cacheWriteTokens");
	if (json_is_object(usage))
		call_progress_usage(progress, json_get_string(message, "id"),
		                    agent_usage_of_tokens(input, agent_usage_count(usage, "outputTokens"),
		                                          agent_usage_count(usage, "cacheReadTokens")));
}

static void read_log(CallProgress *progress, const char *type, const json_t *event)
{
	const json_t *data = json_object_get(event, "data");
	if (text_equal(type, "assistant/message"))
		read_reply(progress, data);
	else if (text_equal(type, "llm/retry"))
		call_progress_activity(progress, "request failed",
		                       json_get_string(json_object_get(data, "failure"), "message"));
}

/* "dsh: CODE: message" */
static void read_stderr(CallProgress *progress, const char *line)
{
	if (!g_str_has_prefix(line, ERROR_PREFIX))
		return;
	const char *error = line + strlen(ERROR_PREFIX);
	size_t length = strspn(error, G_CSET_A_2_Z G_CSET_DIGITS "_");
	g_autofree char *code = g_strndup(error, length);
	if (length && error[length] == ':')
		call_progress_failure(progress, fault_of_signs(ERROR_CODES, code, AGENT_FAULT_NONE), error);
}

const AgentProgram PROGRAM_DSH = {
	.name = "dsh",
	.reports_tokens = true,
	.login_advice = "check DEEPSEEK_API_KEY and the balance",
	.prepare = prepare,
	.read_stderr = read_stderr,
	.read_log = read_log,
	.settings = SETTINGS_DSH,
	.config_folder = ".dsh",
	.config_variable = "DSH_HOME",
	.role_suffix = ".md",
};
