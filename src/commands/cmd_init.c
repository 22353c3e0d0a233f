/* Making a goal without running it. */
#include "base/signals.h"
#include "commands/open.h"
#include "commands/params.h"
#include "steps/start.h"

static json_t *init_run(Invocation *invocation, GError **error)
{
	if (params_origin(invocation, "plan") == ORIGIN_TYPED) {
		error_set(error, EXIT_USAGE, "conflicting-options",
		          "`init` calls no agent, so it cannot plan. Use `raphael run --plan`, or save what `raphael "
		          "design --plan` prints and pass it as --contract.");
		return NULL;
	}
	StartOptions options = command_start_options(invocation);
	bool resumed = false;
	g_autoptr(Request) request = params_request(invocation, REQUEST_RUN, error);
	if (request && !request_is_contract(request))
		signals_catch();
	g_autoptr(Goal) goal = request ? start_goal(request, &options, &resumed, error) : NULL;
	if (!goal) {
		command_blame_signal(error);
		return NULL;
	}
	if (!resumed && !request_is_contract(request))
		start_announce(goal);
	const Contract *contract = goal->state->contract;
	return json_pack("{so ss ss sb sO}", "state", json_text(goal->store->state_path), "goal_id", contract->goal_id,
	                 "contract_hash", contract->hash, "resumed", resumed, "limits",
	                 json_object_get(contract->canonical, "limits"));
}

static void init_render(G_GNUC_UNUSED const Invocation *invocation, const json_t *result, GString *out)
{
	g_string_append_printf(out, "%s\n", json_get_string(result, "state"));
}

const Command INIT_COMMANDS[] = {
	{ "init",
	  SECTION_KERNEL,
	  COMMAND_MCP_TOOL | COMMAND_PRINTS_VALUE,
	  "Make a goal, record its baseline, and print its state's path",
	  "The same request again changes nothing. For a sentence or a list it runs the checks once, to learn what the "
	  "contract has to hold; for --contract it runs none.",
	  { REQUEST_PARAMS, LIMIT_PARAMS, START_PARAMS },
	  init_run,
	  init_render },
	{ 0 },
};
