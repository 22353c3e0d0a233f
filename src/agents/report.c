#include "agents/report.h"

#include "base/clock.h"
#include "base/text.h"

enum {
	ACTIVITY_MAX_BYTES = 160,
	ACTIVITY_INTERVAL_MS = 50, /* on average, once a burst is used up */
	ACTIVITY_BURST = 100,
	CAUSE_MAX_BYTES = 400,
	ID_MAX_BYTES = 4096,
};

static void log_free(void *lines)
{
	lines_clear(lines);
	g_free(lines);
}

void report_init(Report *report)
{
	*report = (Report){ .message = g_string_new(NULL),
		            .logs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, log_free) };
}

static void forget_parts(Report *report)
{
	for (size_t i = 0; i < REPORT_OPEN_PARTS; i++)
		g_free(report->parts[i].id);
	memset(report->parts, 0, sizeof report->parts);
}

void report_clear(Report *report)
{
	forget_parts(report);
	g_string_free(report->message, true);
	g_hash_table_unref(report->logs);
	g_strfreev(report->threads);
	g_free(report->cause);
}

bool report_read_line(Report *report, EventReader read, const char *line, size_t length)
{
	json_auto_t *event = line_to_event(line, length);
	const char *type = json_get_string(event, "type");
	if (type)
		read(report, type, event);
	return type != NULL;
}

typedef struct {
	Report *report;
	EventReader read;
} LogReader;

static void read_log_line(const char *line, size_t length, void *data)
{
	const LogReader *reader = data;
	report_read_line(reader->report, reader->read, line, length);
}

void report_follow(Report *report, EventReader read, const char *path)
{
	Lines *lines = g_hash_table_lookup(report->logs, path);
	if (!lines) {
		lines = g_new0(Lines, 1);
		g_hash_table_insert(report->logs, g_strdup(path), lines);
	}
	report->source = path;
	report->logs_grew |= lines_follow(lines, path, read_log_line, &(LogReader){ report, read });
	report->source = NULL;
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
	report_progress(report);
	report_activity(report, name, subject);
	report->message_ended = true;
}

static UsagePart *find_part(Report *report, const char *id)
{
	for (size_t i = 0; id && i < REPORT_OPEN_PARTS; i++)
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
	forget_parts(report);
	report->settled = usage;
	report->usage_changed = true;
}

AgentUsage report_spent(const Report *report)
{
	AgentUsage total = report->settled;
	for (size_t i = 0; i < REPORT_OPEN_PARTS; i++)
		agent_usage_add(&total, &report->parts[i].usage);
	return total;
}

void report_failure(Report *report, AgentFault fault, const char *cause)
{
	/* What a host says on being stopped must not hide why it was. */
	if (report->hopeless)
		return;
	report->fault = fault;
	g_free(report->cause);
	report->cause = cause ? text_preview(cause, CAUSE_MAX_BYTES) : NULL;
}

void report_retry(Report *report, AgentFault fault, const char *cause, int tolerated)
{
	report_failure(report, fault, cause);
	report_activity(report, "retrying", cause);
	if (fault != AGENT_FAULT_NONE && !report->hopeless)
		report->hopeless = ++report->retries > tolerated;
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
