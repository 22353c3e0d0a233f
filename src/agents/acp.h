/*
 * The client's side of the Agent Client Protocol, version 1, for one call: JSON-RPC messages, one on a line.
 *
 * It opens a session, chooses the model, sends the prompt, and answers the agent's requests until the turn ends.
 * What it learns goes into a CallProgress. It does no I/O: the caller feeds it the agent's stdout, and sends the agent
 * what it has to say. Whatever it is fed, it holds a few megabytes at most.
 */
#pragma once

#include "agents/call_progress.h"

typedef struct AcpClient AcpClient;

/* Copies what it needs of `spec`; `progress` must outlive it. `model` may be NULL. It has something to say at once. */
AcpClient *acp_new(const AgentCallSpec *spec, const char *model, CallProgress *progress);
void acp_free(AcpClient *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(AcpClient, acp_free)

void acp_feed(AcpClient *client, const char *bytes, size_t size);

/* The messages that wait to be sent. The caller empties it. */
GString *acp_outbox(AcpClient *client);

/* Call it now and then. It notes the commands that run, and shows a message that has paused in mid-line. */
void acp_tick(AcpClient *client);

/* Asks the agent to end its turn. */
void acp_cancel(AcpClient *client);

/* Ends the conversation as a failure. */
void acp_give_up(AcpClient *client, const char *cause);

/* Whether all has been said, so that the agent should exit. */
bool acp_is_over(const AcpClient *client);

/*
 * Once the agent is gone. After a conversation that was over, its exit status means nothing, and is cleared in `end`.
 * `complaint` is what it wrote on stderr. Returns whether it failed for a reason that another call would meet too.
 */
bool acp_conclude(AcpClient *client, ChildResult *end, const char *complaint);
