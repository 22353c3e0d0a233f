/* Gemini CLI: `gemini -o stream-json`. Its events give usage only at the end, so its session log is followed. */
#include "agents/adapter.h"
#include "base/assets.h"

enum {
	RETRIES_TOLERATED = 2, /* its own nine take three and a half minutes */
	EXIT_NO_LOGIN = 41,
	LOG_ID_LENGTH = 8,
};

/* A failed result has a message alone. These are the phrases of the program and of Google's API. */
static const FaultSign PHRASES[] = {
	{ "API key not valid", AGENT_FAULT_NEEDS_PERSON },
	{ "API key expired", AGENT_FAULT_NEEDS_PERSON },
	{ "exhausted your", AGENT_FAULT_RATE_LIMITED },
	{ "exceeded your current quota", AGENT_FAULT_RATE_LIMITED },
	{ "Please wait and try again later", AGENT_FAULT_RATE_LIMITED },
	{ "fetch failed", AGENT_FAULT_OUTAGE },
	{ 0 },
};

/* What the user allows with these is for a worker. A reviewer or a planner stays read-only. */
static const char *const PERMISSION_FLAGS[] = { "--approval-mode", "--yolo", "-y", "--allowed-tools", NULL };

static bool add_permissions(Launch *launch, const char *settings_folder, GError **error)
{
	g_autoptr(GString) policy = g_string_new(asset_text("assets/agents/gemini-no-plan-mode.toml"));
	if (launch->spec->read_only) {
		launch_add(launch, WORDS("--approval-mode", "default"));
		g_string_append(policy, asset_text("assets/agents/gemini-read-only.toml"));
	} else if (!launch_user_gave(launch, WORDS("--approval-mode", "--yolo", "-y"))) {
		launch_add(launch, WORDS("--approval-mode", "auto_edit"));
		g_string_append(policy, asset_text("assets/agents/gemini-shell.toml"));
	}
	/* The flag takes the place of the user's own policies, so they are named too. */
	g_autofree char *users = g_build_filename(settings_folder, "policies", NULL);
	if (g_file_test(users, G_FILE_TEST_IS_DIR))
		launch_add(launch, WORDS("--policy", users));
	return launch_add_file(launch, "--policy", "policy.toml", policy->str, error);
}

static bool prepare(Launch *launch, GError **error)
{
	const char *home = launch_variable(launch, "GEMINI_CLI_HOME");
	g_autofree char *folder = g_build_filename(home ? home : launch_home(launch), ".gemini", NULL);
	if (!add_permissions(launch, folder, error))
		return false;
	launch_add_folders(launch, "--include-directories");
	launch_add(launch, WORDS("--output-format", "stream-json"));
	if (!launch_user_gave(launch, WORDS("-m")))
		launch_add_default(launch, "--model", launch->agent->model);
	if (launch->spec->read_only)
		launch_add_user_arguments_except(launch, PERMISSION_FLAGS);
	else
		launch_add_user_arguments(launch);
	/* It refuses to start in a folder that was never trusted, and each worktree is one. */
	launch_default_variable(launch, "GEMINI_CLI_TRUST_WORKSPACE", "true");
	launch->logs->folder = g_build_filename(folder, "tmp", NULL);
	return true;
}

/* The input count includes what was read from the cache, and only the total includes thinking. */
static AgentUsage usage_of(const json_t *counts, const char *input_key, const char *total_key)
{
	int64_t input = agent_usage_count(counts, input_key), cached = agent_usage_count(counts, "cached");
	return agent_usage_of_tokens(input - cached, agent_usage_count(counts, total_key) - input, cached);
}

static void read_log(CallProgress *progress, const char *type, const json_t *event)
{
	const json_t *tokens = json_object_get(event, "tokens");
	if (text_equal(type, "gemini") && json_is_object(tokens))
		call_progress_usage(progress, json_get_string(event, "id"), usage_of(tokens, "input", "total"));
}

/* A message comes in pieces, and is shown once it is whole. */
static void show_message(CallProgress *progress)
{
	if (!progress->message_ended)
		call_progress_activity(progress, NULL, progress->message->str);
	progress->message_ended = true;
}

static void read_result(CallProgress *progress, const json_t *event)
{
	const json_t *stats = json_object_get(event, "stats"), *error = json_object_get(event, "error");
	const char *message = json_get_string(error, "message");
	show_message(progress);
	if (json_is_object(stats))
		call_progress_total(progress, usage_of(stats, "input_tokens", "total_tokens"));
	if (message && !text_equal(json_get_string(error, "type"), "FatalCancellationError")) {
		call_progress_failure(progress, fault_of_signs(PHRASES, message, AGENT_FAULT_NONE), message);
		call_progress_read_reset(progress, message);
	}
}

/* The session's own log, and one for each of its sub-agents. */
static void await_logs(CallProgress *progress, const char *session)
{
	g_autofree char *start = g_strndup(session, LOG_ID_LENGTH);
	logs_await(&progress->logs, "*/chats/session-*-", start, ".jsonl");
	logs_watch(&progress->logs, "*/chats/", session, "/*.jsonl");
}

static void read_tool_result(CallProgress *progress, const json_t *event)
{
	progress->running_tools = MAX(progress->running_tools - 1, 0);
	const char *error = json_get_string(json_object_get(event, "error"), "message");
	if (error && g_str_has_prefix(error, "Path not in workspace"))
		call_progress_denied(progress, "a path outside the project", "add: -- --include-directories FOLDER");
}

static void read_event(CallProgress *progress, const char *type, const json_t *event)
{
	const char *content = json_get_string(event, "content");
	if (text_equal(type, "init")) {
		await_logs(progress, json_get_string(event, "session_id"));
	} else if (text_equal(type, "message") && content && text_equal(json_get_string(event, "role"), "assistant")) {
		call_progress_answered(progress);
		call_progress_append(progress, content, strlen(content));
	} else if (text_equal(type, "tool_use")) {
		show_message(progress);
		progress->running_tools++;
		call_progress_tool(progress, json_get_string(event, "tool_name"), json_object_get(event, "parameters"));
	} else if (text_equal(type, "tool_result")) {
		read_tool_result(progress, event);
	} else if (text_equal(type, "result")) {
		read_result(progress, event);
	}
}

/* "Attempt 2 failed with status 429. Retrying with backoff... CAUSE" */
static void read_stderr(CallProgress *progress, const char *line)
{
	if (!g_str_has_prefix(line, "Attempt ") || !strstr(line, " failed"))
		return;
	AgentFault fault = fault_of_status(number_after(line, "failed with status "));
	progress->retries = (int)MIN(number_after(line, "Attempt "), RETRIES_TOLERATED + 1) - 1;
	call_progress_retry(progress, fault_of_signs(PHRASES, line, fault ? fault : AGENT_FAULT_OUTAGE), line,
	                    RETRIES_TOLERATED);
	call_progress_read_reset(progress, line);
}

/* It exits with the HTTP status, of which the system keeps the low byte. */
static void conclude(CallProgress *progress, const ChildResult *end)
{
	if (end->ending != CHILD_ENDED || end->signal || progress->fault)
		return;
	if (end->exit_code == EXIT_NO_LOGIN)
		progress->fault = AGENT_FAULT_NEEDS_PERSON;
	else if (progress->failed && end->exit_code < 255)
		progress->fault = fault_of_status(256 + end->exit_code);
}

const AgentProgram PROGRAM_GEMINI = {
	.name = "gemini",
	.reports_tokens = true,
	.login_advice = "check GEMINI_API_KEY, or start gemini and sign in",
	.prepare = prepare,
	.read_event = read_event,
	.read_stderr = read_stderr,
	.read_log = read_log,
	.conclude = conclude,
};
