#include "runner/runner_setup.h"

#include "base/clock.h"
#include "base/text.h"
#include "steps/call.h"
#include "tree/commit.h"
#include "tree/worktree.h"

#include <inttypes.h>

enum {
	DEFAULT_TIMEOUT_SECONDS = 3600,
	DEFAULT_IDLE_SECONDS = 900,
};

static AgentOptions agent_options(const AgentChoice *choice, const char *root)
{
	return (AgentOptions){ choice->name.value,
		               choice->command.value,
		               choice->model.value,
		               (const char *const *)choice->arguments.value,
		               root,
		               choice->acp_command.value };
}

static bool find_agents(RunnerSetup *setup, const char *root, GError **error)
{
	AgentOptions worker = agent_options(&setup->options.worker, root);
	AgentOptions reviewer = agent_options(&setup->options.reviewer, root);
	setup->worker = agent_new(&worker, error);
	if (!setup->worker)
		return false;
	if (!agent_choice_is_made(&setup->options.worker)) /* so that `resume` goes on with the same one */
		text_set(&setup->options.worker.name.value, agent_name(setup->worker));
	if (!agent_choice_is_made(&setup->options.reviewer)) {
		if (!reviewer.model)
			return true;
		worker.model = reviewer.model;
		reviewer = worker;
	}
	setup->reviewer = agent_new(&reviewer, error);
	return setup->reviewer != NULL;
}

static int64_t duration_ms(double seconds, int64_t default_seconds)
{
	return seconds > 0 ? MAX((int64_t)(seconds * SECOND_MS), 1) : default_seconds * SECOND_MS;
}

static bool check_price(const char *price, GError **error)
{
	double input = 0, output = 0;
	return !price || call_parse_price(price, &input, &output) ||
	       fail(error, EXIT_USAGE, "bad-value",
	            "--price is \"%s\". Give the prices of a million input and output tokens, such as 3,15.", price);
}

RunnerSetup *runner_setup_new(const RunOptions *options, const char *root, GError **error)
{
	g_autoptr(RunnerSetup) setup = g_new0(RunnerSetup, 1);
	record_copy(&RUN_OPTIONS_RECORD, &setup->options, options);
	setup->timeout_ms = duration_ms(options->timeout_seconds.value, DEFAULT_TIMEOUT_SECONDS);
	setup->idle_timeout_ms = duration_ms(options->idle_seconds.value, DEFAULT_IDLE_SECONDS);
	setup->parallel = MAX(options->parallel.value, 1);
	if (!check_price(options->price.value, error) || !find_agents(setup, root, error))
		return NULL;
	if (options->commit.value && !commit_check_ready(root, error))
		return NULL;
	if (setup->parallel > 1 && !worktree_check_possible(root, error))
		return NULL;
	return g_steal_pointer(&setup);
}

void runner_setup_free(RunnerSetup *setup)
{
	g_clear_pointer(&setup->worker, agent_free);
	g_clear_pointer(&setup->reviewer, agent_free);
	run_options_clear(&setup->options);
	g_free(setup);
}

const Agent *runner_setup_agent(const RunnerSetup *setup, Role role)
{
	return role == ROLE_REVIEWER && setup->reviewer ? setup->reviewer : setup->worker;
}

static void warn_of_unfed_limits(const RunnerSetup *setup, const Agent *agent, const Goal *goal)
{
	const Limits *limits = &goal->state->contract->limits;
	const char *name = agent_name(agent);
	bool priced = setup->options.price.value && agent_reports_tokens(agent);
	if (agent_is_command(agent) && (limits->max_tokens || limits->max_cost_micros))
		goal_say(goal,
		         "warning: a limit of tokens or cost holds only if %s writes its usage to $RAPHAEL_USAGE_FILE",
		         name);
	if (agent_speaks_acp(agent) && (limits->max_tokens || limits->max_cost_micros))
		goal_say(goal,
		         "warning: a limit of tokens or cost holds only as far as %s reports them. Most ACP agents do "
		         "so at the end of a call, and some give no cost; --price IN,OUT gives one",
		         name);
	if (limits->max_tokens && !agent_reports_tokens(agent))
		goal_say(goal, "warning: %s reports no tokens, so the limit of tokens cannot hold", name);
	if (limits->max_cost_micros && !agent_reports_cost(agent) && !priced)
		goal_say(goal,
		         "warning: %s reports no cost, so the limit of cost cannot hold; --price IN,OUT gives one",
		         name);
}

void runner_setup_announce(const RunnerSetup *setup, const Goal *goal)
{
	int64_t max_workers = goal->state->contract->limits.max_workers;
	g_autoptr(GString) line = g_string_new(agent_name(setup->worker));
	if (setup->parallel > 1)
		g_string_append_printf(line, ", up to %" PRId64 " at once%s", MIN(setup->parallel, max_workers),
		                       setup->parallel > max_workers ? " (the goal's max_workers)" : "");
	if (setup->reviewer)
		g_string_append_printf(line, "; %s reviews", agent_name(setup->reviewer));
	goal_say(goal, "  agent   %s", line->str);
	warn_of_unfed_limits(setup, setup->worker, goal);
	if (setup->reviewer)
		warn_of_unfed_limits(setup, setup->reviewer, goal);
}
