#include "state/run_options.h"

#include "base/text.h"

/* clang-format off */
const RecordType RUN_OPTIONS_RECORD = RECORD(RunOptions,
	OPTION(RunOptions, worker.name, "agent"),
	OPTION(RunOptions, worker.command, "agent-cmd"),
	OPTION(RunOptions, worker.acp_command, "agent-acp"),
	OPTION(RunOptions, worker.model, "model"),
	OPTION(RunOptions, worker.arguments, "agent-args"),
	OPTION(RunOptions, reviewer.name, "review-agent"),
	OPTION(RunOptions, reviewer.command, "review-agent-cmd"),
	OPTION(RunOptions, reviewer.acp_command, "review-agent-acp"),
	OPTION(RunOptions, reviewer.model, "review-model"),
	OPTION(RunOptions, timeout_seconds, "agent-timeout"),
	OPTION(RunOptions, idle_seconds, "idle-timeout"),
	OPTION(RunOptions, fallbacks, "fallbacks"),
	OPTION(RunOptions, price, "price"),
	OPTION(RunOptions, notify, "notify"),
	OPTION(RunOptions, on_violation, "on-violation"),
	OPTION(RunOptions, parallel, "parallel"),
	OPTION(RunOptions, best_of, "best-of"),
	OPTION(RunOptions, keep_best, "keep-best"),
	OPTION(RunOptions, optimistic, "optimistic"),
	OPTION(RunOptions, setup, "setup"),
	OPTION(RunOptions, commit, "commit"),
	OPTION(RunOptions, no_verify, "no-verify"),
	OPTION(RunOptions, plan, "plan"),
	OPTION(RunOptions, hide_forge_tokens, "hide-forge-tokens"),
	OPTION(RunOptions, list, "list"));
/* clang-format on */

void run_options_clear(RunOptions *options)
{
	record_clear(&RUN_OPTIONS_RECORD, options);
}

bool agent_choice_is_made(const AgentChoice *choice)
{
	return choice->name.value || choice->command.value || choice->acp_command.value;
}

static void forget_if_replaced(AgentChoice *earlier, const AgentChoice *choice)
{
	if (choice->name.origin <= ORIGIN_STORED && choice->command.origin <= ORIGIN_STORED &&
	    choice->acp_command.origin <= ORIGIN_STORED)
		return;
	text_set(&earlier->name.value, NULL);
	text_set(&earlier->command.value, NULL);
	text_set(&earlier->acp_command.value, NULL);
	text_set(&earlier->model.value, NULL);
	strings_set(&earlier->arguments.value, NULL);
}

void run_options_inherit(RunOptions *options, const RunOptions *earlier)
{
	g_auto(RunOptions) kept = { 0 };
	record_copy(&RUN_OPTIONS_RECORD, &kept, earlier);
	forget_if_replaced(&kept.worker, &options->worker);
	forget_if_replaced(&kept.reviewer, &options->reviewer);
	json_auto_t *values = record_to_json(&RUN_OPTIONS_RECORD, &kept);
	options_merge(&RUN_OPTIONS_RECORD, options, values, ORIGIN_STORED);
}

bool run_options_restore_violations(const RunOptions *options)
{
	return text_equal(options->on_violation.value, "restore");
}

bool run_options_reviewer_is_known(const RunOptions *options)
{
	const AgentChoice *reviewer = &options->reviewer;
	if (reviewer->command.value)
		return false;
	return reviewer->name.value || reviewer->acp_command.value || !options->worker.command.value;
}
