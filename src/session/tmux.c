#include "session/tmux.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/text.h"

#include <stdlib.h>
#include <unistd.h>

#define TMUX_TIMEOUT_MS (10 * SECOND_MS)
#define TMUX(...) ((const char *const[]){ "tmux", "-u", __VA_ARGS__, NULL })

/* A line for each of these fields. tmux keeps control characters out of a title. */
static const char PANE_FORMAT[] = "#{pane_id}\n#{pane_pid}\n"
                                  "#{||:#{pane_dead},#{||:#{pane_input_off},#{pane_in_mode}}}\n"
                                  "#{pane_synchronized}\n#{pane_current_command}\n#{pane_title}";

enum {
	FIELD_ID,
	FIELD_PID,
	FIELD_DEAF,
	FIELD_BROADCAST,
	FIELD_COMMAND,
	FIELD_TITLE,
	FIELD_SCREEN,
	FIELDS,
};

/* What it printed. */
static char *run(const char *const *argv, GError **error)
{
	g_autoptr(GString) out = g_string_new(NULL), err = g_string_new(NULL);
	int code = child_capture(&(ChildSpec){ .argv = argv, .timeout_ms = TMUX_TIMEOUT_MS }, out, err, error);
	if (code == 0)
		return g_strdup(out->str);
	if (code > 0 && err->len)
		error_set(error, EXIT_USAGE, "no-pane", "tmux says: %s", g_strchomp(err->str));
	else if (code > 0)
		error_set(error, EXIT_REFUSED, "tmux-failed", "tmux gave no answer");
	return NULL;
}

static bool tell(const char *const *argv, GError **error)
{
	g_autofree char *answer = run(argv, error);
	return answer != NULL;
}

const char *tmux_own_pane(void)
{
	const char *pane = g_getenv("TMUX_PANE");
	return text_is_empty(g_getenv("TMUX")) || text_is_empty(pane) ? NULL : pane;
}

Pane *tmux_look(const char *target, GError **error)
{
	g_autofree char *answer = run(
	        TMUX("display-message", "-p", "-t", target, PANE_FORMAT, ";", "capture-pane", "-p", "-e", "-t", target),
	        error);
	g_auto(GStrv) fields = answer ? g_strsplit(answer, "\n", FIELDS) : NULL;
	if (answer && strings_count(fields) != FIELDS)
		error_set(error, EXIT_REFUSED, "tmux-failed", "tmux did not describe the pane %s", target);
	if (strings_count(fields) != FIELDS)
		return NULL;
	Pane pane = { g_strdup(fields[FIELD_ID]),
		      (pid_t)strtol(fields[FIELD_PID], NULL, 10),
		      !g_str_equal(fields[FIELD_DEAF], "0"),
		      !g_str_equal(fields[FIELD_BROADCAST], "0"),
		      g_strdup(fields[FIELD_COMMAND]),
		      g_utf8_make_valid(fields[FIELD_TITLE], -1),
		      g_utf8_make_valid(fields[FIELD_SCREEN], -1) };
	return g_memdup2(&pane, sizeof pane);
}

void pane_free(Pane *pane)
{
	g_free(pane->id);
	g_free(pane->command);
	g_free(pane->title);
	g_free(pane->screen);
	g_free(pane);
}

bool tmux_paste(const char *pane, const char *text, GError **error)
{
	g_autofree char *buffer = g_strdup_printf("raphael-%d", (int)getpid());
	return tell(
	        TMUX("set-buffer", "-b", buffer, "--", text, ";", "paste-buffer", "-p", "-d", "-b", buffer, "-t", pane),
	        error);
}

bool tmux_press_enter(const char *pane, GError **error)
{
	return tell(TMUX("send-keys", "-t", pane, "Enter"), error);
}

char *tmux_open_below(const char *pane, int rows, const char *const *argv, GError **error)
{
	g_autofree char *size = g_strdup_printf("%d", rows);
	g_auto(GStrv) words = g_strdupv(
	        (GStrv)TMUX("split-window", "-d", "-v", "-l", size, "-t", pane, "-P", "-F", "#{pane_id}", "--"));
	EACH_STRING (word, argv)
		strings_add(&words, word);
	char *id = run((const char *const *)words, error);
	return id ? g_strchomp(id) : NULL;
}

void tmux_close(const char *pane)
{
	tell(TMUX("kill-pane", "-t", pane), NULL);
}
