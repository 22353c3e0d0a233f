#include "runner/runner_setup.h"

#include "base/clock.h"
#include "base/text.h"
#include "git/commit.h"
#include "steps/call.h"
#include "tree/worktree.h"

#include <inttypes.h>

enum {
	DEFAULT_TIMEOUT_SECONDS = 3600,
	DEFAULT_IDLE_SECONDS = 900,
	MAX_CHAIN = 16,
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

/* A program with its model; and "#2" and so on after another command of the same name. */
static char *label_of(const RunnerSetup *setup, const Agent *agent, const AgentOptions *options)
{
	const char *model = agent_is_command(agent) ? NULL : options->model;
	g_autofree char *plain = g_strjoin(":", agent_name(agent), model, NULL);
	char *label = text_preview(plain, LINE_MAX_BYTES);
	if (!options->command && !options->acp_command)
		return label;
	for (int number = 2; strings_contain(setup->chain, label); number++) {
		g_free(label);
		label = g_strdup_printf("%.200s#%d", agent_name(agent), number);
	}
	return label;
}

/* `entry` is one of RunOptions.fallbacks. The arguments after "--" are the first agent's alone. */
static bool add_fallback(RunnerSetup *setup, const char *entry, const char *root, GError **error)
{
	g_auto(GStrv) parts = g_strsplit(entry, "=", 2);
	if (strings_count(parts) != 2)
		return fail(error, EXIT_USAGE, "bad-agent", "a stored fallback is damaged. Give --fallback again.");
	AgentOptions options = { .project = root };
	if (g_str_equal(parts[0], "fallback-cmd")) {
		options.command = parts[1];
	} else if (g_str_equal(parts[0], "fallback-acp")) {
		options.acp_command = parts[1];
	} else if (g_str_equal(parts[1], "none")) {
		return true;
	} else {
		char *model = parts[1]; /* which may have colons of its own */
		options.name = strsep(&model, ":");
		options.model = text_is_empty(model) ? NULL : model;
	}
	g_autoptr(Agent) agent = agent_new(&options, error);
	if (!agent) {
		g_prefix_error(error, "--%s: ", parts[0]);
		return false;
	}
	g_autofree char *label = label_of(setup, agent, &options);
	/* A settings file or an earlier run may name as a fallback the agent that now goes first. */
	if (strings_contain(setup->chain, label))
		return true;
	if (strings_count(setup->chain) >= MAX_CHAIN)
		return fail(error, EXIT_USAGE, "bad-agent", "a chain has at most %d agents. Leave some out.",
		            MAX_CHAIN);
	g_ptr_array_add(setup->fallbacks, g_steal_pointer(&agent));
	strings_add(&setup->chain, label);
	return true;
}

static bool find_agents(RunnerSetup *setup, const char *root, GError **error)
{
	AgentOptions worker = agent_options(&setup->options.worker, root);
	AgentOptions reviewer = agent_options(&setup->options.reviewer, root);
	setup->worker = agent_new(&worker, error);
	if (!setup->worker)
		return false;
	g_autofree char *label = label_of(setup, setup->worker, &worker);
	strings_add(&setup->chain, label);
	EACH_STRING (entry, setup->options.fallbacks.value)
		if (!add_fallback(setup, entry, root, error))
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
	if (setup->reviewer)
		setup->reviewer_label = label_of(setup, setup->reviewer, &reviewer);
	return setup->reviewer != NULL;
}

static int64_t duration_ms(double seconds, int64_t default_seconds)
{
	return seconds > 0 ? MAX((int64_t)(seconds * SECOND_MS), 1) : default_seconds * SECOND_MS;
}

static bool check_price(const char *text, GError **error)
{
	Price price;
	if (!text || call_parse_price(text, &price))
		return true;
	return fail(error, EXIT_USAGE, "bad-value",
	            "--price is \"%s\". Give the prices of a million input and output tokens, such as 3,15; and "
	            "perhaps of cache reads: 3,15,0.3.",
	            text);
}

static bool check_rounds(const RunOptions *options, GError **error)
{
	if (options->optimistic.value && options->optimistic.origin == ORIGIN_TYPED && !options->parallel.origin)
		return fail(error, EXIT_USAGE, "missing-option",
		            "--optimistic needs --parallel. Add it, as in --parallel 4.");
	if (options->best_of.value > MAX_BEST_OF)
		return fail(error, EXIT_USAGE, "bad-value",
		            "--best-of is %" PRId64 ", and each attempt is an agent and a worktree. Give %d or fewer.",
		            options->best_of.value, MAX_BEST_OF);
	return true;
}

RunnerSetup *runner_setup_new(const RunOptions *options, const char *root, GError **error)
{
	g_autoptr(RunnerSetup) setup = g_new0(RunnerSetup, 1);
	setup->fallbacks = g_ptr_array_new_with_free_func((GDestroyNotify)agent_free);
	record_copy(&RUN_OPTIONS_RECORD, &setup->options, options);
	setup->timeout_ms = duration_ms(options->timeout_seconds.value, DEFAULT_TIMEOUT_SECONDS);
	setup->idle_timeout_ms = duration_ms(options->idle_seconds.value, DEFAULT_IDLE_SECONDS);
	setup->parallel = MAX(options->parallel.value, 1);
	setup->best_of = MAX(options->best_of.value, 1);
	if (!check_rounds(options, error))
		return NULL;
	if (!check_price(options->price.value, error) || !find_agents(setup, root, error))
		return NULL;
	if (options->commit.value && !git_commit_check_ready(root, error))
		return NULL;
	if ((setup->parallel > 1 || setup->best_of > 1) && !worktree_check_possible(root, error))
		return NULL;
	return g_steal_pointer(&setup);
}

void runner_setup_free(RunnerSetup *setup)
{
	g_clear_pointer(&setup->worker, agent_free);
	g_clear_pointer(&setup->reviewer, agent_free);
	g_ptr_array_unref(setup->fallbacks);
	g_strfreev(setup->chain);
	g_free(setup->reviewer_label);
	run_options_clear(&setup->options);
	g_free(setup);
}

const Agent *runner_setup_agent(const RunnerSetup *setup, Role role, const char *label)
{
	if (role == ROLE_REVIEWER && setup->reviewer)
		return setup->reviewer;
	for (guint i = 0; i < setup->fallbacks->len; i++)
		if (text_equal(setup->chain[i + 1], label))
			return setup->fallbacks->pdata[i];
	return setup->worker;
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

static void announce_price(const RunnerSetup *setup, const Goal *goal)
{
	Price price;
	if (!setup->options.price.value || !call_parse_price(setup->options.price.value, &price))
		return;
	goal_say(goal, "  price   %g in, %g out, %g for cache reads%s", price.input, price.output, price.cache_read,
	         price.cache_read_assumed ? " (a tenth of IN; --price IN,OUT,CACHED sets it)" : "");
}

void runner_setup_announce(const RunnerSetup *setup, const Goal *goal)
{
	int64_t max_workers = goal->state->contract->limits.max_workers;
	g_autofree char *chain = g_strjoinv(", then ", setup->chain);
	g_autoptr(GString) line = g_string_new(chain);
	if (setup->parallel > 1)
		g_string_append_printf(line, ", up to %" PRId64 " at once%s", MIN(setup->parallel, max_workers),
		                       setup->parallel > max_workers ? " (the goal's max_workers)" : "");
	if (setup->parallel > 1 && setup->options.optimistic.value)
		g_string_append(line, ", whatever their scopes");
	if (setup->best_of > 1)
		g_string_append_printf(line, ", %" PRId64 " attempts at once for a task", setup->best_of);
	if (setup->reviewer)
		g_string_append_printf(line, "; %s reviews", setup->reviewer_label);
	goal_say(goal, "  agent   %s", line->str);
	const Gates *gates = &goal->state->contract->gates;
	if (gates->second_opinion && gates->review == REVIEW_IF_SUSPECT &&
	    run_options_reviewer_is_known(&setup->options))
		goal_say(goal, "  review  a second opinion on the result, even with no doubt");
	announce_price(setup, goal);
	warn_of_unfed_limits(setup, setup->worker, goal);
	EACH (const Agent, fallback, setup->fallbacks)
		warn_of_unfed_limits(setup, fallback, goal);
	if (setup->reviewer)
		warn_of_unfed_limits(setup, setup->reviewer, goal);
}
