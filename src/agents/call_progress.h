/* What a call has told so far, in bounded memory. The adapters fill it in, and agent_call.c makes the result of it. */
#pragma once
#include "agents/agent.h"
#include "agents/log_files.h"

enum {
	OPEN_USAGE_PARTS = 256,
};

/* One request's or one thread's usage, which the host may yet repeat or revise. */
typedef struct {
	char *id;
	AgentUsage usage;
} UsagePart;

struct CallProgress {
	GString *message;
	bool message_ended; /* the next piece starts a new message */
	bool answered;      /* the model has been heard from */

	AgentUsage total; /* as the host states it */
	AgentUsage settled;
	UsagePart parts[OPEN_USAGE_PARTS]; /* a ring: the oldest is added to `settled` */
	size_t parts_seen;
	bool usage_changed;
	json_t *quota; /* in the host's own shape */

	AgentFault fault;
	char *cause;
	int64_t reset_at_ms;
	bool failed;   /* by the host's own word, and not only in a request that it retries */
	int retries;   /* since the model last answered */
	bool hopeless; /* the host should be stopped */

	int64_t give_up_ms; /* on the monotonic clock: it is hopeless unless the model answers by then; or 0 */

	char *background_command; /* what it is for, if nothing but commands run in the background */
	bool awaits_command;      /* the model has ended its turn, and only such a command keeps the host running */

	int running_tools;     /* while there is one, silence is no sign of a hang */
	GStrv denied;          /* see AgentResult */
	GStrv refused_by_hook; /* the ids of tool calls, which a host may list among those that it denied */
	char *cwd;

	Logs logs;

	void (*on_activity)(const char *line, void *data);
	void *data;
	int64_t activity_due_ms;
};

void call_progress_init(CallProgress *progress);
void call_progress_clear(CallProgress *progress);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CallProgress, call_progress_clear)

/* Passes the event on a line to `read`, with its "type". False if the line holds none. */
bool call_progress_read_line(CallProgress *progress, EventReader read, const char *line, size_t length);

/* Shows "LABEL: TEXT" to people. Either may be NULL. */
void call_progress_activity(CallProgress *progress, const char *label, const char *text);

/* Whether activity would be dropped just now: nobody listens, or there is a flood. */
bool call_progress_is_muted(const CallProgress *progress);

/* The model answered, so any failure before is over. */
void call_progress_answered(CallProgress *progress);

/* A whole message of the model's, and the final one until another comes. */
void call_progress_message(CallProgress *progress, const char *text);

/* Adds to the final message, of which the end is kept. */
void call_progress_append(CallProgress *progress, const char *bytes, size_t size);

/* The model calls a tool, with an object of arguments. That is progress, unless read late from a log. */
void call_progress_tool(CallProgress *progress, const char *name, const json_t *input);

/* The host did not let the model use `tool`. `remedy` ends the sentence "To allow it, ...". */
void call_progress_denied(CallProgress *progress, const char *tool, const char *remedy, ...) G_GNUC_PRINTF(3, 4);

/* Adds usage. Of several figures under one id, which may be read in any order, the largest counts. */
void call_progress_usage(CallProgress *progress, const char *id, AgentUsage usage);

/* The host's own sum. */
void call_progress_total(CallProgress *progress, AgentUsage usage);

/* The host's sum or that of the parts, whichever is more: either may lack something. */
AgentUsage call_progress_spent(const CallProgress *progress);

/* The call failed, unless progress follows. `fault` may be AGENT_FAULT_NONE. */
void call_progress_failure(CallProgress *progress, AgentFault fault, const char *cause);

/* A failure that the host will retry. After `tolerated` of them in a row, it is hopeless. */
void call_progress_retry(CallProgress *progress, AgentFault fault, const char *cause, int tolerated);

/* The limit lifts after that long. 0 says nothing. */
void call_progress_reset_after(CallProgress *progress, int64_t duration_ms);

/* The same from an error's wording (or NULL): "retry in 915.09ms", "reset after 4h28m20s", "Resets in 6hr 6min". */
void call_progress_read_reset(CallProgress *progress, const char *error);

/* The whole number that follows `phrase` in `text`, or 0. */
int64_t number_after(const char *text, const char *phrase);

AgentFault fault_of_status(int64_t http_status);

/* A table of a host's own error names or phrases. The last has no text. */
typedef struct {
	const char *text;
	AgentFault fault;
} FaultSign;

/* The fault of the first sign that `error` (or NULL) contains, else `otherwise`. */
AgentFault fault_of_signs(const FaultSign *signs, const char *error, AgentFault otherwise);
