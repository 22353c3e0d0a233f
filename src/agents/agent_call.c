#include "agents/acp.h"
#include "agents/adapter.h"
#include "base/clock.h"
#include "base/file.h"

#include <unistd.h>

enum {
	COMPLAINT_MAX_BYTES = 300,
	STDERR_KEPT_BYTES = 8192,
};

struct AgentCall {
	const Agent *agent;
	Child *child;
	AcpClient *acp; /* if the agent speaks that protocol; it then reads stdout */
	char *usage_file, *scratch;
	void (*on_transcript)(const char *bytes, size_t size, void *data);
	Lines lines[2];      /* by ChildStream */
	GString *complaint;  /* what the host printed beside its events, since its model last answered */
	GString *stderr_end; /* a command's */
	int64_t followed_ms;
	bool read_only;
	CallProgress progress;
	AgentResult result;
	char *message, *cause;
};

static void note_complaint(AgentCall *call, const char *line)
{
	bool is_warning = g_ascii_strncasecmp(line, "warning", strlen("warning")) == 0;
	if (!is_warning && call->complaint->len < COMPLAINT_MAX_BYTES)
		g_string_append_printf(call->complaint, "%.*s ", COMPLAINT_MAX_BYTES, line + strspn(line, " \t"));
}

static void read_stdout_line(const char *line, size_t length, void *data)
{
	AgentCall *call = data;
	EventReader read_event = call->agent->program->read_event;
	if (!read_event)
		return;
	if (!call_progress_read_line(&call->progress, read_event, line, length))
		note_complaint(call, line);
	else if (call->progress.answered)
		g_string_truncate(call->complaint, 0);
}

static void read_stderr_line(const char *line, G_GNUC_UNUSED size_t length, void *data)
{
	AgentCall *call = data;
	note_complaint(call, line);
	if (call->agent->program->read_stderr)
		call->agent->program->read_stderr(&call->progress, line);
}

static void show_line(const char *line, G_GNUC_UNUSED size_t length, void *data)
{
	AgentCall *call = data;
	call_progress_activity(&call->progress, NULL, line);
}

static LineHandler line_reader(const AgentCall *call, ChildStream stream)
{
	if (agent_is_command(call->agent))
		return show_line;
	return stream == CHILD_STDOUT ? read_stdout_line : read_stderr_line;
}

static void send_acp_messages(AgentCall *call)
{
	GString *outbox = acp_outbox(call->acp);
	if (outbox->len && !child_send(call->child, outbox->str, outbox->len))
		acp_give_up(call->acp, "it does not read the answers to its requests");
	g_string_truncate(outbox, 0);
	if (acp_is_over(call->acp))
		child_dismiss(call->child);
}

static void cancel_acp_turn(void *data)
{
	AgentCall *call = data;
	acp_cancel(call->acp);
	send_acp_messages(call);
}

static void act_on_progress(AgentCall *call)
{
	CallProgress *progress = &call->progress;
	if (call->acp)
		send_acp_messages(call);
	if (progress->usage_changed) {
		AgentUsage spent = call_progress_spent(progress);
		agent_usage_write(call->usage_file, &spent);
		progress->usage_changed = false;
	}
	if (progress->hopeless)
		child_stop(call->child);
}

static void keep_end(GString *kept, const char *bytes, size_t size)
{
	size_t taken = MIN(size, STDERR_KEPT_BYTES);
	g_string_append_len(kept, bytes + size - taken, (gssize)taken);
	if (kept->len > STDERR_KEPT_BYTES)
		g_string_erase(kept, 0, (gssize)(kept->len - STDERR_KEPT_BYTES));
}

static void read_output(ChildStream stream, const char *bytes, size_t size, void *data)
{
	AgentCall *call = data;
	if (call->on_transcript)
		call->on_transcript(bytes, size, call->progress.data);
	if (stream == CHILD_STDOUT && call->acp) {
		acp_feed(call->acp, bytes, size);
		act_on_progress(call);
		return;
	}
	if (stream == CHILD_STDOUT && !call->agent->program->read_event)
		call_progress_append(&call->progress, bytes, size);
	if (stream == CHILD_STDERR && agent_is_command(call->agent))
		keep_end(call->stderr_end, bytes, size);
	/* A command's lines are only for show, so a flood of them is not even split. */
	if (agent_is_command(call->agent) && call_progress_is_muted(&call->progress))
		lines_clear(&call->lines[stream]);
	else
		lines_feed(&call->lines[stream], bytes, size, line_reader(call, stream), call);
	act_on_progress(call);
}

static Child *spawn(AgentCall *call, const Launch *launch, GError **error)
{
	const AgentCallSpec *spec = launch->spec;
	return child_start(&(ChildSpec){ .argv = (const char *const *)launch->argv,
	                                 .cwd = spec->cwd,
	                                 .env = (const char *const *)launch->env,
	                                 .input = launch->input,
	                                 .input_size = launch->input ? strlen(launch->input) : 0,
	                                 .keeps_input_open = call->acp != NULL,
	                                 .stops_on_interrupt = launch->agent->program->stops_on_interrupt,
	                                 .timeout_ms = spec->timeout_ms,
	                                 .idle_timeout_ms = spec->idle_timeout_ms,
	                                 .registry = spec->registry,
	                                 .leftovers = LEFTOVERS_ENDED,
	                                 .on_output = read_output,
	                                 .ask_to_stop = call->acp ? cancel_acp_turn : NULL,
	                                 .data = call },
	                   error);
}

AgentCall *agent_call_start(const Agent *agent, const AgentCallSpec *spec, GError **error)
{
	g_autoptr(AgentCall) call = g_new(AgentCall, 1);
	*call = (AgentCall){ .agent = agent,
		             .usage_file = g_strdup(spec->usage_file),
		             .scratch = g_strdup(spec->scratch),
		             .on_transcript = spec->on_transcript,
		             .complaint = g_string_new(NULL),
		             .stderr_end = g_string_new(NULL) };
	call_progress_init(&call->progress);
	call->progress.on_activity = spec->on_activity;
	call->progress.data = spec->data;
	call->progress.cwd = g_strdup(spec->cwd);
	call->read_only = spec->read_only;
	unlink(spec->usage_file);
	/* Its room is taken now, so that the spend is still noted if the disk fills up during the call. */
	if (!file_write(spec->usage_file, "{}", strlen("{}"), error))
		return NULL;

	Launch launch = { .agent = agent,
		          .spec = spec,
		          .env = spec->env ? g_strdupv((GStrv)spec->env) : g_get_environ(),
		          .input = spec->prompt,
		          .logs = &call->progress.logs };
	/* Some programs take their folder from this variable. */
	if (spec->cwd)
		launch.env = g_environ_setenv(launch.env, "PWD", spec->cwd, true);
	strings_add(&launch.argv, agent->words[0]);
	if (agent_speaks_acp(agent))
		call->acp = acp_new(spec, agent->model, &call->progress);
	if (agent->program->prepare(&launch, error))
		call->child = spawn(call, &launch, error);
	if (call->child && call->acp)
		send_acp_messages(call);
	g_strfreev(launch.argv);
	g_strfreev(launch.env);
	return call->child ? g_steal_pointer(&call) : NULL;
}

Child *agent_call_child(const AgentCall *call)
{
	return call->child;
}

static void read_log_line(const char *line, size_t length, void *data)
{
	AgentCall *call = data;
	call_progress_read_line(&call->progress, call->agent->program->read_log, line, length);
}

static void follow_logs(AgentCall *call)
{
	call->followed_ms = clock_monotonic_ms();
	CallProgress *progress = &call->progress;
	if (logs_follow(&progress->logs, read_log_line, call) || progress->running_tools > 0)
		child_note_activity(call->child);
	if (progress->give_up_ms && call->followed_ms >= progress->give_up_ms && progress->fault)
		progress->hopeless = true;
	act_on_progress(call);
}

void agent_call_tick(AgentCall *call)
{
	if (clock_monotonic_ms() - call->followed_ms < AGENT_TICK_MS / 2)
		return;
	if (call->acp)
		acp_tick(call->acp);
	follow_logs(call);
}

static char *describe_failure(const AgentCall *call)
{
	if (!text_is_empty(call->progress.cause))
		return g_strdup(call->progress.cause);
	if (call->complaint->len)
		return text_preview(call->complaint->str, COMPLAINT_MAX_BYTES);
	g_autofree char *printed = g_strstrip(g_utf8_make_valid(call->stderr_end->str, (gssize)call->stderr_end->len));
	bool complains_on_stdout = !*printed && agent_is_command(call->agent);
	g_autofree char *last_lines =
	        agent_last_lines(complains_on_stdout ? call->message : printed, COMPLAINT_MAX_BYTES);
	g_autofree char *words = text_preview(last_lines, COMPLAINT_MAX_BYTES);
	return g_strdup_printf("exit status %d%s%s", call->result.child.exit_code, *words ? ": " : "", words);
}

static char *describe_cause(const AgentCall *call)
{
	g_autofree char *failure = describe_failure(call);
	if (call->progress.fault != AGENT_FAULT_NEEDS_PERSON)
		return g_steal_pointer(&failure);
	return g_strdup_printf("%s (%s)", failure, call->agent->program->login_advice);
}

static char *final_message(const GString *message)
{
	size_t kept = MIN(message->len, AGENT_MESSAGE_MAX_BYTES);
	return g_utf8_make_valid(message->str + message->len - kept, (gssize)kept);
}

const AgentResult *agent_call_finish(AgentCall *call)
{
	if (call->message)
		return &call->result;
	CallProgress *progress = &call->progress;
	AgentResult *result = &call->result;
	bool is_command = agent_is_command(call->agent);
	result->child = *child_result(call->child);
	follow_logs(call);
	for (ChildStream stream = CHILD_STDOUT; stream <= CHILD_STDERR; stream++)
		lines_flush(&call->lines[stream], line_reader(call, stream), call);
	if (call->agent->program->conclude)
		call->agent->program->conclude(progress, &result->child);
	bool misconfigured = call->acp && acp_conclude(call->acp, &result->child, call->complaint->str);
	act_on_progress(call);

	/* Its model had finished, so that is no failure of the call. */
	if (result->child.ending == CHILD_WENT_IDLE && progress->awaits_command) {
		result->child.ending = CHILD_ENDED;
		result->child.exit_code = result->child.signal = 0;
	}
	bool failed = result->child.ending == CHILD_ENDED && result->child.exit_code != 0;
	if (result->child.ending == CHILD_ENDED && !failed && !progress->failed)
		call_progress_answered(progress); /* its retries worked */
	result->message = call->message = final_message(progress->message);
	result->usage = is_command ? agent_usage_read(call->usage_file) : call_progress_spent(progress);
	result->denied = call->read_only ? NULL : progress->denied;
	result->fault = progress->fault;
	result->reset_at_ms = progress->fault ? progress->reset_at_ms : 0;
	result->cause = call->cause = failed || progress->failed || progress->fault ? describe_cause(call) : NULL;
	if (call->acp)
		result->failed_at_start = misconfigured;
	else
		result->failed_at_start =
		        failed && !result->child.signal && !is_command && !progress->fault && !progress->answered;
	return result;
}

void agent_call_free(AgentCall *call)
{
	if (call->child)
		child_free(call->child);
	if (call->scratch && !agent_is_command(call->agent))
		folder_remove(call->scratch);
	g_clear_pointer(&call->acp, acp_free);
	lines_clear(&call->lines[CHILD_STDOUT]);
	lines_clear(&call->lines[CHILD_STDERR]);
	call_progress_clear(&call->progress);
	g_string_free(call->complaint, true);
	g_string_free(call->stderr_end, true);
	g_free(call->usage_file);
	g_free(call->scratch);
	g_free(call->message);
	g_free(call->cause);
	g_free(call);
}
