/*
 * Codex: `codex exec --json`. Its events give usage only for a turn that completes, and none for
 * sub-agents, so its transcripts are followed.
 */
#include "agents/adapter.h"
#include "agents/codex_trust.h"
#include "base/clock.h"

#include <time.h>

#define RESET_PHRASE "ry again at " /* after "T" or "t" */
#define RETRY_PREFIX "Reconnecting... "
#define ENDLESS_RETRY_PREFIX RETRY_PREFIX "waiting for network"

enum {
	ENDLESS_RETRIES_TOLERATED = 1,
};

/* An error is a message alone, with no code. These are Codex's own phrases. */
static const FaultSign PHRASES[] = {
	{ "hit your usage limit", AGENT_FAULT_RATE_LIMITED },
	{ "Rate limit reached", AGENT_FAULT_RATE_LIMITED },
	{ "Quota exceeded", AGENT_FAULT_NEEDS_PERSON },
	{ "hit your spend cap", AGENT_FAULT_NEEDS_PERSON },
	{ "out of credits", AGENT_FAULT_NEEDS_PERSON },
	{ "Missing environment variable", AGENT_FAULT_NEEDS_PERSON },
	{ "sign in again", AGENT_FAULT_NEEDS_PERSON },
	{ "experiencing high demand", AGENT_FAULT_OUTAGE },
	{ "at capacity", AGENT_FAULT_OUTAGE },
	{ "Connection failed", AGENT_FAULT_OUTAGE },
	{ "stream disconnected", AGENT_FAULT_OUTAGE },
	{ "request timed out", AGENT_FAULT_OUTAGE },
	{ 0 },
};

/* Codex skips a hook silently unless it is given the hash of the hook's definition. This trusts ours alone. */
static void add_hook(Launch *launch)
{
	json_auto_t *handler = launch_hook_handler(launch);
	g_autofree char *key = codex_trust_key(CODEX_FLAGS_FILE, "PreToolUse", 0, 0);
	g_autofree char *hash = codex_trust_hash("PreToolUse", NULL, handler);
	g_autofree char *command = json_format(json_object_get(handler, "command"), 0);
	g_autofree char *hook = g_strdup_printf("hooks.PreToolUse=[{hooks=[{type=\"command\",command=%s,timeout=%d}]}]",
	                                        command, (int)json_get_integer(handler, "timeout"));
	g_autofree char *trust = g_strdup_printf("hooks.state={\"%s\"={trusted_hash=\"%s\"}}", key, hash);
	launch_add(launch, WORDS("-c", hook, "-c", trust));
}

static bool prepare(Launch *launch, G_GNUC_UNUSED GError **error)
{
	const AgentCallSpec *spec = launch->spec;
	launch_add(launch, WORDS("exec", "--json", "-c", "approval_policy=\"never\""));
	/* A login shell may reset PATH, and lose `raphael` and the tools that the checks use. */
	launch_add(launch, WORDS("-c", "allow_login_shell=false"));
	if (!launch_user_gave(launch, WORDS("--skip-git-repo-check")))
		launch_add(launch, WORDS("--skip-git-repo-check"));
	if (!launch_user_gave(launch,
	                      WORDS("-s", "--approve-for-me", "--yolo", "--dangerously-bypass-approvals-and-sandbox")))
		launch_add_default(launch, "--sandbox", spec->read_only ? "read-only" : "workspace-write");
	if (!spec->read_only)
		launch_add_folders(launch, "--add-dir");
	if (!launch_user_gave(launch, WORDS("-m")))
		launch_add_default(launch, "--model", launch->agent->model);
	if (spec->hook_command)
		add_hook(launch);
	launch_add_user_arguments(launch);
	launch_add(launch, WORDS("-"));
	launch->logs->folder = agent_config_path(&PROGRAM_CODEX, NULL, launch->env, "sessions");
	return true;
}

/* The input count includes what was read from the cache. */
static AgentUsage usage_of(const json_t *usage)
{
	int64_t cached = agent_usage_count(usage, "cached_input_tokens");
	return agent_usage_of_tokens(agent_usage_count(usage, "input_tokens") - cached,
	                             agent_usage_count(usage, "output_tokens"), cached);
}

void codex_read_transcript(CallProgress *progress, const char *type, const json_t *event)
{
	const json_t *payload = json_object_get(event, "payload");
	const json_t *total = json_object_get(json_object_get(payload, "info"), "total_token_usage");
	if (text_equal(type, "event_msg") && json_is_object(total))
		call_progress_usage(progress, progress->logs.current, usage_of(total));
	json_t *limits = json_object_get(payload, "rate_limits");
	if (json_is_object(limits)) {
		json_decref(progress->quota);
		progress->quota = json_incref(limits);
	}
}

static void await_transcript(CallProgress *progress, const json_t *thread_id)
{
	logs_await(&progress->logs, "*/*/*/rollout-*-", json_string_value(thread_id), ".jsonl");
}

static AgentFault fault_of_message(const char *message)
{
	int64_t status = MAX(number_after(message, "unexpected status "), number_after(message, "last status: "));
	return fault_of_signs(PHRASES, message, fault_of_status(status));
}

/* "try again at 6:02 PM" for today, else "try again at Dec 28th, 2026 6:02 PM": local time, with the seconds cut. */
static int64_t stated_reset_ms(const char *message)
{
	static const char *const FORMATS[] = { "%I:%M %p",
		                               "%b %dst, %Y %I:%M %p",
		                               "%b %dnd, %Y %I:%M %p",
		                               "%b %drd, %Y %I:%M %p",
		                               "%b %dth, %Y %I:%M %p",
		                               NULL };
	const char *phrase = strstr(message, RESET_PHRASE);
	time_t now = (time_t)(clock_now_ms() / SECOND_MS);
	EACH_STRING (format, phrase ? FORMATS : NULL) {
		struct tm moment;
		if (!localtime_r(&now, &moment) || !strptime(phrase + strlen(RESET_PHRASE), format, &moment))
			continue;
		moment.tm_sec = 0;
		moment.tm_isdst = -1;
		return mktime(&moment) * SECOND_MS + MINUTE_MS;
	}
	return 0;
}

static void read_error(CallProgress *progress, const char *message)
{
	if (!message)
		return;
	progress->reset_at_ms = stated_reset_ms(message);
	call_progress_read_reset(progress, message);
	if (g_str_has_prefix(message, RETRY_PREFIX))
		call_progress_retry(progress, fault_of_message(message), message,
		                    g_str_has_prefix(message, ENDLESS_RETRY_PREFIX) ? ENDLESS_RETRIES_TOLERATED
		                                                                    : G_MAXINT);
	else
		call_progress_failure(progress, fault_of_message(message), message);
}

static void read_item(CallProgress *progress, const json_t *item, bool started)
{
	const char *kind = json_get_string(item, "type");
	const json_t *subagents = json_object_get(item, "receiver_thread_ids");
	for (size_t i = 0; i < json_array_size(subagents); i++)
		await_transcript(progress, json_array_get(subagents, i));
	if (text_equal(kind, "reasoning"))
		call_progress_answered(progress);
	else if (!started && text_equal(kind, "agent_message"))
		call_progress_message(progress, json_get_string(item, "text"));
	else if (started && text_equal(kind, "command_execution"))
		call_progress_tool(progress, "shell", item);
	else if (!started && text_equal(kind, "file_change"))
		call_progress_tool(progress, "edit", json_array_get(json_object_get(item, "changes"), 0));
	else if (started && json_get_string(item, "tool"))
		call_progress_tool(progress, json_get_string(item, "tool"), json_object_get(item, "arguments"));
}

static void read_event(CallProgress *progress, const char *type, const json_t *event)
{
	const json_t *usage = json_object_get(event, "usage");
	if (g_str_has_prefix(type, "item.")) {
		read_item(progress, json_object_get(event, "item"), text_equal(type, "item.started"));
	} else if (text_equal(type, "thread.started")) {
		await_transcript(progress, json_object_get(event, "thread_id"));
	} else if (text_equal(type, "error")) {
		read_error(progress, json_get_string(event, "message"));
	} else if (text_equal(type, "turn.failed")) {
		read_error(progress, json_get_string(json_object_get(event, "error"), "message"));
	} else if (text_equal(type, "turn.completed")) {
		call_progress_answered(progress);
		if (json_is_object(usage))
			call_progress_total(progress, usage_of(usage));
	}
}

const AgentProgram PROGRAM_CODEX = {
	.name = "codex",
	.reports_tokens = true,
	.login_advice = "check the login and the credit: codex login",
	.prepare = prepare,
	.read_event = read_event,
	.read_log = codex_read_transcript,
	.settings = SETTINGS_CODEX,
	.config_folder = ".codex",
	.config_variable = "CODEX_HOME",
	.skills_folder = ".agents/skills",
	.role_suffix = ".toml",
	.has_role_registry = true,
	.prompt_sign = "›",
	.session_options = WORDS("developer_instructions"),
};
