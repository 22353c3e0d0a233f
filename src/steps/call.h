/*
 * One call of an agent, as a goal keeps it: its environment, and its files under calls/, which are
 * NNNN.prompt.md, NNNN.transcript.log and NNNN.usage.json. Nothing here touches the state.
 */
#pragma once
#include "agents/agent.h"
#include "goal/goal.h"
#include "output/capture.h"
#include "state/state.h"

typedef struct {
	const char *folder;            /* the goal's, or any folder for a call that belongs to no goal */
	const char *state_path, *task; /* or NULL */
	int64_t number, iteration;
	Role role;
	const Agent *agent;
	const char *prompt;
	const char *cwd;
	bool in_worktree;
	int64_t slot; /* of that worktree, or 0 */
	int64_t timeout_ms, idle_timeout_ms, budget_micros;
	EditObjection *object_to_edit; /* or NULL */
	void (*on_activity)(const char *line, void *data);
	void *data;
} CallSpec;

typedef struct LiveCall LiveCall;

/* Makes the folders that calls need, with the `raphael` that agents find on their PATH. Once for a process. */
MUST_CHECK bool call_prepare_folder(const char *folder, GError **error);

LiveCall *call_start(const CallSpec *spec, GError **error);
Child *call_child(const LiveCall *call);

/* About once a second: follows the host's logs, saves the transcript so far, and returns the usage so far. */
AgentUsage call_tick(LiveCall *call);

/* Once its child has a result. Borrowed until the call is freed. */
const AgentResult *call_finish(LiveCall *call);

/* One line of what the agent said last, with secrets masked; NULL if it said nothing. */
char *call_summary(const AgentResult *result);

/* Its last lines, likewise. */
char *call_last_words(const AgentResult *result);

void call_free(LiveCall *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveCall, call_free)

char *call_file(const char *folder, int64_t number, const char *suffix);

/* What to charge for a call, with the cost from the --price in `options` where the agent gave none. */
Usage call_usage(const AgentUsage *reported, const RunOptions *options);

/* Of a million tokens. */
typedef struct {
	double input, output, cache_read;
	bool cache_read_assumed;
} Price;

/* "IN,OUT" or "IN,OUT,CACHED". */
MUST_CHECK bool call_parse_price(const char *text, Price *price);
