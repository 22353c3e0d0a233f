/* Options that several commands share. */
#pragma once
#include "commands/command.h"
#include "intake/intake.h"

/* The goal options of `design`, `init`, `run` and `session`, but for the limits: what intake/intake.h reads. */
extern const Param REQUEST_PARAMS[];

/* Fills a record of options (base/option.h), whose keys are parameter names, from the invocation's arguments. */
void params_fill(const Invocation *invocation, const RecordType *type, void *options);

/* The same from one source alone. */
void params_fill_from(const Invocation *invocation, Origin origin, const RecordType *type, void *options);

/* Where an argument came from: typed, one of the settings files, or nowhere. */
Origin params_origin(const Invocation *invocation, const char *name);

/* Whether the option `name` cannot be given together with `other`. */
bool params_conflict(const char *name, const char *other);

/* The folder that --project names, else the top of the work tree, else the current folder. Absolute and resolved. */
char *params_project_root(const Invocation *invocation);

/* The request that a command's REQUEST_PARAMS and LIMIT_PARAMS make. */
Request *params_request(const Invocation *invocation, RequestKind kind, GError **error);
Request *params_session_request(const Invocation *invocation, bool omx_list_is_spent, GError **error);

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

/* How `run` drives its agent, and where. cmd_run.c defines them; `design` takes them for --save. */
extern const Param RUNNER_PARAMS[];
extern const Param RUN_PARAMS[];

/* --issue and --pr, and what `batch` gives each of its goals. */
extern const Param FORGE_PARAMS[];
