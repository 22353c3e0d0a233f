#include "git/git.h"

#include "base/clock.h"
#include "base/signals.h"
#include "base/text.h"

enum {
	MAX_COMPLAINT_BYTES = 600,
	POLL_MS = 100,
	SIGNAL_PATIENCE_MS = 2000,
};

/* The GIT_ variables that say who the user is, or where git and the user's settings are. */
static const char *const KEPT_VARIABLES[] = {
	"GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_CONFIG_", "GIT_EXEC_PATH=", "GIT_LFS_", "GIT_SSH", "GIT_SSL_", NULL,
};

static const char *const OUR_VARIABLES[] = {
	"GIT_OPTIONAL_LOCKS=0",    "GIT_TERMINAL_PROMPT=0",    "GIT_NO_LAZY_FETCH=1",
	"GIT_LITERAL_PATHSPECS=1", "GIT_NO_REPLACE_OBJECTS=1", NULL,
};

typedef struct {
	const GitCall *call;
	GString *out, *err;
} GitOutput;

static bool is_kept(const char *variable)
{
	EACH_STRING (prefix, KEPT_VARIABLES)
		if (g_str_has_prefix(variable, prefix))
			return true;
	return !g_str_has_prefix(variable, "GIT_");
}

GStrv git_user_environment(void)
{
	g_auto(GStrv) ours = g_get_environ();
	g_autoptr(GStrvBuilder) env = g_strv_builder_new();
	EACH_STRING (variable, ours)
		if (is_kept(variable))
			g_strv_builder_add(env, variable);
	return g_strv_builder_end(env);
}

static GStrv environment(const GitCall *call)
{
	GStrv env = git_user_environment();
	EACH_STRING (variable, OUR_VARIABLES)
		strings_add(&env, variable);
	if (call->git_dir) {
		env = g_environ_setenv(env, "GIT_DIR", call->git_dir, true);
		env = g_environ_setenv(env, "GIT_WORK_TREE", call->cwd, true);
	}
	for (const char *const *pair = call->env; pair && *pair; pair += 2)
		env = g_environ_setenv(env, pair[0], pair[1], true);
	return env;
}

static void on_output(ChildStream stream, const char *bytes, size_t size, void *data)
{
	const GitOutput *output = data;
	if (stream == CHILD_STDOUT && output->call->sink)
		output->call->sink(bytes, size, output->call->data);
	else
		g_string_append_len(stream == CHILD_STDOUT ? output->out : output->err, bytes, (gssize)size);
}

/* After a signal git still gets a moment, because recording the work so far needs quick calls to succeed. */
static const ChildResult *await_git(Child *child)
{
	int64_t undisturbed_ms = clock_monotonic_ms();
	while (!child_result(child)) {
		child_poll(&child, 1, POLL_MS);
		if (!signals_caught())
			undisturbed_ms = clock_monotonic_ms();
		else if (clock_monotonic_ms() - undisturbed_ms >= SIGNAL_PATIENCE_MS)
			child_stop(child);
	}
	return child_result(child);
}

GString *git_run(const GitCall *call, const char *const *args, GError **error)
{
	g_auto(GStrv) argv = g_strsplit("git -c core.fsmonitor=", " ", -1);
	if (!call->keeps_hooks) {
		strings_add(&argv, "-c");
		strings_add(&argv, "core.hooksPath=/dev/null");
	}
	if (call->setting) {
		strings_add(&argv, "-c");
		strings_add(&argv, call->setting);
	}
	EACH_STRING (arg, args)
		strings_add(&argv, arg);
	g_auto(GStrv) env = environment(call);
	g_autoptr(GString) out = g_string_new(NULL);
	g_autoptr(GString) err = g_string_new(NULL);
	g_autoptr(GError) fault = NULL;
	ChildSpec spec = {
		.argv = (const char *const *)argv,
		.cwd = call->cwd,
		.env = (const char *const *)env,
		.input = call->input ? call->input->str : NULL,
		.input_size = call->input ? call->input->len : 0,
		.timeout_ms = call->timeout_ms,
		.on_output = on_output,
		.data = &(GitOutput){ call, out, err },
	};
	g_autoptr(Child) child = child_start(&spec, &fault);
	if (!child) {
		error_set(error, EXIT_USAGE, "no-git", "%s. Install git, or put it on PATH.", fault->message);
		return NULL;
	}
	const ChildResult *result = await_git(child);
	if (result->ending == CHILD_STOPPED) {
		error_set(error, (ExitStatus)(EXIT_SIGNALLED + signals_caught()), "interrupted",
		          "`git %s` was stopped by a signal (%s).", args[0], g_strsignal(signals_caught()));
		return NULL;
	}
	if (result->ending == CHILD_TIMED_OUT) {
		error_set(error, EXIT_STATE, "git-failed", "`git %s` gave no answer in time in %s.", args[0],
		          call->cwd);
		return NULL;
	}
	int code = result->exit_code;
	if (code == 0 || (code == 1 && call->difference_is_fine))
		return g_steal_pointer(&out);
	g_autofree char *complaint = text_preview(g_strchomp(err->str), MAX_COMPLAINT_BYTES);
	error_set(error, EXIT_STATE, "git-failed", "`git %s` failed in %s (exit %d): %s. Mend that, and try again.",
	          args[0], call->cwd, code, complaint);
	return NULL;
}

bool git_do(const GitCall *call, const char *const *args, GError **error)
{
	g_autoptr(GString) out = git_run(call, args, error);
	return out != NULL;
}

char *git_line(const GitCall *call, const char *const *args, GError **error)
{
	g_autoptr(GString) out = git_run(call, args, error);
	return out ? g_strndup(out->str, out->len - (g_str_has_suffix(out->str, "\n") ? 1 : 0)) : NULL;
}

void field_append(GString *text, const char *field)
{
	g_string_append_len(text, field, (gssize)strlen(field) + 1);
}

GStrv fields_split(const GString *text)
{
	g_autoptr(GStrvBuilder) fields = g_strv_builder_new();
	EACH_FIELD (field, text)
		g_strv_builder_add(fields, field);
	return g_strv_builder_end(fields);
}
