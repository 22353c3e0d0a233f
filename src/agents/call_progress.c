#include "agents/call_progress.h"

#include "base/clock.h"
#include "base/text.h"

enum {
	ACTIVITY_MAX_BYTES = 160,
	ACTIVITY_INTERVAL_MS = 50, /* on average, once a burst is used up */
	ACTIVITY_BURST = 100,
	CAUSE_MAX_BYTES = 400,
	ID_MAX_BYTES = 4096,
};

void report_init(Report *report)
{
	*report = (Report){ .message = g_string_new(NULL) };
}

void report_clear(Report *report)
{
	for (size_t i = 0; i < REPORT_OPEN_PARTS; i++)
		g_free(report->parts[i].id);
	g_string_free(report->message, true);
	logs_clear(&report->logs);
	g_free(report->cause);
	json_decref(report->quota);
}

bool report_read_line(Report *report, EventReader read, const char *line, size_t length)
{
	json_auto_t *event = line_to_event(line, length);
	const char *type = json_get_string(event, "type");
	if (type)
		read(report, type, event);
	return type != NULL;
}

bool report_is_muted(const Report *report)
{
	return !report->on_activity ||
	       report->activity_due_ms > clock_monotonic_ms() + (int64_t)ACTIVITY_BURST * ACTIVITY_INTERVAL_MS;
}

void report_activity(Report *report, const char *label, const char *text)
{
	if (report_is_muted(report))
		return;
	int64_t now_ms = clock_monotonic_ms();
	report->activity_due_ms = MAX(report->activity_due_ms, now_ms) + ACTIVITY_INTERVAL_MS;
	g_autofree char *whole =
	        g_strdup_printf("%.80s%s%.1000s", label ? label : "", label && text ? ": " : "", text ? text : "");
	g_autofree char *line = text_preview(whole, ACTIVITY_MAX_BYTES);
	if (*line)
		report->on_activity(line, report->data);
}

void report_progress(Report *report)
{
	if (report->hopeless)
		return;
	report->answered = true;
	report->failed = false;
	report->retries = 0;
	report->fault = AGENT_FAULT_NONE;
	text_set(&report->cause, NULL);
}

void report_append(Report *report, const char *bytes, size_t size)
{
	GString *message = report->message;
	if (report->message_ended)
		g_string_truncate(message, 0);
	report->message_ended = false;
	size_t kept = MIN(size, AGENT_MESSAGE_MAX_BYTES);
	if (message->len + kept >= (size_t)4 * AGENT_MESSAGE_MAX_BYTES)
		g_string_erase(message, 0, (gssize)(message->len - AGENT_MESSAGE_MAX_BYTES));
	g_string_append_len(message, bytes + size - kept, (gssize)kept);
}

void report_message(Report *report, const char *text)
{
	if (text_is_empty(text))
		return;
	report_progress(report);
	report_activity(report, NULL, text);
	report->message_ended = true;
	report_append(report, text, strlen(text));
}

void report_tool(Report *report, const char *name, const json_t *input)
{
	static const char *const TELLING_KEYS[] = { "command", "file_path", "filePath",    "pattern", "path",
		                                    "url",     "query",     "description", NULL };
	const char *subject = NULL;
	EACH_STRING (key, TELLING_KEYS)
		subject = subject ? subject : json_get_string(input, key);
	if (!report->logs.current)
		report_progress(report);
	report_activity(report, name, subject);
}

static UsagePart *find_part(Report *report, const char *id)
{
	for (size_t i = 0; id && i < MIN(report->parts_seen, REPORT_OPEN_PARTS); i++)
		if (text_equal(report->parts[i].id, id))
			return &report->parts[i];
	UsagePart *oldest = &report->parts[report->parts_seen++ % REPORT_OPEN_PARTS];
	agent_usage_add(&report->settled, &oldest->usage);
	g_free(oldest->id);
	oldest->id = id ? text_clip(id, ID_MAX_BYTES) : NULL;
	return oldest;
}

void report_usage(Report *report, const char *id, AgentUsage usage)
{
	find_part(report, id)->usage = usage;
	report->usage_changed = true;
}

void report_total(Report *report, AgentUsage usage)
{
	report->total = usage;
	report->usage_changed = true;
}

AgentUsage report_spent(const Report *report)
{
	AgentUsage sum = report->settled;
	for (size_t i = 0; i < MIN(report->parts_seen, REPORT_OPEN_PARTS); i++)
		agent_usage_add(&sum, &report->parts[i].usage);
	if (report->total.has_tokens && report->total.tokens >= sum.tokens)
		return report->total;
	agent_usage_add(&sum,
	                &(AgentUsage){ .has_cost = report->total.has_cost, .cost_micros = report->total.cost_micros });
	return sum;
}

static void set_fault(Report *report, AgentFault fault, const char *cause)
{
	report->fault = fault;
	g_free(report->cause);
	report->cause = cause ? text_preview(cause, CAUSE_MAX_BYTES) : NULL;
}

void report_failure(Report *report, AgentFault fault, const char *cause)
{
	/* What a host says on being stopped must not hide why it was. */
	if (report->hopeless)
		return;
	report->failed = true;
	set_fault(report, fault, cause);
}

void report_retry(Report *report, AgentFault fault, const char *cause, int tolerated)
{
	/* News of a retry on stderr can be read later than the failure that followed it on stdout. */
	if (report->failed || report->hopeless)
		return;
	set_fault(report, fault, cause);
	report_activity(report, "request failed", cause);
	report->hopeless = fault != AGENT_FAULT_NONE && report->retries++ >= tolerated;
}

void report_reset_after(Report *report, int64_t seconds)
{
	if (seconds > 0)
		report->reset_at_ms = clock_now_ms() + (seconds + 1) * SECOND_MS;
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
