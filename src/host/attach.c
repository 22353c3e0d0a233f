#include "host/attach.h"

#include "base/hash.h"
#include "base/text.h"
#include "core/session.h"

#define TOKEN_PREFIX "raphael-attach-"

enum {
	UUID_LENGTH = 36,
	TOKEN_LENGTH = sizeof TOKEN_PREFIX - 1 + UUID_LENGTH,
};

char *attach_token_new(void)
{
	g_autofree char *uuid = g_uuid_string_random();
	return g_strconcat(TOKEN_PREFIX, uuid, NULL);
}

bool attach_offer_token(Goal *goal, const char *token, GError **error)
{
	g_autofree char *hash = hash_bytes(token, strlen(token));
	return session_offer(&goal->now, hash, error);
}

char *attach_offer(Goal *goal, GError **error)
{
	g_autofree char *token = attach_token_new();
	return attach_offer_token(goal, token, error) ? g_steal_pointer(&token) : NULL;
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
