#include "agents/call_progress.h"

#include "base/clock.h"
#include "base/text.h"

enum {
	ACTIVITY_MAX_BYTES = 160,
	ACTIVITY_INTERVAL_MS = 50, /* on average, once a burst is used up */
	ACTIVITY_BURST = 100,
	CAUSE_MAX_BYTES = 400,
	ID_MAX_BYTES = 4096,
	DENIED_MAX = 8,
	RESET_MAX_DAYS = 366,
};

void call_progress_init(CallProgress *progress)
{
	*progress = (CallProgress){ .message = g_string_new(NULL) };
}

void call_progress_clear(CallProgress *progress)
{
	for (size_t i = 0; i < OPEN_USAGE_PARTS; i++)
		g_free(progress->parts[i].id);
	g_string_free(progress->message, true);
	logs_clear(&progress->logs);
	g_free(progress->cause);
	g_strfreev(progress->denied);
	g_strfreev(progress->refused_by_hook);
	g_free(progress->cwd);
	g_free(progress->background_command);
	json_decref(progress->quota);
}

bool call_progress_read_line(CallProgress *progress, EventReader read, const char *line, size_t length)
{
	json_auto_t *event = line_to_event(line, length);
	const char *type = json_get_string(event, "type");
	if (type)
		read(progress, type, event);
	return type != NULL;
}

bool call_progress_is_muted(const CallProgress *progress)
{
	return !progress->on_activity ||
	       progress->activity_due_ms > clock_monotonic_ms() + (int64_t)ACTIVITY_BURST * ACTIVITY_INTERVAL_MS;
}

void call_progress_activity(CallProgress *progress, const char *label, const char *text)
{
	if (call_progress_is_muted(progress))
		return;
	int64_t now_ms = clock_monotonic_ms();
	progress->activity_due_ms = MAX(progress->activity_due_ms, now_ms) + ACTIVITY_INTERVAL_MS;
	g_autofree char *whole =
	        g_strdup_printf("%.80s%s%.1000s", label ? label : "", label && text ? ": " : "", text ? text : "");
	g_autofree char *line = text_preview(whole, ACTIVITY_MAX_BYTES);
	if (*line)
		progress->on_activity(line, progress->data);
}

void call_progress_answered(CallProgress *progress)
{
	if (progress->hopeless)
		return;
	progress->answered = true;
	progress->failed = false;
	progress->retries = 0;
	progress->give_up_ms = 0;
	progress->awaits_command = false;
	progress->fault = AGENT_FAULT_NONE;
	text_set(&progress->cause, NULL);
}

void call_progress_append(CallProgress *progress, const char *bytes, size_t size)
{
	GString *message = progress->message;
	if (progress->message_ended)
		g_string_truncate(message, 0);
	progress->message_ended = false;
	size_t kept = MIN(size, AGENT_MESSAGE_MAX_BYTES);
	if (message->len + kept >= (size_t)4 * AGENT_MESSAGE_MAX_BYTES)
		g_string_erase(message, 0, (gssize)(message->len - AGENT_MESSAGE_MAX_BYTES));
	g_string_append_len(message, bytes + size - kept, (gssize)kept);
}

void call_progress_message(CallProgress *progress, const char *text)
{
	if (text_is_empty(text))
		return;
	call_progress_answered(progress);
	call_progress_activity(progress, NULL, text);
	progress->message_ended = true;
	call_progress_append(progress, text, strlen(text));
}

void call_progress_tool(CallProgress *progress, const char *name, const json_t *input)
{
	static const char *const TELLING_KEYS[] = { "command", "file_path", "filePath",    "pattern", "path",
		                                    "url",     "query",     "description", NULL };
	const char *subject = NULL;
	EACH_STRING (key, TELLING_KEYS)
		subject = subject ? subject : json_get_string(input, key);
	if (!progress->logs.current)
		call_progress_answered(progress);
	call_progress_activity(progress, name, subject);
}

void call_progress_denied(CallProgress *progress, const char *tool, const char *remedy, ...)
{
	va_list arguments;
	va_start(arguments, remedy);
	g_autofree char *way = g_strdup_vprintf(remedy, arguments);
	va_end(arguments);
	g_autofree char *whole = g_strdup_printf("%.200s. To allow it, %s", tool, way);
	g_autofree char *line = text_preview(whole, CAUSE_MAX_BYTES);
	if (!strings_contain(progress->denied, line))
		strings_add_bounded(&progress->denied, line, DENIED_MAX);
}

static UsagePart *find_part(CallProgress *progress, const char *id)
{
	for (size_t i = 0; id && i < MIN(progress->parts_seen, OPEN_USAGE_PARTS); i++)
		if (text_equal(progress->parts[i].id, id))
			return &progress->parts[i];
	UsagePart *oldest = &progress->parts[progress->parts_seen++ % OPEN_USAGE_PARTS];
	agent_usage_add(&progress->settled, &oldest->usage);
	oldest->usage = (AgentUsage){ 0 };
	g_free(oldest->id);
	oldest->id = id ? text_clip(id, ID_MAX_BYTES) : NULL;
	return oldest;
}

void call_progress_usage(CallProgress *progress, const char *id, AgentUsage usage)
{
	UsagePart *part = find_part(progress, id);
	if (usage.tokens >= part->usage.tokens)
		part->usage = usage;
	progress->usage_changed = true;
}

void call_progress_total(CallProgress *progress, AgentUsage usage)
{
	progress->total = usage;
	progress->usage_changed = true;
}

AgentUsage call_progress_spent(const CallProgress *progress)
{
	AgentUsage sum = progress->settled;
	for (size_t i = 0; i < MIN(progress->parts_seen, OPEN_USAGE_PARTS); i++)
		agent_usage_add(&sum, &progress->parts[i].usage);
	if (progress->total.has_tokens && progress->total.tokens >= sum.tokens)
		return progress->total;
	agent_usage_add(&sum, &(AgentUsage){ .has_cost = progress->total.has_cost,
	                                     .cost_micros = progress->total.cost_micros });
	return sum;
}

static void set_fault(CallProgress *progress, AgentFault fault, const char *cause)
{
	progress->fault = fault;
	g_free(progress->cause);
	progress->cause = cause ? text_preview(cause, CAUSE_MAX_BYTES) : NULL;
}

void call_progress_failure(CallProgress *progress, AgentFault fault, const char *cause)
{
	/* What a host says on being stopped must not hide why it was. */
	if (progress->hopeless)
		return;
	progress->failed = true;
	set_fault(progress, fault, cause);
}

void call_progress_retry(CallProgress *progress, AgentFault fault, const char *cause, int tolerated)
{
	/* News of a retry on stderr can be read later than the failure that followed it on stdout. */
	if (progress->failed || progress->hopeless)
		return;
	set_fault(progress, fault, cause);
	call_progress_activity(progress, "request failed", cause);
	progress->hopeless = fault != AGENT_FAULT_NONE && progress->retries++ >= tolerated;
}

void call_progress_reset_after(CallProgress *progress, int64_t duration_ms)
{
	/* With a second to spare, since hosts round down. */
	if (duration_ms > 0)
		progress->reset_at_ms = clock_now_ms() + duration_ms + SECOND_MS;
}

/* 0 for a word that is no unit of time. */
static int64_t unit_ms(const char *word, size_t length)
{
	static const struct {
		const char *spellings; /* each between spaces */
		int64_t ms;
	} UNITS[] = {
		{ " ms millisecond milliseconds ", 1 },
		{ " s sec secs second seconds ", SECOND_MS },
		{ " m min mins minute minutes ", MINUTE_MS },
		{ " h hr hrs hour hours ", HOUR_MS },
		{ " d day days ", 24 * HOUR_MS },
	};
	g_autofree char *spelling = g_strdup_printf(" %.*s ", (int)length, word);
	for (size_t i = 0; i < G_N_ELEMENTS(UNITS); i++)
		if (strstr(UNITS[i].spellings, spelling))
			return UNITS[i].ms;
	return 0;
}

/* The sum of the numbers with units at the start of `text`. */
static int64_t leading_duration_ms(const char *text)
{
	double total_ms = 0;
	while (g_ascii_isdigit(*text)) {
		char *end = NULL;
		double amount = g_ascii_strtod(text, &end);
		const char *unit = end + strspn(end, " ");
		size_t length = strspn(unit, G_CSET_a_2_z);
		int64_t each_ms = unit_ms(unit, length);
		if (!each_ms)
			break;
		total_ms += amount * (double)each_ms;
		text = unit + length + strspn(unit + length, ", ");
	}
	return (int64_t)MIN(total_ms, (double)(RESET_MAX_DAYS * 24 * HOUR_MS));
}

void call_progress_read_reset(CallProgress *progress, const char *error)
{
	static const char *const PHRASES[] = { "retry in ", "retry after ", "try again in ",
		                               "reset in ", "resets in ",   "reset after ",
		                               NULL };
	if (!error)
		return;
	g_autofree char *text = g_ascii_strdown(error, -1);
	int64_t longest_ms = 0;
	EACH_STRING (phrase, PHRASES) {
		const char *at = strstr(text, phrase);
		int64_t duration_ms = at ? leading_duration_ms(at + strlen(phrase)) : 0;
		longest_ms = MAX(longest_ms, duration_ms);
	}
	call_progress_reset_after(progress, longest_ms);
}

int64_t number_after(const char *text, const char *phrase)
{
	const char *at = text ? strstr(text, phrase) : NULL;
	int64_t number = at ? g_ascii_strtoll(at + strlen(phrase), NULL, 10) : 0;
	return CLAMP(number, 0, G_MAXINT);
}

AgentFault fault_of_status(int64_t http_status)
{
	if (http_status >= 401 && http_status <= 403)
		return AGENT_FAULT_NEEDS_PERSON;
	if (http_status == 429)
		return AGENT_FAULT_RATE_LIMITED;
	return http_status == 408 || http_status >= 500 ? AGENT_FAULT_OUTAGE : AGENT_FAULT_NONE;
}

AgentFault fault_of_signs(const FaultSign *signs, const char *error, AgentFault otherwise)
{
	for (; error && signs->text; signs++)
		if (strstr(error, signs->text))
			return signs->fault;
	return otherwise;
}
