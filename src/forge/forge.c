#include "forge/forge.h"

#include "base/clock.h"
#include "base/signals.h"
#include "base/text.h"
#include "forge/api_reply.h"
#include "forge/remote.h"
#include "forge/tokens.h"

#define REQUEST_TIMEOUT_MS (2 * MINUTE_MS)
#define MAX_BACKOFF_MS (10 * MINUTE_MS)
#define MAX_WAITED_FOR_LIMIT_MS (3 * HOUR_MS)

enum {
	GH_EXIT_NO_LOGIN = 4,
	HTTP_OK = 200,
	HTTP_REDIRECT = 300,
	HTTP_UNAUTHORIZED = 401,
	HTTP_FORBIDDEN = 403,
	HTTP_NOT_FOUND = 404,
	HTTP_GONE = 410,
	HTTP_SERVER_ERROR = 500,
	TRIES_OF_A_READ = 3,
	MAX_PAGES = 1000,
	COMPLAINT_MAX_BYTES = 400,
};

static GStrv gh_environment(const Forge *forge)
{
	GStrv env = git_user_environment();
	for (char *const *pair = forge->tokens; pair && *pair; pair += 2)
		env = g_environ_setenv(env, pair[0], pair[1], true);
	/* Each of these would have gh colour its answer. */
	env = g_environ_unsetenv(g_environ_unsetenv(env, "GH_FORCE_TTY"), "CLICOLOR_FORCE");
	return g_environ_setenv(env, "GH_NO_UPDATE_NOTIFIER", "1", true);
}

static void describe_failure(const char *endpoint, const ApiReply *reply, int exit_code, const char *said,
                             GError **error)
{
	g_autofree char *complaint =
	        reply->status ? api_reply_complaint(reply) : text_preview(said, COMPLAINT_MAX_BYTES);
	if (exit_code == GH_EXIT_NO_LOGIN || reply->status == HTTP_UNAUTHORIZED) {
		error_set(error, EXIT_USAGE, "no-login",
		          "gh has no login that the forge accepts. Run `gh auth login`, or set GH_TOKEN.");
		return;
	}
	const char *code = "forge-refused";
	if (reply->status == HTTP_NOT_FOUND || reply->status == HTTP_GONE)
		code = "forge-not-found";
	else if (reply->status == HTTP_FORBIDDEN && !reply->retry_after_ms)
		code = "forge-forbidden";
	else if (reply->status < HTTP_REDIRECT || reply->status >= HTTP_SERVER_ERROR)
		code = "forge-unavailable";
	error_set(error, EXIT_USAGE, code, "`gh api %s` failed: %s", endpoint, complaint);
}

/* Raw fields, since gh sends what it reads from stdin in chunks, which not every proxy takes. */
static GStrv gh_words(const Forge *forge, const char *endpoint, const char *const *fields)
{
	GStrv argv = g_strdupv((char *[]){ "gh", "api", (char *)endpoint, "--include", NULL });
	EACH_STRING (word, forge->host ? GIT_ARGS("--hostname", forge->host) : NULL)
		strings_add(&argv, word);
	EACH_STRING (word, fields ? GIT_ARGS("--method", "POST") : NULL)
		strings_add(&argv, word);
	for (const char *const *pair = fields; pair && *pair; pair += 2) {
		g_autofree char *field = g_strconcat(pair[0], "=", pair[1], NULL);
		strings_add(&argv, "--raw-field");
		strings_add(&argv, field);
	}
	return argv;
}

/* `fields` is NULL for a GET. `reply` is set whenever gh ran. */
static bool send_once(const Forge *forge, const char *endpoint, const char *const *fields, ApiReply *reply,
                      GError **error)
{
	g_auto(GStrv) argv = gh_words(forge, endpoint, fields);
	g_auto(GStrv) env = gh_environment(forge);
	g_autoptr(GString) out = g_string_new(NULL), err = g_string_new(NULL);
	ChildSpec spec = { .argv = (const char *const *)argv,
		           .cwd = forge->root,
		           .env = (const char *const *)env,
		           .timeout_ms = REQUEST_TIMEOUT_MS };
	int exit_code = child_capture(&spec, out, err, NULL);
	if (exit_code < 0)
		return fail(
		        error, EXIT_USAGE, "no-gh",
		        "issues and pull requests need GitHub's `gh` program, which is not on PATH. Install it, and "
		        "run `gh auth login`.");
	*reply = api_reply_read(out->str, clock_now_ms());
	if (reply->status >= HTTP_OK && reply->status < HTTP_REDIRECT && reply->body)
		return true;
	describe_failure(endpoint, reply, exit_code, g_strchomp(err->str), error);
	return false;
}

static bool request(const Forge *forge, const char *endpoint, const char *const *fields, ApiReply *reply,
                    GError **error)
{
	int64_t waited_ms = 0;
	for (int tries = 1; !signals_caught();) {
		g_autoptr(GError) fault = NULL;
		api_reply_clear(reply);
		*reply = (ApiReply){ 0 };
		if (send_once(forge, endpoint, fields, reply, &fault))
			return true;
		/* GitHub asks for longer and longer waits while a limit lasts. */
		int64_t wait_ms = MAX(reply->retry_after_ms, MIN(waited_ms, MAX_BACKOFF_MS));
		if (reply->retry_after_ms && waited_ms + wait_ms <= MAX_WAITED_FOR_LIMIT_MS) {
			g_autofree char *until = clock_format(clock_now_ms() + wait_ms);
			observer_say(&forge->observer, "waiting until %s (the forge's rate limit)", until);
			signals_sleep(wait_ms);
			waited_ms += wait_ms;
		} else if (!fields && tries < TRIES_OF_A_READ && text_equal(error_code(fault), "forge-unavailable")) {
			signals_sleep(tries++ * SECOND_MS);
		} else {
			g_propagate_error(error, g_steal_pointer(&fault));
			return false;
		}
	}
	return fail(error, (ExitStatus)(EXIT_SIGNALLED + signals_caught()), "interrupted", "stopped by a signal (%s).",
	            g_strsignal(signals_caught()));
}

static json_t *request_body(const Forge *forge, const char *path, const char *const *fields, GError **error)
{
	g_autofree char *endpoint = g_strdup_printf("repos/%s/%s", forge->repository, path);
	g_auto(ApiReply) reply = { 0 };
	return request(forge, endpoint, fields, &reply, error) ? json_incref(reply.body) : NULL;
}

json_t *forge_get(const Forge *forge, const char *path, GError **error)
{
	return request_body(forge, path, NULL, error);
}

json_t *forge_post(const Forge *forge, const char *path, const char *const *fields, GError **error)
{
	return request_body(forge, path, fields, error);
}

json_t *forge_list(const Forge *forge, const char *path, const char *key, GError **error)
{
	json_auto_t *items = json_array();
	for (int page = 1; page <= MAX_PAGES; page++) {
		g_autofree char *endpoint = g_strdup_printf("repos/%s/%s%cper_page=100&page=%d", forge->repository,
		                                            path, strchr(path, '?') ? '&' : '?', page);
		g_auto(ApiReply) reply = { 0 };
		if (!request(forge, endpoint, NULL, &reply, error))
			return NULL;
		json_t *listed = key ? json_object_get(reply.body, key) : reply.body;
		json_array_extend(items, listed);
		/* For the combined status, GitHub promises a count but no Link header. */
		bool is_short = (int64_t)json_array_size(items) < json_get_integer(reply.body, "total_count");
		if (json_array_size(listed) == 0 || !(reply.has_next_page || is_short))
			break;
	}
	return json_incref(items);
}

const char *forge_author(const json_t *item)
{
	const char *login = json_get_string(json_object_get(item, "user"), "login");
	return login ? login : "";
}

bool forge_may_write(Forge *forge, const char *login, bool *may_write, GError **error)
{
	/* GitHub gives "write" for a maintainer too. "owner" is Gitea's. */
	static char *const ENOUGH[] = { "admin", "write", "owner", NULL };
	if (*login && !json_object_get(forge->writers, login)) {
		g_autofree char *escaped = g_uri_escape_string(login, NULL, false);
		g_autofree char *path = g_strdup_printf("collaborators/%s/permission", escaped);
		g_autoptr(GError) fault = NULL;
		json_auto_t *answer = forge_get(forge, path, &fault);
		if (fault && text_equal(error_code(fault), "forge-forbidden")) {
			observer_say(&forge->observer, "warning: this login may not ask whether %s has write access",
			             login);
		} else if (fault && !text_equal(error_code(fault), "forge-not-found")) {
			g_propagate_error(error, g_steal_pointer(&fault));
			return false;
		}
		const char *permission = json_get_string(answer, "permission");
		json_object_set_new(forge->writers, login,
		                    json_boolean(permission && strings_contain(ENOUGH, permission)));
	}
	*may_write = json_get_bool(forge->writers, login);
	return true;
}

/* `gh api` takes the repository's name from the remote, but not its host. That of an ssh address may be an alias. */
static char *host_of(const char *address)
{
	if (!text_is_empty(g_getenv("GH_HOST")) || !address || !g_str_has_prefix(address, "https://"))
		return NULL;
	const char *host = address + strlen("https://");
	return g_strndup(host, strcspn(host, "/:"));
}

/*
 * For a login that is not said to have push access. An older gh reads a public repository with no login at all. An
 * app's token, such as that of GitHub Actions, has no user, and may be able to push all the same.
 */
static bool check_login(Forge *forge, GError **error)
{
	g_auto(ApiReply) reply = { 0 };
	g_autoptr(GError) fault = NULL;
	forge->is_read_only = request(forge, "user", NULL, &reply, &fault);
	if (!fault || text_equal(error_code(fault), "forge-forbidden"))
		return true;
	g_propagate_error(error, g_steal_pointer(&fault));
	return false;
}

bool forge_require_push(const Forge *forge, GError **error)
{
	if (!forge->is_read_only)
		return true;
	return fail(error, EXIT_USAGE, "no-push-access",
	            "--pr needs push access to %s, which gh's login lacks. Use another login, or leave --pr out.",
	            forge->repository);
}

static bool find_repository(Forge *forge, GError **error)
{
	g_autofree char *likely = remote_choose(forge->root, NULL, error);
	if (!likely)
		return false;
	g_autofree char *address = remote_address(forge->root, likely, NULL);
	forge->host = host_of(address);
	g_auto(ApiReply) reply = { 0 };
	if (!request(forge, "repos/{owner}/{repo}", NULL, &reply, error))
		return false;
	forge->repository = g_strdup(json_get_string(reply.body, "full_name"));
	forge->url = g_strdup(json_get_string(reply.body, "html_url"));
	forge->default_branch = g_strdup(json_get_string(reply.body, "default_branch"));
	if (!forge->repository || !forge->url || !forge->default_branch)
		return fail(error, EXIT_USAGE, "forge-refused",
		            "`gh api repos/{owner}/{repo}` describes no repository. Check the remote %s.", likely);
	if (!json_get_bool(json_object_get(reply.body, "permissions"), "push") && !check_login(forge, error))
		return false;
	forge->remote = remote_choose(forge->root, forge->repository, error);
	return forge->remote != NULL;
}

Forge *forge_open(const char *root, const Observer *observer, GError **error)
{
	g_autoptr(Forge) forge = g_new(Forge, 1);
	*forge = (Forge){
		.root = g_strdup(root), .tokens = tokens_take(), .observer = *observer, .writers = json_object()
	};
	return find_repository(forge, error) ? g_steal_pointer(&forge) : NULL;
}

void forge_free(Forge *forge)
{
	g_free(forge->root);
	g_free(forge->remote);
	g_free(forge->repository);
	g_free(forge->url);
	g_free(forge->default_branch);
	g_strfreev(forge->tokens);
	g_free(forge->host);
	json_decref(forge->writers);
	g_free(forge);
}
