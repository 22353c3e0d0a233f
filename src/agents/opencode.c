/* OpenCode: `opencode run --format json`. */
#include "agents/host.h"
#include "base/clock.h"

static bool prepare(Launch *launch, G_GNUC_UNUSED GError **error)
{
	/* A title spares the model call that would make one up. */
	launch_add(launch, WORDS("run", "--format", "json"));
	launch_add_default(launch, "--title", "raphael");
	launch_add_default(launch, "--model", launch->agent->model);
	launch_add(launch, (const char *const *)launch->agent->extra_args);
	return true;
}

static void read_step(Report *report, const json_t *step)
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
	report_usage(report, json_get_string(step, "id"), usage);
	report_progress(report);
}

static void read_error(Report *report, const json_t *error)
{
	const json_t *details = json_object_get(error, "data");
	AgentFault fault = fault_of_status(agent_usage_count(details, "statusCode"));
	if (text_equal(json_get_string(error, "name"), "ProviderAuthError"))
		fault = AGENT_FAULT_NEEDS_PERSON;
	else if (!fault && json_get_bool(details, "isRetryable"))
		fault = AGENT_FAULT_OUTAGE;
	report_failure(report, fault, json_get_string(details, "message"));
}

static void read_event(Report *report, const char *type, const json_t *event)
{
	const json_t *part = json_object_get(event, "part");
	if (text_equal(type, "text"))
		report_message(report, json_get_string(part, "text"));
	else if (text_equal(type, "tool_use"))
		report_tool(report, json_get_string(part, "tool"),
		            json_object_get(json_object_get(part, "state"), "input"));
	else if (text_equal(type, "step_finish"))
		read_step(report, part);
	else if (text_equal(type, "error"))
		read_error(report, json_object_get(event, "error"));
}

const Host HOST_OPENCODE = {
	.name = "opencode",
	.reports_tokens = true,
	.reports_cost = true,
	.login_advice = "check the login and the credit: opencode auth login",
	.prepare = prepare,
	.read_event = read_event,
};
