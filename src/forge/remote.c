#include "forge/remote.h"

#include "base/clock.h"
#include "base/text.h"

#define NETWORK_TIMEOUT_MS (30 * MINUTE_MS)

static bool names_repository(const char *address, const char *repository)
{
	g_autofree char *escaped = g_regex_escape_string(repository, -1);
	g_autofree char *pattern = g_strdup_printf("[/:]%s(\\.git)?/?$", escaped);
	return g_regex_match_simple(pattern, address, G_REGEX_CASELESS, 0);
}

char *remote_choose(const char *root, const char *repository, GError **error)
{
	g_autofree char *listing = git_line(&(GitCall){ root }, GIT_ARGS("remote"), NULL);
	if (text_is_empty(listing)) {
		error_set(error, EXIT_USAGE, "no-remote",
		          "%s has no git remote. Run it in a clone, or add one with `git remote add origin URL`.",
		          root);
		return NULL;
	}
	g_auto(GStrv) remotes = g_strsplit(listing, "\n", -1);
	EACH_STRING (remote, repository ? remotes : NULL) {
		g_autofree char *address = remote_address(root, remote, NULL);
		if (address && names_repository(address, repository))
			return g_strdup(remote);
	}
	return g_strdup(strings_contain(remotes, "origin") ? "origin" : remotes[0]);
}

char *remote_address(const char *root, const char *remote, GError **error)
{
	g_autofree char *key = g_strdup_printf("remote.%s.url", remote);
	g_autofree char *address = git_line(&(GitCall){ root }, GIT_ARGS("config", "--get", key), error);
	if (!address)
		return NULL;
	g_autoptr(GRegex) credentials = g_regex_new("^(https?://)[^/]*@", 0, 0, NULL);
	return g_regex_replace(credentials, address, -1, 0, "\\1", 0, NULL);
}

/* With the variables by which git finds the user's credentials. */
static GString *run_over_network(const char *root, char *const *tokens, bool runs_hooks, const char *const *args,
                                 GError **error)
{
	g_auto(GStrv) env = g_strdupv((GStrv)tokens);
	if (g_getenv("GIT_ASKPASS")) {
		strings_add(&env, "GIT_ASKPASS");
		strings_add(&env, g_getenv("GIT_ASKPASS"));
	}
	GitCall call = { root, .env = (const char *const *)env, .keeps_hooks = runs_hooks,
		         .timeout_ms = NETWORK_TIMEOUT_MS };
	return git_run(&call, args, error);
}

GStrv remote_list_branches(const char *root, const char *remote, char *const *tokens, GError **error)
{
	g_autoptr(GString) out = run_over_network(root, tokens, false, GIT_ARGS("ls-remote", "--heads", remote), error);
	if (!out)
		return NULL;
	GPtrArray *branches = g_ptr_array_new();
	g_auto(GStrv) lines = g_strsplit(out->str, "\n", -1);
	EACH_STRING (line, lines) {
		const char *ref = strstr(line, "\trefs/heads/");
		if (ref)
			g_ptr_array_add(branches, g_strdup(ref + strlen("\trefs/heads/")));
	}
	return strings_take_sorted(branches);
}

char *remote_free_branch(const char *root, const char *wanted, char *const *taken)
{
	for (int number = 1;; number++) {
		g_autofree char *name = number > 1 ? g_strdup_printf("%s-%d", wanted, number) : g_strdup(wanted);
		g_autofree char *ref = g_strconcat("refs/heads/", name, NULL);
		bool is_local = git_do(&(GitCall){ root }, GIT_ARGS("show-ref", "--verify", "--quiet", ref), NULL);
		if (!is_local && !strings_contain(taken, name))
			return g_steal_pointer(&name);
	}
}

char *remote_fetch(const char *root, const char *remote, const char *branch, char *const *tokens, GError **error)
{
	g_autofree char *tracking = g_strdup_printf("refs/remotes/%s/%s", remote, branch);
	g_autofree char *refspec = g_strdup_printf("+refs/heads/%s:%s", branch, tracking);
	g_autoptr(GString) out = run_over_network(root, tokens, false,
	                                          GIT_ARGS("fetch", "--quiet", "--no-tags", remote, refspec), error);
	return out ? git_line(&(GitCall){ root }, GIT_ARGS("rev-parse", "--verify", tracking), error) : NULL;
}

bool remote_push(const char *root, const char *remote, const char *commit, const char *branch, char *const *tokens,
                 bool runs_hooks, GError **error)
{
	g_autofree char *refspec = g_strdup_printf("%s:refs/heads/%s", commit, branch);
	g_autoptr(GString) out = run_over_network(
	        root, tokens, runs_hooks,
	        GIT_ARGS("push", "--quiet", "--no-follow-tags", "--recurse-submodules=no", remote, refspec), error);
	return out != NULL;
}
