/* OpenCode: `opencode run --format json`. */
#include "agents/adapter.h"
#include "base/clock.h"

#define LOGGED_ERROR "error.error="
#define PERMISSION_REQUEST "permission requested: "

enum {
	RETRIES_TOLERATED = 3,    /* its own take over a minute */
	RETRY_SILENCE_MS = 30000, /* longer than its own pauses: it is sleeping for a server's retry-after */
};

/* A logged error has no status, and some providers answer 429 for want of credit. */
static const FaultSign PHRASES[] = {
	{ "rate-limits", AGENT_FAULT_RATE_LIMITED }, /* in Google's message, which also has the next phrase */
	{ "exceeded your current quota", AGENT_FAULT_NEEDS_PERSON },
	{ "nsufficient balance", AGENT_FAULT_NEEDS_PERSON },
	{ "credit balance is too low", AGENT_FAULT_NEEDS_PERSON },
	{ "API usage limits", AGENT_FAULT_NEEDS_PERSON },
	{ "sage limit", AGENT_FAULT_RATE_LIMITED },
	{ "429", AGENT_FAULT_RATE_LIMITED },
	{ "ate limit", AGENT_FAULT_RATE_LIMITED },
	{ "Too Many Requests", AGENT_FAULT_RATE_LIMITED },
	{ 0 },
};

/* Adds to the rules in the user's settings, and to those in the user's own variable. */
static void set_permissions(Launch *launch)
{
	const char *given = launch_variable(launch, "OPENCODE_PERMISSION");
	json_auto_t *rules = json_object(), *folders = json_object(),
	            *users = given ? json_loads(given, 0, NULL) : NULL;
	EACH_STRING (folder, launch->spec->writable_folders) {
		g_autofree char *pattern = g_build_filename(folder, "*", NULL);
		json_set_text(folders, pattern, "allow");
	}
	if (json_object_size(folders))
		json_object_set(rules, "external_directory", folders);
	json_set_text(rules, "task", "deny"); /* its events leave out what a sub-agent spends */
	json_object_update(rules, users);
	if (launch->spec->read_only) {
		json_set_text(rules, "edit", "deny");
		json_set_text(rules, "bash", "deny");
	}
	g_autofree char *text = json_format(rules, JSON_COMPACT);
	launch->env = g_environ_setenv(launch->env, "OPENCODE_PERMISSION", text, true);
}

static bool prepare(Launch *launch, G_GNUC_UNUSED GError **error)
{
	launch_add(launch, WORDS("run", "--format", "json", "--print-logs"));
	launch_add_default(launch, "--log-level", "ERROR");
	/* A title spares the model call that would make one up. */
	launch_add_default(launch, "--title", "raphael");
	if (!launch_user_gave(launch, WORDS("-m")))
		launch_add_default(launch, "--model", launch->agent->model);
	launch_add_user_arguments(launch);
	set_permissions(launch);
	/* Else the run ends, with no error, at the first tool call that it would have asked a person about. */
	launch_default_variable(launch, "OPENCODE_CONFIG_CONTENT",
	                        "{\"experimental\":{\"continue_loop_on_deny\":true}}");
	return true;
}

static void read_step(CallProgress *progress, const json_t *step)
{
	const json_t *tokens = json_object_get(step, "tokens"), *cache = json_object_get(tokens, "cache");
	AgentUsage usage =
	        agent_usage_of_tokens(agent_usage_count(tokens, "input") + agent_usage_count(cache, "write"),
	                              agent_usage_count(tokens, "output") + agent_usage_count(tokens, "reasoning"),
	                              agent_usage_count(cache, "read"));
	usage.has_tokens = json_is_object(tokens);
	/* It gives a cost of 0 for a model whose price it does not know. */
	if (json_get_number(step, "cost") > 0)
		agent_usage_set_cost(&usage, json_object_get(step, "cost"));
	call_progress_usage(progress, json_get_string(step, "id"), usage);
	call_progress_answered(progress);
	progress->running_tools = 0;
}

static void read_error(CallProgress *progress, const json_t *error)
{
	const json_t *details = json_object_get(error, "data");
	AgentFault fault = fault_of_status(agent_usage_count(details, "statusCode"));
	if (text_equal(json_get_string(error, "name"), "ProviderAuthError"))
		fault = AGENT_FAULT_NEEDS_PERSON;
	else if (!fault && json_get_bool(details, "isRetryable"))
		fault = AGENT_FAULT_OUTAGE;
	const char *message = json_get_string(details, "message");
	if (fault_of_signs(PHRASES, message, AGENT_FAULT_NONE) == AGENT_FAULT_NEEDS_PERSON)
		fault = AGENT_FAULT_NEEDS_PERSON;
	call_progress_failure(progress, fault, message);
	const char *retry_after = json_get_string(json_object_get(details, "responseHeaders"), "retry-after");
	call_progress_read_reset(progress, message);
	call_progress_reset_after(progress, number_after(retry_after, "") * SECOND_MS);
}

/* Only its log tells of retries. Those of sub-agents are not counted, since their progress is never seen. */
static void read_logged_error(CallProgress *progress, const char *line)
{
	const char *error = strstr(line, LOGGED_ERROR);
	if (!error || !strstr(line, "message=\"stream error\"") || !strstr(line, " mode=primary ") ||
	    strstr(line, " small=true "))
		return;
	error += strlen(LOGGED_ERROR);
	progress->running_tools = 0;
	call_progress_retry(progress, fault_of_signs(PHRASES, error, AGENT_FAULT_OUTAGE), error, RETRIES_TOLERATED);
	progress->reset_at_ms = 0;
	call_progress_read_reset(progress, error);
	/* It sleeps for all of a retry-after, be it hours, and does not say so. */
	bool lifts_late = progress->reset_at_ms > clock_now_ms() + RETRY_SILENCE_MS;
	progress->give_up_ms = clock_monotonic_ms() + (lifts_late ? 0 : RETRY_SILENCE_MS);
}

/* "permission requested: external_directory (FOLDER); auto-rejecting" */
static void read_rejection(CallProgress *progress, const char *line)
{
	const char *request = strstr(line, PERMISSION_REQUEST),
	           *end = request ? strstr(request, "; auto-rejecting") : NULL;
	if (!end)
		return;
	request += strlen(PERMISSION_REQUEST);
	g_autofree char *use = g_strndup(request, (size_t)(end - request));
	g_autofree char *permission = g_strndup(request, strspn(request, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-"));
	call_progress_denied(progress, use, "set OPENCODE_PERMISSION='{\"%s\":\"allow\"}'", permission);
}

static void read_stderr(CallProgress *progress, const char *line)
{
	read_logged_error(progress, line);
	read_rejection(progress, line);
}

/* It tells of a tool only once that has ended, so a whole step counts as one that runs. */
static void start_step(CallProgress *progress)
{
	progress->running_tools = 1;
	progress->give_up_ms = 0;
}

static void read_event(CallProgress *progress, const char *type, const json_t *event)
{
	const json_t *part = json_object_get(event, "part");
	if (text_equal(type, "text"))
		call_progress_message(progress, json_get_string(part, "text"));
	else if (text_equal(type, "tool_use"))
		call_progress_tool(progress, json_get_string(part, "tool"),
		                   json_object_get(json_object_get(part, "state"), "input"));
	else if (text_equal(type, "step_start"))
		start_step(progress);
	else if (text_equal(type, "step_finish"))
		read_step(progress, part);
	else if (text_equal(type, "error"))
		read_error(progress, json_object_get(event, "error"));
}

const AgentProgram PROGRAM_OPENCODE = {
	.name = "opencode",
	.reports_tokens = true,
	.reports_cost = true,
	.login_advice = "check the login and the credit: opencode auth login",
	.prepare = prepare,
	.read_event = read_event,
	.read_stderr = read_stderr,
};
