/*
 * Claude Code: `claude -p`, with stream-json events. They count output tokens only at the end, so its
 * transcript is followed.
 */
#include "agents/adapter.h"
#include "base/clock.h"

/* Its own ten retries take three minutes, even for a wrong key. These take about eight seconds. */
#define RETRIES "4"

static const FaultSign ERROR_CLASSES[] = {
	{ "authentication_failed", AGENT_FAULT_NEEDS_PERSON },
	{ "billing_error", AGENT_FAULT_NEEDS_PERSON },
	{ "rate_limit", AGENT_FAULT_RATE_LIMITED },
	{ "server_error", AGENT_FAULT_OUTAGE },
	{ "overloaded", AGENT_FAULT_OUTAGE },
	{ 0 },
};

static void add_permissions(Launch *launch)
{
	if (launch->spec->read_only) {
		launch_add(launch, WORDS("--disallowedTools", "Edit,Write,NotebookEdit"));
	} else if (!launch_user_gave(launch, WORDS("--permission-mode", "--dangerously-skip-permissions"))) {
		launch_add(launch, WORDS("--permission-mode", "acceptEdits"));
		if (!launch_user_gave(launch, WORDS("--allowedTools", "--allowed-tools")))
			launch_add(launch, WORDS("--allowedTools", "Bash"));
	}
	launch_add_folders(launch, "--add-dir");
}

static bool prepare(Launch *launch, G_GNUC_UNUSED GError **error)
{
	const AgentCallSpec *spec = launch->spec;
	add_permissions(launch);
	launch_add(launch, WORDS("-p", "--output-format", "stream-json", "--verbose"));
	launch_add_default(launch, "--model", launch->agent->model);
	if (spec->budget_micros > 0) {
		char budget[G_ASCII_DTOSTR_BUF_SIZE];
		g_ascii_formatd(budget, sizeof budget, "%.6f", (double)spec->budget_micros / 1e6);
		launch_add_default(launch, "--max-budget-usd", budget);
	}
	if (spec->hook_command) {
		json_auto_t *settings =
		        json_pack("{s{s[{s[o]}]}}", "hooks", "PreToolUse", "hooks", launch_hook_handler(launch));
		g_autofree char *text = json_format(settings, JSON_COMPACT);
		launch_add_default(launch, "--settings", text);
	}
	launch_add_user_arguments(launch);
	launch_default_variable(launch, "CLAUDE_CODE_MAX_RETRIES", RETRIES);
	launch->logs->folder = agent_config_path(&PROGRAM_CLAUDE, NULL, launch->env, "projects");
	return true;
}

/* Each block of a reply repeats its usage. In the stream, the output count is that of the reply's start. */
void claude_read_transcript(CallProgress *progress, const char *type, const json_t *event)
{
	const json_t *message = json_object_get(event, "message"), *usage = json_object_get(message, "usage");
	if (!text_equal(type, "assistant") || !json_is_object(usage))
		return;
	int64_t input =
	        agent_usage_count(usage, "input_tokens") + agent_usage_count(usage, "cache_creation_input_tokens");
	call_progress_usage(progress, json_get_string(message, "id"),
	                    agent_usage_of_tokens(input, agent_usage_count(usage, "output_tokens"),
	                                          agent_usage_count(usage, "cache_read_input_tokens")));
}

static AgentFault fault_of_event(const json_t *event, const char *status_key)
{
	return fault_of_signs(ERROR_CLASSES, json_get_string(event, "error"),
	                      fault_of_status(agent_usage_count(event, status_key)));
}

static void read_assistant(CallProgress *progress, const json_t *event)
{
	const json_t *content = json_object_get(json_object_get(event, "message"), "content");
	bool from_subagent = json_get_string(event, "parent_tool_use_id") != NULL;
	if (json_get_string(event, "error")) {
		if (!from_subagent)
			call_progress_failure(progress, fault_of_event(event, "api_error_status"),
			                      json_get_string(json_array_get(content, 0), "text"));
		return;
	}
	claude_read_transcript(progress, "assistant", event);
	call_progress_answered(progress);
	for (size_t i = 0; i < json_array_size(content); i++) {
		const json_t *block = json_array_get(content, i);
		if (text_equal(json_get_string(block, "type"), "tool_use"))
			call_progress_tool(progress, json_get_string(block, "name"), json_object_get(block, "input"));
		else if (!from_subagent)
			call_progress_message(progress, json_get_string(block, "text"));
	}
}

static void read_retry(CallProgress *progress, const json_t *event)
{
	int64_t status = agent_usage_count(event, "error_status");
	g_autofree char *cause = status ? g_strdup_printf("HTTP %" G_GINT64_FORMAT " from the model's server", status)
	                                : g_strdup("no connection to the model's server");
	call_progress_retry(progress, status ? fault_of_event(event, "error_status") : AGENT_FAULT_OUTAGE, cause,
	                    G_MAXINT);
}

static void read_limit(CallProgress *progress, const json_t *info)
{
	bool rejected = text_equal(json_get_string(info, "status"), "rejected");
	progress->reset_at_ms = rejected ? agent_usage_count(info, "resetsAt") * SECOND_MS : 0;
}

/* modelUsage, unlike usage, counts sub-agents. It and the cost are totals, in each of a run's results. */
static void read_totals(CallProgress *progress, const json_t *event)
{
	json_t *models = json_object_get(event, "modelUsage");
	AgentUsage total = { .has_tokens = json_is_object(models) };
	const char *name = NULL;
	json_t *model = NULL;
	json_object_foreach (models, name, model) {
		AgentUsage part = agent_usage_of_tokens(
		        agent_usage_count(model, "inputTokens") + agent_usage_count(model, "cacheCreationInputTokens"),
		        agent_usage_count(model, "outputTokens"), agent_usage_count(model, "cacheReadInputTokens"));
		agent_usage_add(&total, &part);
	}
	agent_usage_set_cost(&total, json_object_get(event, "total_cost_usd"));
	call_progress_total(progress, total);
}

static void read_result(CallProgress *progress, const json_t *event)
{
	const char *text = json_get_string(event, "result");
	read_totals(progress, event);
	progress->answered |= progress->total.tokens > 0;
	if (!json_get_bool(event, "is_error")) {
		call_progress_answered(progress);
		progress->message_ended = true;
		if (!text_is_empty(text))
			call_progress_append(progress, text, strlen(text));
	} else if (text) {
		AgentFault by_status = fault_of_status(agent_usage_count(event, "api_error_status"));
		call_progress_failure(progress, progress->fault ? progress->fault : by_status, text);
	} else if (!progress->fault) { /* stopped between retries, it is still their cause that matters */
		const json_t *errors = json_object_get(event, "errors");
		call_progress_failure(progress, AGENT_FAULT_NONE, json_string_value(json_array_get(errors, 0)));
	}
}

static void read_event(CallProgress *progress, const char *type, const json_t *event)
{
	if (text_equal(type, "assistant"))
		read_assistant(progress, event);
	else if (text_equal(type, "result"))
		read_result(progress, event);
	else if (text_equal(type, "rate_limit_event"))
		read_limit(progress, json_object_get(event, "rate_limit_info"));
	else if (text_equal(type, "system") && text_equal(json_get_string(event, "subtype"), "api_retry"))
		read_retry(progress, event);
	else if (text_equal(type, "system") && text_equal(json_get_string(event, "subtype"), "init"))
		logs_await(&progress->logs, "*/", json_get_string(event, "session_id"), ".jsonl");
}

const AgentProgram PROGRAM_CLAUDE = {
	.name = "claude",
	.reports_tokens = true,
	.reports_cost = true,
	.stops_on_interrupt = true, /* after SIGTERM, it states no cost */
	.login_advice = "check the login and the credit: claude auth login, or ANTHROPIC_API_KEY",
	.prepare = prepare,
	.read_event = read_event,
	.read_log = claude_read_transcript,
	.settings = SETTINGS_CLAUDE,
	.config_folder = ".claude",
	.config_variable = "CLAUDE_CONFIG_DIR",
	.role_suffix = ".md",
	.has_role_registry = true,
	.prompt_sign = "❯",
	.session_options = WORDS("--settings", "--agents", "--append-system-prompt", "--append-system-prompt-file"),
};
