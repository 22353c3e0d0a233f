#include "steps/attach.h"

#include "base/hash.h"
#include "base/text.h"
#include "core/session.h"

#define TOKEN_PREFIX "raphael-attach-"

enum {
	UUID_LENGTH = 36,
	TOKEN_LENGTH = sizeof TOKEN_PREFIX - 1 + UUID_LENGTH,
};

char *attach_token_new(char **hash)
{
	g_autofree char *uuid = g_uuid_string_random();
	char *token = g_strconcat(TOKEN_PREFIX, uuid, NULL);
	*hash = hash_bytes(token, TOKEN_LENGTH);
	return token;
}

char *attach_offer(Goal *goal, GError **error)
{
	g_autofree char *hash = NULL;
	g_autofree char *token = attach_token_new(&hash);
	return session_offer(&goal->transition, hash, error) ? g_steal_pointer(&token) : NULL;
}

bool attach_is_within_session(const State *state)
{
	const char *token = g_getenv(ATTACH_VARIABLE);
	g_autofree char *hash = token ? hash_bytes(token, strlen(token)) : NULL;
	return hash && text_equal(hash, state->host_token);
}

bool attach_token_in(const State *state, const char *text)
{
	for (const char *at = text; state->attach_token && at && (at = strstr(at, TOKEN_PREFIX)); at++) {
		g_autofree char *hash = hash_bytes(at, strnlen(at, TOKEN_LENGTH));
		if (text_equal(hash, state->attach_token))
			return true;
	}
	return false;
}

void attach_warn_of_limits(const Goal *goal)
{
	if (goal->state->contract->limits.max_cost_micros)
		goal_say(goal, "warning: a session reports no cost, so that limit cannot stop it. Use --max-tokens.");
}
