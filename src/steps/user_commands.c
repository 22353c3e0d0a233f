#include "steps/user_commands.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/text.h"
#include "output/capture.h"
#include "output/output.h"

#define SETUP_TIMEOUT_MS HOUR_MS
#define NOTIFY_TIMEOUT_MS (30 * SECOND_MS)

enum {
	POLL_MS = 100,
	KEPT_OUTPUT_BYTES = 64 * 1024,
	SHOWN_OUTPUT_BYTES = 1024,
};

static void keep_output(G_GNUC_UNUSED ChildStream stream, const char *bytes, size_t size, void *capture)
{
	capture_add(capture, bytes, size);
}

static bool report(const char *option, const ChildResult *result, const Capture *output, GError **error)
{
	if (result->ending == CHILD_STOPPED)
		return fail(error, EXIT_REFUSED, "interrupted", "%s was interrupted.", option);
	if (result->ending == CHILD_ENDED && result->exit_code == 0)
		return true;
	g_autoptr(GString) text = capture_text(output);
	g_autofree char *part = g_strchomp(output_failing_part(text->str, text->len, SHOWN_OUTPUT_BYTES));
	g_autofree char *how =
	        result->ending == CHILD_ENDED ? g_strdup_printf("exited %d", result->exit_code) : g_strdup("timed out");
	return fail(error, EXIT_USAGE, "command-failed", "the command of %s %s. Correct it.%s%s", option, how,
	            *part ? " It printed:\n" : "", part);
}

static bool run_line(const char *option, const char *line, ChildSpec spec, const Observer *observer, GError **error)
{
	g_auto(GStrv) env = g_get_environ();
	g_autoptr(Capture) output = capture_new(KEPT_OUTPUT_BYTES, env);
	spec.argv = (const char *[]){ "/bin/sh", "-c", line, NULL };
	spec.merge_stderr = true;
	spec.on_output = keep_output;
	spec.data = output;
	g_autoptr(Child) child = child_start(&spec, error);
	if (!child)
		return false;
	while (!child_result(child)) {
		child_poll(&child, 1, POLL_MS);
		if (observer_interrupts(observer))
			child_stop(child);
	}
	return report(option, child_result(child), output, error);
}

bool shell_set_up(const char *line, const char *root, int64_t slot, const char *registry, const Observer *observer,
                  GError **error)
{
	g_auto(GStrv) env = g_get_environ();
	g_autofree char *number = g_strdup_printf("%" G_GINT64_FORMAT, slot);
	if (slot)
		env = g_environ_setenv(env, "RAPHAEL_SLOT", number, true);
	return run_line("--setup", line,
	                (ChildSpec){ .cwd = root,
	                             .env = (const char *const *)env,
	                             .timeout_ms = SETUP_TIMEOUT_MS,
	                             .registry = registry },
	                observer, error);
}

void shell_notify(const char *line, const json_t *status, const Observer *observer)
{
	g_autofree char *input = json_line(status);
	g_autoptr(GError) fault = NULL;
	ChildSpec spec = { .cwd = json_get_string(status, "project_root"),
		           .input = input,
		           .input_size = strlen(input),
		           .timeout_ms = NOTIFY_TIMEOUT_MS };
	if (!run_line("--notify", line, spec, observer, &fault))
		observer_say(observer, "warning: %s", fault->message);
}
