#include "session/watcher.h"

#include "base/clock.h"
#include "base/platform.h"
#include "base/signals.h"
#include "base/text.h"
#include "core/holds.h"
#include "core/session.h"
#include "goal/activity.h"
#include "prompt/prompt_session.h"
#include "session/interactive.h"
#include "session/news.h"
#include "session/screen.h"
#include "session/tmux.h"

#include <unistd.h>

#define WATCH_LOCK "watch.lock"

enum {
	SHORTEST_TICK_MS = 100,
	LONGEST_TICK_MS = 1500, /* a working host's on-screen timer has changed by then */
	QUIET_MS = 5000,        /* to wait before typing news, since a host may wake by itself */
	ECHO_MS = 300,          /* for the host to take the paste in */
};

typedef struct {
	Goal *goal;
	const WatcherOptions *options;
	char *pane;
	pid_t pane_pid; /* tells the pane from one with the same id on a new tmux server */
	News news;
	char *conversation; /* as the last tick saw it, if that was at a prompt */
	char *said;
	bool pane_is_gone;
	int64_t nudges;
} Watcher;

static void watcher_clear(Watcher *watcher)
{
	g_free(watcher->pane);
	news_clear(&watcher->news);
	g_free(watcher->conversation);
	g_free(watcher->said);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watcher, watcher_clear)

static const char *state_objection(const Goal *goal)
{
	const State *state = goal->state;
	if (state->outcome != OUTCOME_RUNNING)
		return "the goal has ended";
	if (!text_equal(holds_continuation(state), "continue"))
		return "the goal is on hold";
	if (goal->runner_alive)
		return "a runner has the goal";
	if (!state->session)
		return "no session owns the goal";
	return next_subagents_active(state, goal->transition.facts.now_ms) ? "a sub-agent is active" : NULL;
}

/*
 * Whether the goal may be waiting for a person's visual score. That is not a hold, but a nudged turn would end at once
 * and be nudged again. If the tree cannot be read, the answer is yes.
 */
static bool may_await_score(Goal *goal)
{
	if (!goal->state->contract->gates.visual)
		return false;
	if (!goal_look(goal, TREE_CACHED, NULL))
		return true;
	g_auto(Step) step = goal_next(goal);
	return step.kind == STEP_VISUAL;
}

/* Why the goal calls for no nudge; or NULL, and the nudge in `*text`. */
static const char *goal_objection(const Watcher *watcher, char **text)
{
	Goal *goal = watcher->goal;
	const char *objection = state_objection(goal);
	json_auto_t *activity = activity_read(goal);
	if (objection || !activity)
		return objection ? objection : "the session's last activity is unknown";
	int64_t now_ms = goal->transition.facts.now_ms, quiet_ms = now_ms - json_get_integer(activity, "at_ms");
	g_autofree char *news = news_text(&watcher->news, goal->state);
	bool stale = quiet_ms >= watcher->options->stale_ms;
	if (!stale && (!news || quiet_ms < QUIET_MS))
		return "the session was active a moment ago";
	if (now_ms - goal->state->nudged_ms < watcher->options->cooldown_ms)
		return "the cooldown has not passed";
	if (may_await_score(goal))
		return "the goal waits for a person's score";
	*text = g_strjoin(". ", stale ? SESSION_NUDGE : "News from RaphaelLoop", news, NULL);
	return NULL;
}

static const AgentProgram *host_in(const Pane *pane, const char *wanted)
{
	g_auto(GStrv) programs = platform_foreground_programs(pane->pid);
	strings_add(&programs, pane->command);
	EACH_STRING (program, programs)
		if (interactive_host(program) && (!wanted || text_equal(program, wanted)))
			return interactive_host(program);
	return NULL;
}

/* Why the pane may not be typed into, where its box may hold the start of `own_text`; or NULL, with `*screen`. */
static const char *pane_objection(Watcher *watcher, const char *own_text, Screen *screen)
{
	static const char *const OBJECTIONS[] = {
		[SCREEN_UNKNOWN] = "the pane shows no idle prompt",
		[SCREEN_DIALOG] = "the pane shows a dialog",
		[SCREEN_BUSY] = "the host is at work",
		[SCREEN_PROMPT] = "someone has typed at the prompt",
	};
	g_autoptr(GError) fault = NULL;
	g_autoptr(Pane) pane = tmux_look(watcher->pane, &fault);
	watcher->pane_is_gone = pane ? pane->pid != watcher->pane_pid : text_equal(error_code(fault), "no-pane");
	if (!pane || watcher->pane_is_gone)
		return "the pane cannot be read";
	if (pane->ignores_keys)
		return "the pane is in copy mode, or takes no input";
	if (pane->broadcast)
		return "the pane is synchronized with others";
	const AgentProgram *host = host_in(pane, watcher->goal->state->host);
	if (!host)
		return "the pane does not run the host";
	*screen = screen_read(pane->screen, pane->title, host->prompt_sign);
	return screen_holds_only(screen, own_text) ? NULL : OBJECTIONS[screen->kind];
}

/* The pane is read again before Enter is pressed, since Enter would approve a dialog that opened meanwhile. */
static bool type(Watcher *watcher, const char *text, GError **error)
{
	if (!tmux_paste(watcher->pane, text, error))
		return false;
	g_usleep((gulong)ECHO_MS * 1000);
	g_auto(Screen) screen = { 0 };
	const char *objection = pane_objection(watcher, text, &screen);
	if (objection)
		return fail(error, EXIT_REFUSED, "pane-changed", "the nudge was not sent, since %s", objection);
	if (!tmux_press_enter(watcher->pane, error))
		return false;
	watcher->nudges++;
	goal_say(watcher->goal, "typed: %s", text);
	return true;
}

/* Decides again under the state's lock, so that a cancel or a hold that came meanwhile wins. */
static bool nudge(Watcher *watcher, GError **error)
{
	Goal *goal = watcher->goal;
	g_autofree char *text = NULL;
	if (!goal_begin(goal, error))
		return false;
	bool due = news_follow(&watcher->news, goal, NULL) && !goal_objection(watcher, &text);
	bool granted = due && session_nudge(&goal->transition, text);
	if (!goal_commit(goal, error))
		return false;
	if (due && !granted)
		goal_say(goal, "%s", goal->state->hold.reason);
	return !granted || type(watcher, text, error);
}

/* Stores what the passing of time causes, such as a lease's end, since an idle session runs no command that would. */
static bool catch_up(Watcher *watcher, GError **error)
{
	Goal *goal = watcher->goal;
	if (!(goal->runner_alive ? goal_read(goal, error) : goal_refresh(goal, error)))
		return false;
	goal_tick(goal);
	if (json_array_size(goal->transition.events) && !goal->state->runner &&
	    !(goal_begin(goal, error) && goal_commit(goal, error)))
		return false;
	return news_follow(&watcher->news, goal, error);
}

/* Why nothing was typed, if there is a reason worth telling. */
static const char *tick(Watcher *watcher, GError **error)
{
	g_autofree char *earlier = g_steal_pointer(&watcher->conversation);
	g_autofree char *text = NULL;
	g_auto(Screen) screen = { 0 };
	if (!catch_up(watcher, error))
		return NULL;
	const char *objection = goal_objection(watcher, &text);
	if (objection)
		return objection;
	g_autofree char *lock_path = goal_path(watcher->goal, WATCH_LOCK);
	g_auto(Fd) lock = file_lock(lock_path, LOCK_EXCLUSIVE, LONGEST_TICK_MS, error);
	if (lock < 0 || (objection = pane_objection(watcher, "", &screen)))
		return objection;
	watcher->conversation = g_strdup(screen.conversation);
	if (!text_equal(earlier, screen.conversation))
		return earlier ? "the screen is still moving" : NULL;
	nudge(watcher, error);
	text_set(&watcher->said, NULL);
	return NULL;
}

static void say_once(Watcher *watcher, const char *reason)
{
	if (!reason || text_equal(reason, watcher->said))
		return;
	goal_say(watcher->goal, "typing nothing: %s", reason);
	text_set(&watcher->said, reason);
}

static const char *reason_to_end(const Watcher *watcher, pid_t parent)
{
	if (watcher->goal->state->outcome != OUTCOME_RUNNING)
		return "the goal has ended";
	if (watcher->pane_is_gone)
		return "the pane has gone";
	return signals_caught() ? "it was interrupted" : getppid() != parent ? "its parent has ended" : NULL;
}

json_t *watcher_run(Goal *goal, const WatcherOptions *options, GError **error)
{
	pid_t parent = getppid();
	g_autoptr(Pane) pane = tmux_look(options->pane, error);
	if (!pane) {
		g_prefix_error(error, "cannot watch the pane %s (`tmux list-panes -a` shows the ids): ", options->pane);
		return NULL;
	}
	g_auto(Watcher) watcher = { goal, options, g_strdup(pane->id), pane->pid };
	const char *ending = NULL;
	while (!(ending = reason_to_end(&watcher, parent))) {
		g_autoptr(GError) fault = NULL;
		const char *objection = tick(&watcher, &fault);
		if (fault && error_status(fault) == EXIT_STATE) {
			g_propagate_error(error, g_steal_pointer(&fault));
			return NULL;
		}
		say_once(&watcher, fault ? fault->message : objection);
		signals_sleep(CLAMP(options->stale_ms, SHORTEST_TICK_MS, LONGEST_TICK_MS));
	}
	return json_pack("{so sI}", "message", json_sprintf("The watch is over: %s.", ending), "nudges",
	                 (json_int_t)watcher.nudges);
}
