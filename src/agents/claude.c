/*
 * Claude Code: `claude -p`, with stream-json events. They count output tokens only at the end, so its
 * transcripts are followed.
 */
#include "agents/adapter.h"
#include "base/clock.h"
#include "base/path.h"

/* Its own ten retries take three minutes. They are worth waiting for in an outage, since they keep its context. */
enum {
	LOGIN_RETRIES_TOLERATED = 2, /* one may renew a token */
	LIMIT_RETRIES_TOLERATED = 4, /* before the model's first answer, when there is no context to keep */
	HOOK_REFUSALS_KEPT = 256,
	TOOL_ID_MAX_BYTES = 128,
};

static const FaultSign ERROR_CLASSES[] = {
	{ "authentication_failed", AGENT_FAULT_NEEDS_PERSON },
	{ "billing_error", AGENT_FAULT_NEEDS_PERSON },
	{ "cloud_credential_error", AGENT_FAULT_NEEDS_PERSON },
	{ "account_on_hold", AGENT_FAULT_NEEDS_PERSON },
	{ "verification_required", AGENT_FAULT_NEEDS_PERSON },
	{ "oauth_org_not_allowed", AGENT_FAULT_NEEDS_PERSON },
	{ "rate_limit", AGENT_FAULT_RATE_LIMITED },
	{ "server_error", AGENT_FAULT_OUTAGE },
	{ "overloaded", AGENT_FAULT_OUTAGE },
	{ 0 },
};

/* A spend cap is a 400 with no class of its own. */
static const FaultSign PHRASES[] = {
	{ "API usage limits", AGENT_FAULT_NEEDS_PERSON },
	{ 0 },
};

/* What the user allows with these is for a worker. A reviewer or a planner stays read-only. */
static const char *const PERMISSION_FLAGS[] = { "--permission-mode", "--dangerously-skip-permissions", "--allowedTools",
	                                        "--allowed-tools", NULL };

static void add_permissions(Launch *launch)
{
	if (launch->spec->read_only) {
		/* The mode is named, since the user's settings may choose one that approves every command. */
		launch_add(launch,
		           WORDS("--permission-mode", "default", "--disallowedTools", "Edit,Write,NotebookEdit"));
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
	if (spec->read_only)
		launch_add_user_arguments_except(launch, PERMISSION_FLAGS);
	else
		launch_add_user_arguments(launch);
	/* Else it stops its sub-agents ten minutes after the main turn, and still reports success. */
	launch_default_variable(launch, "CLAUDE_CODE_PRINT_BG_WAIT_CEILING_MS", "0");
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
	const char *kind = json_get_string(event, "error");
	g_autofree char *cause = NULL;
	if (status)
		cause = g_strdup_printf("HTTP %" G_GINT64_FORMAT " from the model's server", status);
	else if (fault_of_signs(ERROR_CLASSES, kind, AGENT_FAULT_NONE) == AGENT_FAULT_NEEDS_PERSON)
		cause = g_strdup(kind);
	else
		cause = g_strdup("no connection to the model's server");
	AgentFault fault = fault_of_event(event, "error_status");
	if (!fault && !status)
		fault = AGENT_FAULT_OUTAGE;
	int tolerated = G_MAXINT;
	if (fault == AGENT_FAULT_NEEDS_PERSON)
		tolerated = LOGIN_RETRIES_TOLERATED;
	else if (fault == AGENT_FAULT_RATE_LIMITED && !progress->answered)
		tolerated = LIMIT_RETRIES_TOLERATED;
	call_progress_retry(progress, fault, cause, tolerated);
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

/* Its list of denials includes the calls that a hook refused, such as our guard. No argument allows those. */
static void read_tool_results(CallProgress *progress, const json_t *event)
{
	EACH_JSON (result, json_object_get(event, "tool_result_meta")) {
		g_autofree char *id = text_preview(json_get_string(result, "id"), TOOL_ID_MAX_BYTES);
		if (text_equal(json_get_string(result, "refused_by"), "hook"))
			strings_add_bounded(&progress->refused_by_hook, id, HOOK_REFUSALS_KEPT);
	}
}

static void read_denial(CallProgress *progress, const json_t *denial)
{
	const char *tool = json_get_string(denial, "tool_name"), *id = json_get_string(denial, "tool_use_id");
	if (!tool || (id && strings_contain(progress->refused_by_hook, id)))
		return;
	const json_t *input = json_object_get(denial, "tool_input");
	const char *file = json_get_string(input, "file_path");
	if (!file || !g_path_is_absolute(file) || !progress->cwd || g_str_has_prefix(tool, "mcp__")) {
		/* The user's flag replaces ours, so it has to name Bash too. */
		g_autofree char *tools = g_str_equal(tool, "Bash") ? g_strdup(tool) : g_strconcat("Bash,", tool, NULL);
		g_autofree char *word = text_shell_word(tools);
		call_progress_denied(progress, tool, "add: -- --allowedTools %s", word);
		return;
	}
	g_autofree char *use = g_strdup_printf("%s on %s", tool, file);
	g_autofree char *folder = g_path_get_dirname(file);
	g_autofree char *word = text_shell_word(folder);
	if (path_within(file, progress->cwd)) /* a file that it protects, such as .npmrc; no allow rule opens it */
		call_progress_denied(progress, use, "add: -- --permission-mode bypassPermissions");
	else
		call_progress_denied(progress, use, "add: -- --add-dir %s", word);
}

static void read_background_tasks(CallProgress *progress, const json_t *tasks)
{
	text_set(&progress->background_command, NULL);
	EACH_JSON (task, tasks)
		if (!text_equal(json_get_string(task, "task_type"), "local_bash"))
			return;
	text_set(&progress->background_command, json_get_string(json_array_get(tasks, 0), "description"));
}

/* Nothing tells a server from a long test, at whose end the model would go on. So it is waited for. */
static void await_background_command(CallProgress *progress)
{
	progress->awaits_command = progress->background_command != NULL;
	if (progress->awaits_command)
		call_progress_activity(progress, "it waits for a background command, until --idle-timeout at most",
		                       progress->background_command);
}

static void read_result(CallProgress *progress, const json_t *event)
{
	const char *text = json_get_string(event, "result");
	read_totals(progress, event);
	EACH_JSON (denial, json_object_get(event, "permission_denials"))
		read_denial(progress, denial);
	progress->answered |= progress->total.tokens > 0;
	if (!json_get_bool(event, "is_error")) {
		call_progress_answered(progress);
		progress->message_ended = true;
		if (!text_is_empty(text))
			call_progress_append(progress, text, strlen(text));
		await_background_command(progress);
	} else if (text) {
		AgentFault stated =
		        fault_of_signs(PHRASES, text, fault_of_status(agent_usage_count(event, "api_error_status")));
		call_progress_failure(progress, progress->fault ? progress->fault : stated, text);
	} else if (!progress->fault) { /* stopped between retries, it is still their cause that matters */
		const json_t *errors = json_object_get(event, "errors");
		call_progress_failure(progress, AGENT_FAULT_NONE, json_string_value(json_array_get(errors, 0)));
	}
}

/* Each sub-agent has a transcript of its own, and only that has its output tokens. */
static void await_transcripts(CallProgress *progress, const char *session)
{
	logs_await(&progress->logs, "*/", session, ".jsonl");
	logs_watch(&progress->logs, "*/", session, "/subagents/*.jsonl");
	logs_watch(&progress->logs, "*/", session, "/subagents/*/*/*.jsonl"); /* those of a workflow */
}

static void read_event(CallProgress *progress, const char *type, const json_t *event)
{
	if (text_equal(type, "assistant"))
		read_assistant(progress, event);
	else if (text_equal(type, "user"))
		read_tool_results(progress, event);
	else if (text_equal(type, "result"))
		read_result(progress, event);
	else if (text_equal(type, "rate_limit_event"))
		read_limit(progress, json_object_get(event, "rate_limit_info"));
	else if (text_equal(type, "system") && text_equal(json_get_string(event, "subtype"), "api_retry"))
		read_retry(progress, event);
	else if (text_equal(type, "system") &&
	         text_equal(json_get_string(event, "subtype"), "background_tasks_changed"))
		read_background_tasks(progress, json_object_get(event, "tasks"));
	else if (text_equal(type, "system") && text_equal(json_get_string(event, "subtype"), "init"))
		await_transcripts(progress, json_get_string(event, "session_id"));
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
