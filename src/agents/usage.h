/*
 * What an agent call spent. What was not reported is unknown, never 0.
 *
 * A usage file is {"tokens":N,"cost":X}, with "input_tokens", "output_tokens" and "cache_read_tokens"
 * where they are known. Every key is optional.
 */
#pragma once
#include "base/json.h"

typedef struct {
	bool has_tokens, has_cost;
	int64_t tokens;            /* input, cache writes and output */
	int64_t input_tokens;      /* with cache writes; this and output_tokens are 0 if not told apart */
	int64_t output_tokens;     /* with reasoning */
	int64_t cache_read_tokens; /* not part of `tokens` */
	int64_t cost_micros;
} AgentUsage;

/* A missing file, garbage and negative values are unknown. Huge values are capped, so that sums cannot overflow. */
AgentUsage agent_usage_read(const char *path);

/* With no sync, and in one write, so that a kill leaves the old figures or the new. A failure is ignored. */
void agent_usage_write(const char *path, const AgentUsage *usage);

/* A member as a count: rounded and capped; 0 if it is absent, negative or no number. */
int64_t agent_usage_count(const json_t *object, const char *key);

AgentUsage agent_usage_of_tokens(int64_t input, int64_t output, int64_t cache_read);

/* Takes the cost from a JSON number of currency units. Anything else changes nothing. */
void agent_usage_set_cost(AgentUsage *usage, const json_t *amount);

void agent_usage_add(AgentUsage *total, const AgentUsage *more);
