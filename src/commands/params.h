/* Options that several commands share. */
#pragma once
#include "commands/command.h"
#include "intake/intake.h"

/* The goal options of `design`, `init`, `run` and `session`, but for the limits: what intake/intake.h reads. */
extern const Param REQUEST_PARAMS[];

/* Fills a record of options (base/option.h), whose keys are parameter names, from the invocation's arguments. */
void params_fill(const Invocation *invocation, const RecordType *type, void *options);

/* A key that `session` adds to its arguments: RequestOptions.omx_list_is_spent. */
#define OMX_LIST_IS_SPENT "omx-list-is-spent"

/* The request that a command's REQUEST_PARAMS and LIMIT_PARAMS make. */
Request *params_request(const Invocation *invocation, RequestKind kind, GError **error);

/* The contract that follows from `contract` and the options of `amend`. */
Contract *params_amended_contract(const Invocation *invocation, const Contract *contract, const char *root,
                                  GError **error);

/* --replace and --fresh, for the commands that make a goal. */
extern const Param START_PARAMS[];

/* Which agent works, and for how long at a time. */
extern const Param AGENT_PARAMS[];

/* Also those of `amend`. */
extern const Param LIMIT_PARAMS[];

/* For `amend`. REQUEST_PARAMS has them too. */
extern const Param KNOWN_FAILURE_PARAMS[];
