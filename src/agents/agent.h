/*
 * Coding agents behind one interface: choose one, start a call, poll its child, read the result.
 *
 *     AgentCall *call = agent_call_start(agent, &spec, error);
 *     Child *child = agent_call_child(call);
 *     while (!child_result(child)) {
 *             child_poll(&child, 1, AGENT_TICK_MS);
 *             agent_call_tick(call);
 *     }
 *     const AgentResult *result = agent_call_finish(call);
 *
 * Whatever an agent prints, a call holds a few megabytes at most.
 */
#pragma once
#include "agents/program.h"
#include "agents/usage.h"
#include "base/child.h"

enum {
	AGENT_TICK_MS = 1000,
	AGENT_MESSAGE_MAX_BYTES = 256 * 1024,
};

typedef struct {
	const char *name;              /* --agent */
	const char *command;           /* --agent-cmd; with neither, $RAPHAEL_AGENT, else the first on PATH */
	const char *model;             /* NULL: the host's own choice. A command has none, and ignores it. */
	const char *const *extra_args; /* those after "--" */
	const char *project;           /* optional: a relative program is looked for here, then in our own folder */
	const char *acp_command;       /* --agent-acp, in place of `name` and `command` */
} AgentOptions;

typedef struct Agent Agent;

/* Copies the options and starts no process. An unknown name or a missing program is EXIT_USAGE. */
Agent *agent_new(const AgentOptions *options, GError **error);
void agent_free(Agent *agent);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Agent, agent_free)

/* One of AGENT_NAMES, or the file name of the program in a command. */
const char *agent_name(const Agent *agent);

/* A command may report either, and these are true for it: only its calls can tell. */
bool agent_reports_tokens(const Agent *agent);
bool agent_reports_cost(const Agent *agent);
bool agent_is_command(const Agent *agent);

/* The protocol lets such an agent report either too, and does not make it. It is not a command. */
bool agent_speaks_acp(const Agent *agent);

/* Our environment, with the goal's bin/ folder first on PATH, so that an agent finds `raphael`; and $RAPHAEL_STATE. */
GStrv agent_environment(const char *goal_folder, const char *state_path);

/* Why the agent may not edit `path`, which may be relative to its folder; or NULL. */
typedef char *EditObjection(const char *path, void *data);

/* Borrowed only until agent_call_start() returns, but for `data`. Paths are absolute. */
typedef struct {
	const char *prompt;
	const char *prompt_file; /* holds the prompt already */
	const char *usage_file;  /* emptied at the start, then kept up to date; becomes $RAPHAEL_USAGE_FILE */
	const char *scratch;     /* a path that the call may create, and removes when it is freed */
	const char *cwd;
	const char *const *env;              /* the whole environment; NULL: ours */
	bool read_only;                      /* for a reviewer or a planner */
	int64_t budget_micros;               /* what is left of the cost limit; 0: no limit */
	const char *hook_command;            /* the tool guard as a shell line, or NULL */
	const char *const *writable_folders; /* outside `cwd` */
	int64_t timeout_ms, idle_timeout_ms; /* 0: none */
	const char *registry;                /* see ChildSpec */

	EditObjection *object_to_edit; /* optional: the tool guard, for an agent that asks us through ACP */

	/* Both are optional. A line is short and printable; a flood of them is thinned out. */
	void (*on_activity)(const char *line, void *data);
	void (*on_transcript)(const char *bytes, size_t size, void *data); /* stdout and stderr, as they come */
	void *data;
} AgentCallSpec;

/* Why the model could not be used, from the host's error fields and never from the model's prose. */
typedef enum {
	AGENT_FAULT_NONE,
	AGENT_FAULT_RATE_LIMITED,
	AGENT_FAULT_OUTAGE,
	AGENT_FAULT_NEEDS_PERSON, /* a failed login, or no credit */
} AgentFault;

typedef struct {
	const char *message; /* the end of the final message: valid UTF-8, never NULL */
	AgentUsage usage;    /* a lower bound if the call was cut off */
	ChildResult child;   /* CHILD_STOPPED also if the call ended a host's hopeless retries; `fault` is then set */
	AgentFault fault;
	int64_t reset_at_ms;  /* when the host says that a limit lifts, since the epoch; 0 if it does not say */
	const char *cause;    /* one printable line on the fault, or on any other failure; else NULL */
	char *const *denied;  /* the tools that a worker was denied, each with the way to allow it; or NULL */
	bool failed_at_start; /* with no fault, a host failed before its model answered: a bad flag, an unknown model */
} AgentResult;

typedef struct AgentCall AgentCall;

/* `agent` must outlive the call. A program that cannot start, or cannot take this prompt, is EXIT_USAGE. */
AgentCall *agent_call_start(const Agent *agent, const AgentCallSpec *spec, GError **error);

/* For child_poll() and child_stop(). The call owns it. */
Child *agent_call_child(const AgentCall *call);

/*
 * Follows the log files of a host that does not print its progress or its usage. Call it about every
 * AGENT_TICK_MS (more often is cheap), or such a host seems idle.
 */
void agent_call_tick(AgentCall *call);

/* Once the child has a result. Borrowed until the call is freed. */
const AgentResult *agent_call_finish(AgentCall *call);

/* Stops a child that still runs. */
void agent_call_free(AgentCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AgentCall, agent_call_free)

/*
 * The last JSON object in a message that has `key`, whatever prose or code fences surround it. NULL if
 * there is none, or if the last one is broken: an earlier example must not stand in for it.
 */
json_t *agent_message_object(const char *message, const char *key);

/* The whole lines at the end of a text that fit in `max_bytes`; the last one in any case. */
char *agent_last_lines(const char *text, size_t max_bytes);
