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
	LoggedEvent *last_event;             /* that is not upkeep */
	json_t *status_json, *activity_json; /* for --json */
	Status *status;
	LastActivity activity;
	json_t *with_tree; /* a status that read the tree, kept until the next event */
} Watched;

static void watched_clear(Watched *watched)
{
	g_clear_pointer(&watched->goal, goal_free);
	g_clear_pointer(&watched->history, history_free);
	g_clear_pointer(&watched->last_event, logged_event_free);
	g_clear_pointer(&watched->status, status_free);
	last_activity_set(&watched->activity, NULL);
	json_decref(watched->status_json);
	json_decref(watched->activity_json);
	json_decref(watched->with_tree);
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
	json_auto_t *array = goal_events(watched->goal, &watched->seen, error);
	if (!array)
		return false;
	g_autoptr(GPtrArray) events = logged_events_from_json(array);
	if (events->len)
		replace(&watched->with_tree, NULL);
	EACH (LoggedEvent, logged, events)
		history_add(watched->history, &logged->event);
	for (guint i = events->len; i > 0; i--) {
		if (!timeline_is_upkeep(events->pdata[i - 1])) {
			g_clear_pointer(&watched->last_event, logged_event_free);
			watched->last_event = g_ptr_array_steal_index(events, i - 1);
			break;
		}
	}
	return true;
}

static void decode_status(Watched *watched)
{
	g_clear_pointer(&watched->status, status_free);
	watched->status = status_from_json(watched->status_json);
}

static bool has_stopped(const Status *status)
{
	if (status->runner == STATUS_RUNNER_DEAD)
		return true;
	return status->continuation != STATUS_CONTINUE && status->continuation != STATUS_WAITING;
}

/* The next step and the violations need the tree. It is read only once the goal has stopped, not while it changes. */
static void add_advice(Watched *watched)
{
	if (!watched->with_tree)
		watched->with_tree =
		        goal_look(watched->goal, TREE_CACHED, NULL) ? goal_status(watched->goal) : json_object();
	json_object_set(watched->status_json, "next", json_object_get(watched->with_tree, "next"));
	json_object_set(watched->status_json, "violations", json_object_get(watched->with_tree, "violations"));
	decode_status(watched);
}

static bool refresh(Invocation *invocation, Watched *watched, GError **error)
{
	if (!watched->goal)
		*watched = (Watched){ command_goal(invocation, error), .history = history_new() };
	if (!watched->goal || !goal_read(watched->goal, error) || !take_events(watched, error)) {
		watched_clear(watched);
		return false;
	}
	replace(&watched->status_json, goal_status(watched->goal));
	decode_status(watched);
	replace(&watched->activity_json, activity_read(watched->goal));
	last_activity_set(&watched->activity, watched->activity_json);
	if (has_stopped(watched->status))
		add_advice(watched);
	return true;
}

static void draw(const Watched *watched, bool colour, int rows, int columns, GString *out)
{
	Hud hud = { watched->status, watched->history, watched->last_event, &watched->activity, clock_now_ms() };
	view_hud(&hud, colour, rows, columns, out);
}

/* If the goal cannot be read, the frame says so and the next one tries again: it may be being replaced. */
static GString *next_frame(Invocation *invocation, Watched *watched, const Terminal *terminal)
{
	g_autoptr(GError) fault = NULL;
	g_autoptr(GString) lines = g_string_new(NULL);
	if (refresh(invocation, watched, &fault))
		draw(watched, invocation->colour, terminal->rows, terminal->columns, lines);
	else
		printer_wrap(&(Printer){ lines, invocation->colour, terminal->columns }, TONE_BAD, fault->message);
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

/* Draws frames until the user quits or suspends, and returns which. */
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
		return json_pack("{sO sO?}", "status", watched.status_json, "activity", watched.activity_json);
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
