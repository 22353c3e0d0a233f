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

static void render_events(const Invocation *invocation, Timeline *timeline, const json_t *result, GString *out)
{
	Pen pen = { out, invocation->colour, invocation->columns };
	view_timeline(&pen, timeline, json_object_get(result, "events"));
}

static void stream(Invocation *invocation, Timeline *timeline, const json_t *result)
{
	g_autoptr(GString) text = g_string_new(NULL);
	g_autofree char *line = invocation->json ? json_line(result) : NULL;
	if (line)
		g_string_append(text, line);
	else
		render_events(invocation, timeline, result, text);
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
		json_auto_t *result = json_pack("{sO}", "events", events);
		if (json_array_size(events))
			stream(invocation, &timeline, result);
		bool ended = goal->state->outcome != OUTCOME_RUNNING;
		if (ended && !goal->runner_alive)
			return json_pack("{s[]}", "events");
		signals_sleep(FOLLOW_INTERVAL_MS);
		if (!(ended ? goal_read(goal, error)
		            : goal_refresh(goal, error))) /* a runner's death changes no file */
			return NULL;
	}
}

/* Each is given the iteration's number, which most events do not carry. */
static json_t *events_of_iteration(const json_t *events, int64_t wanted, GError **error)
{
	g_autoptr(History) history = history_new();
	json_auto_t *chosen = json_array();
	EACH_JSON (event, events)
		if (history_add(history, event) == wanted) {
			json_t *copy = json_deep_copy(event);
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

/* The bytes may be any, and jansson's strings end at a NUL for most readers. */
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
	return fd >= 0 && fd_read_all(fd, bytes, CALL_FILE_MAX_MIB * MIB) ? text_of_bytes(bytes) : NULL;
}

static json_t *calls_among(const Goal *goal, const json_t *events)
{
	json_t *calls = json_array();
	EACH_JSON (event, events) {
		if (!text_equal(json_get_string(event, "type"), EVENT_NAMES[EVENT_CALL_STARTED]))
			continue;
		json_int_t number = json_get_integer(event, "call");
		json_t *patch = call_file(goal, number, "violation.patch");
		json_array_append_new(calls,
		                      json_pack("{sI ss? ss? so? so? so?}", "number", number, "role",
		                                json_get_string(event, "role"), "task", json_get_string(event, "task"),
		                                "prompt", call_file(goal, number, "prompt.md"), "transcript",
		                                call_file(goal, number, "transcript.log"), "patch",
		                                patch ? patch : call_file(goal, number, "patch")));
	}
	return calls;
}

static const json_t *last_evidence_event(const json_t *events, const char *predicate)
{
	const json_t *found = NULL;
	EACH_JSON (event, events)
		if (text_equal(json_get_string(json_object_get(event, "evidence"), "predicate"), predicate))
			found = event;
	return found;
}

static json_t *check_log(const Goal *goal, const json_t *args, const json_t *events, GError **error)
{
	const char *id = json_get_string(args, "predicate");
	const json_t *found = last_evidence_event(events, id);
	g_auto(Event) event = { 0 };
	if (!found || !event_from_json(&event, found)) {
		if (state_find_predicate(goal->state, id, error))
			error_set(error, EXIT_REFUSED, "no-evidence",
			          json_object_get(args, "iteration")
			                  ? "check %s did not run in that iteration. `raphael log` shows when it ran."
			                  : "check %s has not run yet. `raphael verify` runs it.",
			          id);
		return NULL;
	}
	g_autoptr(GString) log = logs_read(goal->store->folder, &event.evidence);
	if (log)
		return json_pack("{s[O] so}", "events", found, "log", text_of_bytes(log));
	error_set(
	        error, EXIT_STATE, "bad-evidence-log",
	        "the log of check %s is missing or was altered, so it proves nothing. `raphael audit` tells what else "
	        "is damaged.",
	        id);
	return NULL;
}

static json_t *log_run(Invocation *invocation, GError **error)
{
	const json_t *args = invocation->args;
	bool by_iteration = json_object_get(args, "iteration"), by_predicate = json_object_get(args, "predicate");
	if (json_get_bool(args, "follow") && (by_iteration || by_predicate)) {
		error_set(error, EXIT_USAGE, "conflicting-options",
		          "--follow shows the whole timeline. Leave it out to see one iteration or one check's log.");
		return NULL;
	}
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	if (goal && json_get_bool(args, "follow"))
		return follow(invocation, goal, error);
	json_auto_t *all = goal ? goal_events(goal, &(JournalHead){ 0 }, error) : NULL;
	json_auto_t *events = all && by_iteration ? events_of_iteration(all, json_get_integer(args, "iteration"), error)
	                                          : json_incref(all);
	if (!events)
		return NULL;
	if (by_predicate)
		return check_log(goal, args, events, error);
	return json_pack("{sO so*}", "events", events, "calls", by_iteration ? calls_among(goal, events) : NULL);
}

static void render_call(Pen *pen, const json_t *call)
{
	static const char *const PARTS[] = { "prompt", "transcript", NULL };
	EACH_STRING (part, PARTS) {
		const char *text = json_get_string(call, part);
		g_autofree char *heading =
		        g_strdup_printf("── The %s's %s (call %" PRId64 ")%s", json_get_string(call, "role"), part,
		                        json_get_integer(call, "number"),
		                        !text   ? " was not kept"
		                        : *text ? ""
		                                : " is empty");
		pen_end(pen);
		view_document(pen, heading, text ? text : "");
	}
	if (json_get_string(call, "patch")) {
		pen_end(pen);
		pen_whole(pen, TONE_STRONG, "── The changes that were saved from it");
		view_patch(pen, json_get_string(call, "patch"));
	}
}

static void render_check(Pen *pen, const json_t *event, const char *log)
{
	Tone tone = TONE_PLAIN;
	g_autofree char *words = timeline_describe(event, LINE_MAX_BYTES, &tone);
	g_autofree char *time = timeline_time(json_get_integer(event, "at_ms"), "%F %T");
	g_autofree char *heading = g_strdup_printf("── %s, %s%s", time, words, *log ? "" : "; it printed nothing");
	view_document(pen, heading, log);
}

static void log_render(const Invocation *invocation, const json_t *result, GString *out)
{
	Pen pen = { out, invocation->colour, invocation->columns };
	g_auto(Timeline) timeline = { history_new() };
	const char *log = json_get_string(result, "log");
	if (log)
		render_check(&pen, json_array_get(json_object_get(result, "events"), 0), log);
	else
		render_events(invocation, &timeline, result, out);
	EACH_JSON (call, json_object_get(result, "calls"))
		render_call(&pen, call);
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
