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

static const char *const WORKER_KEYS[] = { "agent", "agent-cmd", "model", "agent-args", NULL };
static const char *const REVIEWER_KEYS[] = { "review-agent", "review-agent-cmd", "review-model", NULL };
static const char *const OTHER_KEYS[] = { "agent-timeout", "idle-timeout", "price", "notify",
	                                  "on-violation",  "parallel",     "setup", "commit",
	                                  "plan",          "list",         NULL };

static void take(json_t *stored, const json_t *from, const char *const *keys)
{
	EACH_STRING (key, keys)
		if (json_object_get(from, key))
			json_object_set(stored, key, json_object_get(from, key));
}

/* The first two keys choose a program, and another program takes nothing that was meant for the earlier one. */
static void take_agent(json_t *stored, const json_t *args, const json_t *earlier, const char *const *keys)
{
	if (!json_object_get(args, keys[0]) && !json_object_get(args, keys[1]))
		take(stored, earlier, keys);
	take(stored, args, keys);
}

static bool find_agents(RunOptions *options, const char *root, GError **error)
{
	json_t *stored = options->stored;
	g_auto(GStrv) extra = json_to_strings(json_object_get(stored, "agent-args"));
	AgentOptions worker = { json_get_string(stored, "agent"), json_get_string(stored, "agent-cmd"),
		                json_get_string(stored, "model"), (const char *const *)extra, root };
	AgentOptions reviewer = { json_get_string(stored, "review-agent"), json_get_string(stored, "review-agent-cmd"),
		                  json_get_string(stored, "review-model"), .project = root };
	if (!(options->worker = agent_new(&worker, error)))
		return false;
	if (!worker.name && !worker.command)
		json_set_text(stored, "agent", agent_name(options->worker));
	if (!reviewer.name && !reviewer.command) {
		if (!reviewer.model)
			return true;
		worker.model = reviewer.model;
		reviewer = worker;
	}
	return (options->reviewer = agent_new(&reviewer, error)) != NULL;
}

static int64_t duration_ms(const json_t *stored, const char *key, int64_t default_seconds)
{
	double seconds = json_get_number(stored, key);
	return seconds > 0 ? MAX((int64_t)(seconds * SECOND_MS), 1) : default_seconds * SECOND_MS;
}

static bool check_price(const char *price, GError **error)
{
	double input = 0, output = 0;
	return !price || call_parse_price(price, &input, &output) ||
	       fail(error, EXIT_USAGE, "bad-value",
	            "--price is \"%s\". Give the prices of a million input and output tokens, such as 3,15.", price);
}

RunOptions *run_options_new(const json_t *args, const json_t *earlier, const char *root, GError **error)
{
	json_t *stored = json_object();
	take_agent(stored, args, earlier, WORKER_KEYS);
	take_agent(stored, args, earlier, REVIEWER_KEYS);
	take(stored, earlier, OTHER_KEYS);
	take(stored, args, OTHER_KEYS);
	g_autoptr(RunOptions) options = g_new(RunOptions, 1);
	*options = (RunOptions){
		.stored = stored,
		.timeout_ms = duration_ms(stored, "agent-timeout", DEFAULT_TIMEOUT_SECONDS),
		.idle_timeout_ms = duration_ms(stored, "idle-timeout", DEFAULT_IDLE_SECONDS),
		.parallel = MAX(json_get_integer(stored, "parallel"), 1),
		.setup = json_get_string(stored, "setup"),
		.notify = json_get_string(stored, "notify"),
		.plans = json_get_bool(stored, "plan"),
		.quiet = json_get_bool(args, "quiet"),
		.settling = { text_equal(json_get_string(stored, "on-violation"), "restore"),
		              json_get_bool(stored, "commit") },
	};
	bool sound = check_price(json_get_string(stored, "price"), error) && find_agents(options, root, error) &&
	             (!options->settling.commits || commit_check_ready(root, error)) &&
	             (options->parallel == 1 || worktree_check_possible(root, error));
	return sound ? g_steal_pointer(&options) : NULL;
}

void run_options_free(RunOptions *options)
{
	g_clear_pointer(&options->worker, agent_free);
	g_clear_pointer(&options->reviewer, agent_free);
	json_decref(options->stored);
	g_free(options);
}

const Agent *run_options_agent(const RunOptions *options, Role role)
{
	return role == ROLE_REVIEWER && options->reviewer ? options->reviewer : options->worker;
}

static void warn_of_unfed_limits(const RunOptions *options, const Agent *agent, const Goal *goal)
{
	const Limits *limits = &goal->state->contract->limits;
	const char *name = agent_name(agent);
	bool priced = json_object_get(options->stored, "price") && agent_reports_tokens(agent);
	if (agent_is_command(agent) && (limits->max_tokens || limits->max_cost_micros))
		goal_say(goal,
		         "warning: a limit of tokens or cost holds only if %s writes its usage to $RAPHAEL_USAGE_FILE",
		         name);
	if (limits->max_tokens && !agent_reports_tokens(agent))
		goal_say(goal, "warning: %s reports no tokens, so the limit of tokens cannot hold", name);
	if (limits->max_cost_micros && !agent_reports_cost(agent) && !priced)
		goal_say(goal,
		         "warning: %s reports no cost, so the limit of cost cannot hold; --price IN,OUT gives one",
		         name);
}

void run_options_announce(const RunOptions *options, const Goal *goal)
{
	int64_t max_workers = goal->state->contract->limits.max_workers;
	g_autoptr(GString) line = g_string_new(agent_name(options->worker));
	if (options->parallel > 1)
		g_string_append_printf(line, ", up to %" PRId64 " at once%s", MIN(options->parallel, max_workers),
		                       options->parallel > max_workers ? " (the goal's max_workers)" : "");
	if (options->reviewer)
		g_string_append_printf(line, "; %s reviews", agent_name(options->reviewer));
	goal_say(goal, "  agent   %s", line->str);
	warn_of_unfed_limits(options, options->worker, goal);
	if (options->reviewer)
		warn_of_unfed_limits(options, options->reviewer, goal);
}
