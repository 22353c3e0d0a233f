/* Contracts before there is a goal. Nothing here writes a file or runs a check. */
#include "base/signals.h"
#include "base/text.h"
#include "commands/open.h"
#include "commands/params.h"
#include "intake/intake.h"
#include "lists/input.h"
#include "runner/design_plan.h"

static json_t *plan(Invocation *invocation, const char *root, const Contract *contract, const BaselineFacts *assumed,
                    GError **error)
{
	g_autoptr(RunnerSetup) setup = command_runner_setup(invocation, NULL, root, error);
	signals_catch();
	g_autoptr(Contract) planned = setup ? design_plan(contract, root, assumed, setup, error) : NULL;
	command_blame_signal(planned ? NULL : error);
	return planned ? intake_plan_as_approved(planned, contract) : NULL;
}

static bool only_saves(const json_t *args)
{
	EACH_STRING (source, ((const char *[]){ "objective", "objective-file", "from", "contract", "issue", NULL }))
		if (json_object_get(args, source))
			return false;
	return json_get_bool(args, "save");
}

/* There is no contract to print. The options are tried on a made-up goal, so that no bad one is saved. */
static json_t *try_options(const Invocation *invocation, GError **error)
{
	json_auto_t *args = json_pack("{ss s[s]}", "objective", "Any", "check", "false");
	json_object_update(args, invocation->args);
	Invocation trial = *invocation;
	trial.args = args;
	g_autoptr(Request) request = params_request(&trial, REQUEST_RUN, error);
	g_autoptr(Contract) contract = request ? request_contract(request, "any", NULL, error) : NULL;
	return contract ? json_pack("{ss}", "saved", SETTINGS_FILE) : NULL;
}

static json_t *design_run(Invocation *invocation, GError **error)
{
	if (only_saves(invocation->args))
		return try_options(invocation, error);
	g_autoptr(Request) request = params_request(invocation, REQUEST_RUN, error);
	if (!request)
		return NULL;
	const char *id = request_chosen_id(request) ? request_chosen_id(request) : request_suggested_id(request);
	const BaselineFacts *assumed = json_object_get(invocation->args, "from") ? &(BaselineFacts){ 0 } : NULL;
	g_autoptr(Contract) contract = request_contract(request, id, assumed, error);
	if (!contract)
		return NULL;
	g_auto(GStrv) messages = request_messages(request, contract);
	EACH_STRING (message, messages)
		invocation->say(invocation, message);
	if (json_get_bool(invocation->args, "plan"))
		return plan(invocation, request_root(request), contract, assumed, error);
	return json_incref(contract->canonical);
}

static json_t *validate_run(Invocation *invocation, GError **error)
{
	json_auto_t *document = input_read_json(json_get_string(invocation->args, "contract"), error);
	g_autoptr(Contract) contract = document ? contract_from_json(document, error) : NULL;
	if (!contract)
		return NULL;
	g_auto(GStrv) warnings = contract_warnings(contract);
	return json_pack("{sb ss ss sI sI sO so}", "valid", true, "goal_id", contract->goal_id, "contract_hash",
	                 contract->hash, "task_count", (json_int_t)contract->tasks->len, "predicate_count",
	                 (json_int_t)contract->predicates->len, "limits",
	                 json_object_get(contract->canonical, "limits"), "warnings", json_strings(warnings));
}

static void append_count(GString *out, int64_t count, const char *noun, const char *after)
{
	g_string_append_printf(out, "%" G_GINT64_FORMAT " %s%s%s", count, noun, count == 1 ? "" : "s", after);
}

static void validate_render(G_GNUC_UNUSED const Invocation *invocation, const json_t *result, GString *out)
{
	g_string_append_printf(out, "%s is valid: ", json_get_string(result, "goal_id"));
	append_count(out, json_get_integer(result, "task_count"), "task", ", ");
	append_count(out, json_get_integer(result, "predicate_count"), "check", ", at most ");
	append_count(out, json_get_integer(json_object_get(result, "limits"), "max_iterations"), "iteration", ".\n");
	g_auto(GStrv) warnings = json_to_strings(json_object_get(result, "warnings"));
	EACH_STRING (warning, warnings)
		g_string_append_printf(out, "warning: %s\n", warning);
}

/* front/settings.c does the saving. */
static const Param SAVE_PARAMS[] = {
	{ "save", PARAM_FLAG, PARAM_FOR_PEOPLE | PARAM_COMMON, NULL,
	  "Keep the typed options in the project's raphael.yaml, for later goals" },
	{ 0 },
};

static const Param VALIDATE_PARAMS[] = {
	{ "contract", PARAM_PATH, PARAM_REQUIRED, "FILE", "The contract (- is stdin)" },
	{ 0 },
};

const Command DESIGN_COMMANDS[] = {
	{
	        .name = "design",
	        .section = SECTION_RUN,
	        .flags = COMMAND_READ_ONLY | COMMAND_PRINTS_JSON,
	        .summary = "Print the contract that these goal options make",
	        .description =
	                "It runs no check, so it assumes that the tests fail, unless --feature "
	                "or --from is given. Save the contract, edit it, and pass it to `raphael run --contract`. "
	                "It writes no file, except raphael.yaml with --save.",
	        .params = { REQUEST_PARAMS, LIMIT_PARAMS, AGENT_PARAMS, RUNNER_PARAMS, RUN_PARAMS, SAVE_PARAMS },
	        .run = design_run,
	},
	{
	        .name = "validate",
	        .section = SECTION_KERNEL,
	        .flags = COMMAND_READ_ONLY | COMMAND_MCP_TOOL,
	        .summary = "Check a contract, and list every fault with its place",
	        .description = "It writes nothing. A faulty contract is exit 2.",
	        .params = { VALIDATE_PARAMS },
	        .run = validate_run,
	        .render = validate_render,
	},
	{ 0 },
};
