#include "agents/usage.h"

#include "base/file.h"

#include <fcntl.h>

#define COUNT_MAX INT64_C(10000000000000)
#define MICROS 1e6

enum {
	FILE_MAX_BYTES = 65536,
	RECORD_BYTES = 200,
};

static bool is_amount(const json_t *value)
{
	return json_is_number(value) && json_number_value(value) >= 0;
}

static int64_t to_count(double number)
{
	return (int64_t)(CLAMP(number, 0, (double)COUNT_MAX) + 0.5);
}

int64_t agent_usage_count(const json_t *object, const char *key)
{
	return to_count(json_get_number(object, key));
}

AgentUsage agent_usage_of_tokens(int64_t input, int64_t output, int64_t cache_read)
{
	input = MAX(input, 0);
	output = MAX(output, 0);
	return (AgentUsage){ .has_tokens = true,
		             .tokens = input + output,
		             .input_tokens = input,
		             .output_tokens = output,
		             .cache_read_tokens = cache_read };
}

void agent_usage_set_cost(AgentUsage *usage, const json_t *amount)
{
	if (!is_amount(amount))
		return;
	usage->has_cost = true;
	usage->cost_micros = to_count(json_number_value(amount) * MICROS);
}

static void add_count(int64_t *total, int64_t more)
{
	*total = MIN(*total + more, COUNT_MAX);
}

void agent_usage_add(AgentUsage *total, const AgentUsage *more)
{
	total->has_tokens |= more->has_tokens;
	total->has_cost |= more->has_cost;
	add_count(&total->tokens, more->tokens);
	add_count(&total->input_tokens, more->input_tokens);
	add_count(&total->output_tokens, more->output_tokens);
	add_count(&total->cache_read_tokens, more->cache_read_tokens);
	add_count(&total->cost_micros, more->cost_micros);
}

static AgentUsage usage_from_json(const json_t *report)
{
	AgentUsage usage = agent_usage_of_tokens(agent_usage_count(report, "input_tokens"),
	                                         agent_usage_count(report, "output_tokens"),
	                                         agent_usage_count(report, "cache_read_tokens"));
	usage.tokens = MAX(usage.tokens, agent_usage_count(report, "tokens"));
	usage.has_tokens = usage.tokens > 0 || is_amount(json_object_get(report, "tokens"));
	agent_usage_set_cost(&usage, json_object_get(report, "cost"));
	return usage;
}

AgentUsage agent_usage_read(const char *path)
{
	/* The agent may have put anything there, such as a pipe that would block. */
	g_auto(Fd) fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	g_autoptr(GString) text = g_string_new(NULL);
	if (fd < 0 || !fd_read_all(fd, text, FILE_MAX_BYTES))
		return (AgentUsage){ 0 };
	json_auto_t *report = json_parse_foreign(text->str, text->len, JSON_DECODE_INT_AS_REAL, NULL);
	return usage_from_json(report);
}

void agent_usage_write(const char *path, const AgentUsage *usage)
{
	json_auto_t *report = json_object();
	if (usage->has_tokens) {
		json_set_integer(report, "tokens", usage->tokens);
		json_set_integer(report, "input_tokens", usage->input_tokens);
		json_set_integer(report, "output_tokens", usage->output_tokens);
		json_set_integer(report, "cache_read_tokens", usage->cache_read_tokens);
	}
	if (usage->has_cost)
		json_object_set_new(report, "cost", json_amount((double)usage->cost_micros / MICROS));
	g_autofree char *text = json_format(report, JSON_COMPACT);

	/* Padded to cover the last record: truncating first would leave a moment with no figures. */
	g_auto(Fd) fd = open(path, O_WRONLY | O_CREAT | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC, 0666);
	if (fd >= 0)
		dprintf(fd, "%-*s\n", RECORD_BYTES, text);
}
