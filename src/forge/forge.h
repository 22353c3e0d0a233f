/*
 * The project's repository on GitHub, or on a forge with the same REST API. Every request is a `gh api` process, so
 * the login, the host and the proxy are gh's business. A rate limit is waited out, for three hours at most.
 *
 * A `path` goes on from the repository's own: "issues/12". A failure is EXIT_USAGE, with the code "forge-not-found"
 * for HTTP 404, "forge-forbidden" for 403 and "forge-unavailable" where another try might help.
 */
#pragma once
#include "goal/goal.h"

typedef struct {
	char *root;       /* the user's checkout */
	char *remote;     /* git's name for the repository */
	char *repository; /* "owner/name" */
	char *url;        /* of its page */
	char *default_branch;
	GStrv tokens; /* forge/tokens.h */
	Observer observer;

	/* Private. */
	char *host;
	bool is_read_only;
	json_t *writers; /* by login: whether that person may write */
} Forge;

/* Takes the tokens out of the environment, and finds the repository. No `gh`, no login or no remote is an error. */
Forge *forge_open(const char *root, const Observer *observer, GError **error);
void forge_free(Forge *forge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Forge, forge_free)

/* Refuses a login that is known to have no push access. */
MUST_CHECK bool forge_require_push(const Forge *forge, GError **error);

json_t *forge_get(const Forge *forge, const char *path, GError **error);

/* The items of all pages. `key` is the member that holds them, or NULL if a page is an array. */
json_t *forge_list(const Forge *forge, const char *path, const char *key, GError **error);

/* `fields` is names and texts in pairs, ending in NULL. It is never sent twice, unless a rate limit refused it. */
json_t *forge_post(const Forge *forge, const char *path, const char *const *fields, GError **error);

/* The login of whoever wrote an issue, a comment or a review; "" for an account that is gone. */
const char *forge_author(const json_t *item);

/* Whether that person has write access. One about whom the forge will not tell has none. */
MUST_CHECK bool forge_may_write(Forge *forge, const char *login, bool *may_write, GError **error);
