#include "agents/acp.h"

#include "agents/acp_tools.h"
#include "agents/adapter.h"
#include "agents/lines.h"
#include "base/clock.h"

#define MAY_NOT_SPEAK "so it may not speak the Agent Client Protocol"

enum {
	PROTOCOL_VERSION = 1,
	MAX_FOLLOW_UPS = 3,
	USUAL_START_MS = 20000,
	STRAY_MAX_BYTES = 120,
	ERROR_MAX_BYTES = 4096,
	LONG_LINE_BYTES = 1024 * 1024,
	SHORTENED_STRING_BYTES = 4096,

	ERROR_NO_SUCH_METHOD = -32601,
	ERROR_LOGIN_NEEDED = -32000,
	ERROR_QUOTA = -32003,
	ERROR_OVERLOADED = -32004,
};

/* What we wait for. */
typedef enum {
	STAGE_INITIALIZE,
	STAGE_NEW_SESSION,
	STAGE_SET_MODEL,
	STAGE_PROMPT,
	STAGE_OVER,
} AcpStage;

static const char *const STAGE_METHODS[] = { "initialize", "session/new", "session/set_config_option",
	                                     "session/prompt" };

/* How far keep_byte() has come in the present line. */
typedef struct {
	size_t line_bytes, string_bytes;
	bool in_string, dropping;
	int escape_left; /* -1: just after the backslash */
} LinePlace;

struct AcpClient {
	CallProgress *progress;
	char *prompt, *cwd, *model;
	AcpTools tools;

	LinePlace place;
	Lines input;
	GString *outbox;
	char *stray; /* the start of the first line that was no message */

	int64_t slow_start_ms; /* when to say that it has not answered yet, on the monotonic clock; then 0 */

	AcpStage stage;
	int request_id; /* of the one request of ours that is open */
	char *session;
	bool cancelled;
	bool misconfigured;

	Lines speech;
	bool spoke_lately;
	char *refusal; /* why a tool was refused, until the model goes on */
	int follow_ups;
};

/* The protocol has few error codes, so an agent mostly passes on the words of its model's provider. In lower case. */
static const FaultSign PHRASES[] = {
	{ "rate-limits", AGENT_FAULT_RATE_LIMITED }, /* in Google's message, which also has the next phrase */
	{ "exceeded your current quota", AGENT_FAULT_NEEDS_PERSON },
	{ "insufficient_quota", AGENT_FAULT_NEEDS_PERSON },
	{ "insufficient balance", AGENT_FAULT_NEEDS_PERSON },
	{ "insufficient credit", AGENT_FAULT_NEEDS_PERSON },
	{ "credit balance", AGENT_FAULT_NEEDS_PERSON },
	{ "spend cap", AGENT_FAULT_NEEDS_PERSON },
	{ "rate limit", AGENT_FAULT_RATE_LIMITED },
	{ "rate_limit", AGENT_FAULT_RATE_LIMITED },
	{ "usage limit", AGENT_FAULT_RATE_LIMITED },
	{ "hit your", AGENT_FAULT_RATE_LIMITED },
	{ "exhausted your", AGENT_FAULT_RATE_LIMITED },
	{ "too many requests", AGENT_FAULT_RATE_LIMITED },
	{ "overloaded", AGENT_FAULT_OUTAGE },
	{ "service unavailable", AGENT_FAULT_OUTAGE },
	{ "fetch failed", AGENT_FAULT_OUTAGE },
	{ "connection error", AGENT_FAULT_OUTAGE },
	{ "cannot connect", AGENT_FAULT_OUTAGE },
	{ "econnre", AGENT_FAULT_OUTAGE },
	{ 0 },
};

/* A message about a rate limit may name the key too, so these count only where the code does not say so. */
static const FaultSign LOGIN_PHRASES[] = {
	{ "api key", AGENT_FAULT_NEEDS_PERSON },       { "api-key", AGENT_FAULT_NEEDS_PERSON },
	{ "authenticat", AGENT_FAULT_NEEDS_PERSON },   { "unauthorized", AGENT_FAULT_NEEDS_PERSON },
	{ "not logged in", AGENT_FAULT_NEEDS_PERSON }, { 0 },
};

/* Sending */

/* Takes `message`. */
static void send_message(AcpClient *client, json_t *message)
{
	json_set_text(message, "jsonrpc", "2.0");
	g_autofree char *line = json_line(message);
	g_string_append(client->outbox, line);
	json_decref(message);
}

/* Takes `params`. */
static void send_request(AcpClient *client, AcpStage stage, json_t *params)
{
	client->stage = stage;
	client->request_id++;
	send_message(client, json_pack("{si ss so}", "id", client->request_id, "method", STAGE_METHODS[stage], "params",
	                               params));
}

static void send_prompt(AcpClient *client, const char *text)
{
	send_request(client, STAGE_PROMPT,
	             json_pack("{ss s[{ss so}]}", "sessionId", client->session, "prompt", "type", "text", "text",
	                       json_text(text)));
}

AcpClient *acp_new(const AgentCallSpec *spec, const char *model, CallProgress *progress)
{
	int64_t usual_start_ms =
	        spec->idle_timeout_ms ? MIN(USUAL_START_MS, spec->idle_timeout_ms / 2) : USUAL_START_MS;
	AcpClient *client = g_new(AcpClient, 1);
	*client = (AcpClient){ .progress = progress,
		               .prompt = g_strdup(spec->prompt),
		               .cwd = spec->cwd ? g_strdup(spec->cwd) : g_get_current_dir(),
		               .model = g_strdup(model),
		               .tools = { spec->read_only, spec->object_to_edit, spec->data },
		               .outbox = g_string_new(NULL),
		               .slow_start_ms = clock_monotonic_ms() + usual_start_ms };
	/* With no capabilities on our side, the agent uses its own tools for files and commands. */
	send_request(client, STAGE_INITIALIZE,
	             json_pack("{si s{} s{ss ss}}", "protocolVersion", PROTOCOL_VERSION, "clientCapabilities",
	                       "clientInfo", "name", "raphael", "version", RAPHAEL_VERSION));
	return client;
}

void acp_free(AcpClient *client)
{
	acp_tools_clear(&client->tools);
	lines_clear(&client->input);
	lines_clear(&client->speech);
	g_string_free(client->outbox, true);
	g_free(client->prompt);
	g_free(client->cwd);
	g_free(client->model);
	g_free(client->stray);
	g_free(client->session);
	g_free(client->refusal);
	g_free(client);
}

GString *acp_outbox(AcpClient *client)
{
	return client->outbox;
}

bool acp_is_over(const AcpClient *client)
{
	return client->stage == STAGE_OVER;
}

void acp_give_up(AcpClient *client, const char *cause)
{
	client->stage = STAGE_OVER;
	call_progress_failure(client->progress, AGENT_FAULT_NONE, cause);
}

void acp_cancel(AcpClient *client)
{
	client->cancelled = true;
	if (client->stage == STAGE_PROMPT)
		send_message(client, json_pack("{ss s{ss}}", "method", "session/cancel", "params", "sessionId",
		                               client->session));
	else
		client->stage = STAGE_OVER;
}

/* What the agent does */

static void show_line(const char *line, G_GNUC_UNUSED size_t length, void *data)
{
	AcpClient *client = data;
	call_progress_activity(client->progress, NULL, line);
}

static void end_message(AcpClient *client)
{
	lines_flush(&client->speech, show_line, client);
	client->progress->message_ended = true;
}

void acp_tick(AcpClient *client)
{
	if (client->stage == STAGE_INITIALIZE && client->slow_start_ms &&
	    clock_monotonic_ms() >= client->slow_start_ms) {
		call_progress_activity(client->progress, NULL,
		                       "no answer yet. Does the command start the agent in its ACP mode?");
		client->slow_start_ms = 0;
	}
	if (!client->spoke_lately)
		lines_flush(&client->speech, show_line, client);
	client->spoke_lately = false;
	client->progress->running_tools = acp_tools_running_commands(&client->tools);
}

static void note_model_at_work(AcpClient *client)
{
	call_progress_answered(client->progress);
	text_set(&client->refusal, NULL);
}

static void read_speech(AcpClient *client, const char *text)
{
	if (text_is_empty(text))
		return;
	note_model_at_work(client);
	call_progress_append(client->progress, text, strlen(text));
	lines_feed(&client->speech, text, strlen(text), show_line, client);
	client->spoke_lately = true;
}

static void read_tool(AcpClient *client, const json_t *call)
{
	const char *title = acp_tools_note(&client->tools, call);
	if (title)
		call_progress_activity(client->progress, NULL, title);
}

/* The cost is the session's total so far. "used" is how full the context is, which says nothing about spend. */
static void read_cost(AcpClient *client, const json_t *cost)
{
	AgentUsage total = { 0 };
	agent_usage_set_cost(&total, json_object_get(cost, "amount"));
	/* A cost of 0 is what agents give for a model whose price they do not know. */
	if (total.cost_micros > client->progress->total.cost_micros)
		call_progress_total(client->progress, total);
}

static void read_update(AcpClient *client, const json_t *update)
{
	const char *kind = json_get_string(update, "sessionUpdate");
	if (text_equal(kind, "usage_update"))
		read_cost(client, json_object_get(update, "cost"));
	if (client->stage != STAGE_PROMPT)
		return;
	if (text_equal(kind, "agent_message_chunk")) {
		read_speech(client, json_get_string(json_object_get(update, "content"), "text"));
	} else if (text_equal(kind, "agent_thought_chunk")) {
		note_model_at_work(client);
	} else if (text_equal(kind, "tool_call")) {
		note_model_at_work(client);
		end_message(client);
		read_tool(client, update);
	} else if (text_equal(kind, "tool_call_update")) {
		read_tool(client, update);
	}
}

static json_t *decide_permission(AcpClient *client, const json_t *request)
{
	if (client->cancelled || client->stage != STAGE_PROMPT)
		return acp_permission_outcome(NULL, false);
	const json_t *call = json_object_get(request, "toolCall");
	note_model_at_work(client);
	end_message(client);
	read_tool(client, call);
	client->refusal = acp_tools_objection(&client->tools, call);
	if (client->refusal)
		call_progress_activity(client->progress, "refused", client->refusal);
	return acp_permission_outcome(json_object_get(request, "options"), !client->refusal);
}

static void answer_request(AcpClient *client, const char *method, const json_t *message)
{
	/* Numbers were parsed as reals, and the id must go back as it came. */
	json_t *id = json_object_get(message, "id");
	json_t *answer =
	        json_pack("{so}", "id", json_is_number(id) ? json_amount(json_number_value(id)) : json_incref(id));
	if (text_equal(method, "session/request_permission")) {
		json_t *outcome = decide_permission(client, json_object_get(message, "params"));
		json_object_set_new(answer, "result", json_pack("{so}", "outcome", outcome));
	} else {
		json_object_set_new(answer, "error",
		                    json_pack("{si ss}", "code", ERROR_NO_SUCH_METHOD, "message", "Method not found"));
	}
	send_message(client, answer);
}

/* Answers to our requests */

static void read_initialized(AcpClient *client, const json_t *result)
{
	double version = json_get_number(result, "protocolVersion");
	if (version != PROTOCOL_VERSION) {
		g_autofree char *cause = g_strdup_printf(
		        "it speaks version %g of the Agent Client Protocol, and raphael only version %d", version,
		        PROTOCOL_VERSION);
		acp_give_up(client, cause);
		return;
	}
	send_request(client, STAGE_NEW_SESSION, json_pack("{so s[]}", "cwd", json_text(client->cwd), "mcpServers"));
}

static void choose_model(AcpClient *client, const json_t *options)
{
	EACH_JSON (option, options) {
		const char *id = json_get_string(option, "id");
		if (id && text_equal(json_get_string(option, "category"), "model")) {
			send_request(client, STAGE_SET_MODEL,
			             json_pack("{ss ss so}", "sessionId", client->session, "configId", id, "value",
			                       json_text(client->model)));
			return;
		}
	}
	client->misconfigured = true;
	acp_give_up(client, "it offers no choice of model through the protocol. Name the model in its command instead");
}

static void read_session(AcpClient *client, const json_t *result)
{
	client->session = g_strdup(json_get_string(result, "sessionId"));
	if (!client->session)
		acp_give_up(client, "its answer to session/new has no sessionId");
	else if (client->model)
		choose_model(client, json_object_get(result, "configOptions"));
	else
		send_prompt(client, client->prompt);
}

/* Agents differ on whether inputTokens includes what was cached, but their totals all do. */
static void read_tokens(AcpClient *client, const json_t *counts)
{
	int64_t cached = agent_usage_count(counts, "cachedReadTokens");
	int64_t output = agent_usage_count(counts, "outputTokens") + agent_usage_count(counts, "thoughtTokens");
	int64_t total = agent_usage_count(counts, "totalTokens");
	int64_t input = agent_usage_count(counts, "inputTokens") + agent_usage_count(counts, "cachedWriteTokens");
	if (total)
		input = total - cached - output;
	if (input > 0 || output > 0)
		call_progress_usage(client->progress, NULL, agent_usage_of_tokens(input, output, cached));
}

/* A refusal carries no reason, and some agents end their turn at one. So the reason follows as a prompt. */
static void explain_refusal(AcpClient *client)
{
	g_autofree char *text = g_strconcat("RaphaelLoop refused your last tool call: ", client->refusal,
	                                    " Go on without that call.", NULL);
	text_set(&client->refusal, NULL);
	client->follow_ups++;
	send_prompt(client, text);
}

static void read_turn_end(AcpClient *client, const json_t *result)
{
	const char *reason = json_get_string(result, "stopReason");
	read_tokens(client, json_object_get(result, "usage"));
	end_message(client);
	client->stage = STAGE_OVER;
	if (client->cancelled)
		return;
	call_progress_answered(client->progress);
	if (client->refusal && client->follow_ups < MAX_FOLLOW_UPS) {
		explain_refusal(client);
	} else if (!text_equal(reason, "end_turn")) {
		g_autofree char *cause = g_strdup_printf("its turn ended early (%.40s)", reason ? reason : "no reason");
		acp_give_up(client, cause);
	}
}

/* The status in such words as "status code 429" or "API Error: 529", or 0. A bare number may be anything. */
static int64_t status_in_words(const char *words)
{
	static const char *const LEADS[] = { "status code", "statuscode", "status", "error", "http", "code", NULL };
	EACH_STRING (lead, LEADS) {
		for (const char *at = strstr(words, lead); at; at = strstr(at + 1, lead)) {
			const char *number = at + strlen(lead);
			number += strspn(number, " :=\"");
			if (strspn(number, "0123456789") == 3)
				return g_ascii_strtoll(number, NULL, 10);
		}
	}
	return 0;
}

static AgentFault fault_of_code(double code, const char *words)
{
	if (code == ERROR_LOGIN_NEEDED)
		return AGENT_FAULT_NEEDS_PERSON;
	if (code == ERROR_QUOTA)
		return AGENT_FAULT_RATE_LIMITED;
	if (code == ERROR_OVERLOADED)
		return AGENT_FAULT_OUTAGE;
	bool is_http_status = code >= 400 && code <= 599;
	return fault_of_status(is_http_status ? (int64_t)code : status_in_words(words));
}

static void read_error(AcpClient *client, const json_t *error)
{
	const char *message = json_get_string(error, "message");
	const json_t *data = json_object_get(error, "data");
	g_autofree char *details = data ? json_format(data, JSON_COMPACT | JSON_ENCODE_ANY) : NULL;
	g_autofree char *cause = g_strdup_printf("%.*s %.*s", ERROR_MAX_BYTES, message ? message : "an unnamed error",
	                                         ERROR_MAX_BYTES, details ? details : "");
	g_autofree char *words = g_ascii_strdown(cause, -1);
	AgentFault fault = fault_of_code(json_get_number(error, "code"), words);
	if (fault != AGENT_FAULT_RATE_LIMITED)
		fault = fault_of_signs(LOGIN_PHRASES, words, fault);
	fault = fault_of_signs(PHRASES, words, fault);
	bool speaks_our_protocol = client->stage != STAGE_INITIALIZE;
	end_message(client);
	client->stage = STAGE_OVER;
	if (client->cancelled)
		return;
	client->misconfigured = speaks_our_protocol && !fault && !client->progress->answered;
	if (!speaks_our_protocol && !fault) {
		g_autofree char *refusal = g_strconcat("it refused initialize, " MAY_NOT_SPEAK ": ", cause, NULL);
		text_set(&cause, refusal);
	}
	call_progress_failure(client->progress, fault, cause);
	call_progress_read_reset(client->progress, cause);
}

static void read_answer(AcpClient *client, const json_t *message)
{
	const json_t *result = json_object_get(message, "result");
	const json_t *error = json_object_get(message, "error");
	if (json_is_object(error))
		read_error(client, error);
	else if (client->stage == STAGE_INITIALIZE)
		read_initialized(client, result);
	else if (client->stage == STAGE_NEW_SESSION)
		read_session(client, result);
	else if (client->stage == STAGE_SET_MODEL)
		send_prompt(client, client->prompt);
	else
		read_turn_end(client, result);
}

/* Reading */

static void read_line(const char *line, size_t length, void *data)
{
	AcpClient *client = data;
	json_auto_t *message = line_to_event(line, length);
	const char *method = json_get_string(message, "method");
	const json_t *id = json_object_get(message, "id");
	/* An agent that echoes its input sends our own request back, which has a method. */
	bool is_answer = !method && json_get_number(message, "id") == client->request_id;
	if (!message && !client->stray && length)
		client->stray = text_preview(line, STRAY_MAX_BYTES);
	if (text_equal(method, "session/update"))
		read_update(client, json_object_get(json_object_get(message, "params"), "update"));
	else if (acp_is_over(client))
		return;
	else if (method && (json_is_number(id) || json_is_string(id)))
		answer_request(client, method, message);
	else if (is_answer)
		read_answer(client, message);
}

/* Whether to keep this byte. The cut in a string never falls inside an escape, and its closing quote stays. */
static bool keep_byte(LinePlace *place, char byte)
{
	if (byte == '\n') {
		*place = (LinePlace){ 0 };
		return true;
	}
	place->line_bytes++;
	if (place->escape_left == -1) {
		place->escape_left = byte == 'u' ? 4 : 0;
	} else if (place->escape_left) {
		place->escape_left--;
	} else if (byte == '"') {
		place->in_string = !place->in_string;
		place->string_bytes = 0;
		place->dropping = false;
	} else if (place->in_string) {
		place->string_bytes++;
		place->dropping = place->line_bytes > LONG_LINE_BYTES && place->string_bytes > SHORTENED_STRING_BYTES;
		place->escape_left = byte == '\\' ? -1 : 0;
	}
	return !place->dropping;
}

/*
 * A request to edit a large file holds all its text twice, and the agent waits until it is answered. So the strings of
 * a long line are shortened as they come, and the message can still be read.
 */
void acp_feed(AcpClient *client, const char *bytes, size_t size)
{
	g_autoptr(GString) kept = g_string_sized_new(size);
	for (size_t i = 0; i < size; i++)
		if (keep_byte(&client->place, bytes[i]))
			g_string_append_c(kept, bytes[i]);
	lines_feed(&client->input, kept->str, kept->len, read_line, client);
}

static void note_early_exit(AcpClient *client, const ChildResult *end, const char *complaint)
{
	g_autoptr(GString) cause = g_string_new(NULL);
	g_string_printf(cause, "it ended (exit status %d) before it answered %s", end->exit_code,
	                STAGE_METHODS[client->stage]);
	if (client->stage == STAGE_INITIALIZE)
		g_string_append(cause, ", " MAY_NOT_SPEAK);
	if (!text_is_empty(complaint) || client->stray)
		g_string_append_printf(cause, ": %s", text_is_empty(complaint) ? client->stray : complaint);
	/* As a program does that is given an option which it does not know. */
	client->misconfigured =
	        client->stage == STAGE_INITIALIZE && end->exit_code && !end->signal && !text_is_empty(complaint);
	acp_give_up(client, cause->str);
}

bool acp_conclude(AcpClient *client, ChildResult *end, const char *complaint)
{
	lines_flush(&client->input, read_line, client);
	end_message(client);
	if (end->ending != CHILD_ENDED)
		return false;
	if (acp_is_over(client))
		end->exit_code = end->signal = 0;
	else
		note_early_exit(client, end, complaint);
	return client->misconfigured;
}

static bool prepare(Launch *launch, G_GNUC_UNUSED GError **error)
{
	launch_add(launch, (const char *const *)launch->agent->words + 1);
	launch_add_user_arguments(launch);
	launch->input = ""; /* the prompt goes in a message */
	return true;
}

const AgentProgram PROGRAM_ACP = {
	.name = "acp",
	.reports_tokens = true,
	.reports_cost = true,
	.login_advice = "start the agent yourself, log in there, and check the credit",
	.prepare = prepare,
};
