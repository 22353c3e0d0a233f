#include "base/signals.h"
#include "base/text.h"
#include "commands/open.h"
#include "store/logs.h"
#include "view/patch.h"
#include "view/timeline.h"

#include <fcntl.h>
#include <inttypes.h>

enum {
	FOLLOW_INTERVAL_MS = 200,
	CALL_FILE_MAX_MIB = 16,
};

static void render_events(const Invocation *invocation, Timeline *timeline, const json_t *array, GString *out)
{
	Printer printer = { out, invocation->colour, invocation->columns };
	g_autoptr(GPtrArray) events = logged_events_from_json(array);
	view_timeline(&printer, timeline, events);
}

static void stream(Invocation *invocation, Timeline *timeline, json_t *events)
{
	g_autoptr(GString) text = g_string_new(NULL);
	if (invocation->json) {
		json_auto_t *batch = json_pack("{sO}", "events", events);
		g_autofree char *line = json_line(batch);
		g_string_append(text, line);
	} else {
		render_events(invocation, timeline, events, text);
	}
	invocation->write(invocation, text->str, text->len);
}

static json_t *follow(Invocation *invocation, Goal *goal, GError **error)
{
	g_auto(Timeline) timeline = { history_new() };
	JournalHead seen = { 0 };
	while (true) {
		json_auto_t *events = goal_events(goal, &seen, error);
		if (!events)
			return NULL;
		if (json_array_size(events))
			stream(invocation, &timeline, events);
		bool ended = goal->state->outcome != OUTCOME_RUNNING;
		if (ended && !goal->runner_alive)
			return json_pack("{s[]}", "events");
		signals_sleep(FOLLOW_INTERVAL_MS);
		/* After the outcome this waits for the runner to exit, which goal_refresh() would not notice. */
		bool read = ended ? goal_read(goal, error) : goal_refresh(goal, error);
		if (!read)
			return NULL;
	}
}

/* Each is given the iteration's number, which most events do not carry. */
static json_t *events_of_iteration(const json_t *array, int64_t wanted, GError **error)
{
	g_autoptr(History) history = history_new();
	g_autoptr(GPtrArray) events = logged_events_from_json(array);
	json_auto_t *chosen = json_array();
	for (guint i = 0; i < events->len; i++) {
		const LoggedEvent *logged = events->pdata[i];
		if (history_add(history, &logged->event) != wanted)
			continue;
		json_t *copy = json_deep_copy(json_array_get(array, i));
		json_set_integer(copy, "iteration", wanted);
		json_array_append_new(chosen, copy);
	}
	if (json_array_size(chosen))
		return json_incref(chosen);
	error_set(error, EXIT_USAGE, "no-iteration",
	          "there is no iteration %" PRId64 "; the last is %u. `raphael log` shows them all.", wanted,
	          history->spend->len - 1);
	return NULL;
}

/* Replaces invalid UTF-8, and NULs too: most readers would end the string at one. */
static json_t *text_of_bytes(const GString *bytes)
{
	g_autofree char *valid = g_utf8_make_valid(bytes->str, (gssize)bytes->len);
	return json_text(valid);
}

static json_t *call_file(const Goal *goal, int64_t number, const char *ending)
{
	g_autofree char *name = g_strdup_printf("calls/%04" PRId64 ".%s", number, ending);
	g_autofree char *path = goal_path(goal, name);
	g_auto(Fd) fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	g_autoptr(GString) bytes = g_string_new(NULL);
	if (fd < 0 || !fd_read_all(fd, bytes, CALL_FILE_MAX_MIB * MIB))
		return NULL;
	return text_of_bytes(bytes);
}

static json_t *call_of(const Goal *goal, const Event *started)
{
	json_t *patch = call_file(goal, started->call, "violation.patch");
	if (!patch)
		patch = call_file(goal, started->call, "patch");
	return json_pack("{sI ss ss? so? so? so?}", "number", (json_int_t)started->call, "role",
	                 ROLE_NAMES[started->role], "task", started->task, "prompt",
	                 call_file(goal, started->call, "prompt.md"), "transcript",
	                 call_file(goal, started->call, "transcript.log"), "patch", patch);
}

static json_t *calls_among(const Goal *goal, const json_t *array)
{
	g_autoptr(GPtrArray) events = logged_events_from_json(array);
	json_t *calls = json_array();
	EACH (LoggedEvent, logged, events)
		if (logged->event.type == EVENT_CALL_STARTED)
			json_array_append_new(calls, call_of(goal, &logged->event));
	return calls;
}

/* The log of the check's last run among the events in `array`. */
static json_t *check_log(const Goal *goal, const char *id, const json_t *array, bool of_iteration, GError **error)
{
	if (goal_conceals(goal, contract_predicate(goal->state->contract, id))) {
		error_set(
		        error, EXIT_REFUSED, "for-people",
		        "check %s is hidden, and only a person may read its log. In a session, that takes a terminal.",
		        id);
		return NULL;
	}
	g_autoptr(GPtrArray) events = logged_events_from_json(array);
	for (guint i = events->len; i > 0; i--) {
		const LoggedEvent *logged = events->pdata[i - 1];
		if (!text_equal(logged->event.evidence.predicate, id))
			continue;
		g_autoptr(GString) log = logs_read(goal->store->folder, &logged->event.evidence);
		if (log)
			return json_pack("{s[O] so}", "events", json_array_get(array, i - 1), "log",
			                 text_of_bytes(log));
		error_set(error, EXIT_STATE, "bad-evidence-log",
		          "the log of check %s is missing or was altered, so it proves nothing. `raphael audit` tells "
		          "what else is damaged.",
		          id);
		return NULL;
	}
	if (!state_find_predicate(goal->state, id, error))
		return NULL;
	if (of_iteration)
		error_set(error, EXIT_REFUSED, "no-evidence",
		          "check %s did not run in that iteration. `raphael log` shows when it ran.", id);
	else
		error_set(error, EXIT_REFUSED, "no-evidence", "check %s has not run yet. `raphael verify` runs it.",
		          id);
	return NULL;
}

static json_t *log_run(Invocation *invocation, GError **error)
{
	const json_t *args = invocation->args;
	const char *predicate = json_get_string(args, "predicate");
	bool by_iteration = json_object_get(args, "iteration"), follows = json_get_bool(args, "follow");
	if (follows && (by_iteration || predicate)) {
		error_set(error, EXIT_USAGE, "conflicting-options",
		          "--follow shows the whole timeline. Leave it out to see one iteration or one check's log.");
		return NULL;
	}
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	if (!goal)
		return NULL;
	if (follows)
		return follow(invocation, goal, error);
	json_auto_t *all = goal_events(goal, &(JournalHead){ 0 }, error);
	if (!all)
		return NULL;
	json_auto_t *events =
	        by_iteration ? events_of_iteration(all, json_get_integer(args, "iteration"), error) : json_incref(all);
	if (!events)
		return NULL;
	if (predicate)
		return check_log(goal, predicate, events, by_iteration, error);
	if (by_iteration)
		return json_pack("{sO so}", "events", events, "calls", calls_among(goal, events));
	return json_pack("{sO}", "events", events);
}

static void render_call_part(Printer *printer, const LoggedCall *call, const char *part, const char *text)
{
	g_autoptr(GString) heading = g_string_new(NULL);
	g_string_printf(heading, "── The %s's %s (call %" PRId64 ")", ROLE_NAMES[call->role], part, call->number);
	if (!text)
		g_string_append(heading, " was not kept");
	else if (!*text)
		g_string_append(heading, " is empty");
	printer_end_line(printer);
	view_document(printer, heading->str, text ? text : "");
}

static void render_call(Printer *printer, const LoggedCall *call)
{
	render_call_part(printer, call, "prompt", call->prompt);
	render_call_part(printer, call, "transcript", call->transcript);
	if (call->patch) {
		printer_end_line(printer);
		printer_unbroken(printer, TONE_STRONG, "── The changes that were saved from it");
		view_patch(printer, call->patch);
	}
}

/* `array` holds the one event of the check's run. */
static void render_check(Printer *printer, const json_t *array, const char *log)
{
	g_autoptr(GPtrArray) events = logged_events_from_json(array);
	const LoggedEvent *logged = events->pdata[0];
	Tone tone = TONE_PLAIN;
	g_autofree char *words = timeline_describe(logged, LINE_MAX_BYTES, &tone);
	g_autofree char *time = wording_time(logged->event.at_ms, "%F %T");
	g_autofree char *heading = g_strdup_printf("── %s, %s%s", time, words, *log ? "" : "; it printed nothing");
	view_document(printer, heading, log);
}

static void log_render(const Invocation *invocation, const json_t *result, GString *out)
{
	Printer printer = { out, invocation->colour, invocation->columns };
	const json_t *events = json_object_get(result, "events");
	const char *log = json_get_string(result, "log");
	if (log) {
		render_check(&printer, events, log);
		return;
	}
	g_auto(Timeline) timeline = { history_new() };
	g_autoptr(GPtrArray) calls = logged_calls_from_json(json_object_get(result, "calls"));
	render_events(invocation, &timeline, events, out);
	EACH (LoggedCall, call, calls)
		render_call(&printer, call);
}

static const Param LOG_PARAMS[] = {
	{ "follow", PARAM_FLAG, 0, NULL, "Go on printing events until the goal ends", .letter = 'f' },
	{ "iteration", PARAM_COUNT, PARAM_MAY_BE_ZERO, "N",
	  "One iteration, with its prompts and transcripts; 0 is the baseline" },
	{ "predicate", PARAM_TEXT, 0, "ID", "A check's newest log, or with --iteration its log in that one" },
	{ 0 },
};

const Command LOG_COMMANDS[] = {
	{
	        .name = "log",
	        .section = SECTION_VIEW,
	        .flags = COMMAND_ON_GOAL | COMMAND_READ_ONLY,
	        .summary = "Show the goal's history, an iteration, or a check's log",
	        .description = "Each line has the local time and the iteration. With --follow and --json, an object is "
	                       "printed on a line of its own for each batch of events.",
	        .params = { LOG_PARAMS },
	        .run = log_run,
	        .render = log_render,
	},
	{ 0 },
};
