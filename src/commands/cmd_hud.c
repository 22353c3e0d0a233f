#include "base/clock.h"
#include "base/text.h"
#include "commands/open.h"
#include "goal/activity.h"
#include "goal/status.h"
#include "view/hud.h"
#include "view/terminal.h"
#include "view/timeline.h"

#include <time.h>

enum {
	TICK_MS = 250,
	IDLE_REFRESH_MS = 1000,
	SLOWEST_REFRESH_MS = 30000,
	IDLE_PER_WORK = 400, /* a huge goal is refreshed less often, so that idling stays under 1% of a core */
	SINGLE_FRAME_ROWS = 40,
	SINGLE_FRAME_COLUMNS = 100,
};

typedef struct {
	Goal *goal;
	JournalHead seen;
	History *history;
	json_t *status, *last_event, *activity;
	json_t *looked; /* the status as of the last event, if the tree was read for it */
} Watched;

static void watched_clear(Watched *watched)
{
	g_clear_pointer(&watched->goal, goal_free);
	g_clear_pointer(&watched->history, history_free);
	json_decref(watched->status);
	json_decref(watched->last_event);
	json_decref(watched->activity);
	json_decref(watched->looked);
	*watched = (Watched){ 0 };
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Watched, watched_clear)

static void replace(json_t **slot, json_t *value)
{
	json_decref(*slot);
	*slot = value;
}

static bool take_events(Watched *watched, GError **error)
{
	json_auto_t *events = goal_events(watched->goal, &watched->seen, error);
	EACH_JSON (event, events) {
		history_add(watched->history, event);
		replace(&watched->looked, NULL);
		if (!timeline_is_upkeep(event))
			replace(&watched->last_event, json_incref((json_t *)event));
	}
	return events != NULL;
}

/* The tree is read only once the goal has stopped for a person, to say what to do; not while agents change it. */
static void add_advice(Watched *watched)
{
	Goal *goal = watched->goal;
	const char *continuation = json_get_string(watched->status, "continuation");
	bool abandoned = goal->state->runner && !goal->runner_alive;
	if (!abandoned && (text_equal(continuation, "continue") || text_equal(continuation, "waiting")))
		return;
	if (!watched->looked)
		watched->looked = goal_look(goal, TREE_CACHED, NULL) ? goal_status(goal) : json_object();
	json_object_set(watched->status, "next", json_object_get(watched->looked, "next"));
	json_object_set(watched->status, "violations", json_object_get(watched->looked, "violations"));
}

static bool refresh(Invocation *invocation, Watched *watched, GError **error)
{
	if (!watched->goal)
		*watched = (Watched){ command_goal(invocation, error), .history = history_new() };
	if (!watched->goal || !goal_read(watched->goal, error) || !take_events(watched, error)) {
		watched_clear(watched);
		return false;
	}
	replace(&watched->status, goal_status(watched->goal));
	replace(&watched->activity, activity_read(watched->goal));
	add_advice(watched);
	return true;
}

static void draw(const Watched *watched, bool colour, int rows, int columns, GString *out)
{
	Hud hud = { watched->status, watched->history, watched->last_event, watched->activity, clock_now_ms() };
	view_hud(&hud, colour, rows, columns, out);
}

/* A goal that cannot be read is said to be so, and tried again: it may be being replaced. */
static GString *next_frame(Invocation *invocation, Watched *watched, const Terminal *terminal)
{
	g_autoptr(GError) fault = NULL;
	g_autoptr(GString) lines = g_string_new(NULL);
	if (refresh(invocation, watched, &fault))
		draw(watched, invocation->colour, terminal->rows, terminal->columns, lines);
	else
		pen_wrap(&(Pen){ lines, invocation->colour, terminal->columns }, TONE_BAD, fault->message);
	return terminal_frame(terminal, lines->str);
}

static TerminalEvent wait_for_news(Terminal *terminal, const Watched *watched, int64_t patience_ms)
{
	int64_t until_ms = clock_monotonic_ms() + patience_ms;
	TerminalEvent event = TERMINAL_IDLE;
	do
		event = terminal_wait(terminal, TICK_MS);
	while (event == TERMINAL_IDLE && clock_monotonic_ms() < until_ms &&
	       !(watched->goal && store_has_changed(watched->goal->store)));
	return event;
}

/* Until the terminal has to be left. */
static TerminalEvent show(Invocation *invocation, Watched *watched, Terminal *terminal)
{
	g_autoptr(GString) shown = g_string_new(NULL);
	for (TerminalEvent event = TERMINAL_REDRAW;;) {
		clock_t began = clock();
		g_autoptr(GString) frame = next_frame(invocation, watched, terminal);
		if (event == TERMINAL_REDRAW || !g_string_equal(frame, shown))
			invocation->write(invocation, frame->str, frame->len);
		g_string_assign(shown, frame->str);
		int64_t rest_ms = (int64_t)(clock() - began) * IDLE_PER_WORK * SECOND_MS / CLOCKS_PER_SEC;
		event = wait_for_news(terminal, watched, CLAMP(rest_ms, IDLE_REFRESH_MS, SLOWEST_REFRESH_MS));
		if (event == TERMINAL_QUIT || event == TERMINAL_SUSPEND)
			return event;
	}
}

static void run_live(Invocation *invocation, Watched *watched)
{
	while (true) {
		Terminal terminal = { 0 };
		terminal_take(&terminal);
		invocation->write(invocation, TERMINAL_ENTER, strlen(TERMINAL_ENTER));
		TerminalEvent event = show(invocation, watched, &terminal);
		terminal_leave(&terminal);
		invocation->write(invocation, TERMINAL_LEAVE, strlen(TERMINAL_LEAVE));
		if (event == TERMINAL_QUIT)
			return;
		terminal_suspend();
	}
}

static json_t *hud_run(Invocation *invocation, GError **error)
{
	g_auto(Watched) watched = { 0 };
	if (!refresh(invocation, &watched, error))
		return NULL;
	if (invocation->json)
		return json_pack("{sO sO?}", "status", watched.status, "activity", watched.activity);
	if (terminal_is_drawable() && !json_get_bool(invocation->args, "once")) {
		run_live(invocation, &watched);
	} else {
		g_autoptr(GString) lines = g_string_new(NULL);
		draw(&watched, invocation->colour, SINGLE_FRAME_ROWS,
		     invocation->columns ? invocation->columns : SINGLE_FRAME_COLUMNS, lines);
		invocation->write(invocation, lines->str, lines->len);
	}
	return json_object();
}

static const Param HUD_PARAMS[] = {
	{ "once", PARAM_FLAG, 0, NULL, "Print one picture and exit, as it does when the output is no terminal" },
	{ 0 },
};

const Command HUD_COMMANDS[] = {
	{
	        .name = "hud",
	        .section = SECTION_VIEW,
	        .flags = COMMAND_ON_GOAL | COMMAND_READ_ONLY,
	        .summary = "Watch the goal live; q or Ctrl-C leaves it running",
	        .description =
	                "It follows the terminal's size, down to a pane of a few lines. Checks are shown as they "
	                "last ran; `status` tells whether that still holds for the present tree.",
	        .params = { HUD_PARAMS },
	        .run = hud_run,
	},
	{ 0 },
};
