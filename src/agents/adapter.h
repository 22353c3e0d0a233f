/*
 * What an adapter works with: the launch of its program, and the progress that it reads from the program's output.
 * For this folder only; everything else uses agent.h and program.h.
 */
#pragma once
#include "agents/agent.h"
#include "agents/call_progress.h"
#include "base/text.h"

struct Agent {
	const AgentProgram *program;
	char *name;
	GStrv words; /* the program's absolute path; for a command, its arguments too */
	char *model;
	GStrv extra_args;
};

/* A call about to start. It begins as the bare program, with the caller's environment and the prompt on stdin. */
struct Launch {
	const Agent *agent;
	const AgentCallSpec *spec;
	GStrv argv, env;
	const char *input;
	Logs *logs; /* to be told where the host writes those that read_log() reads */
};

/* Lines of the hosts' own transcript files. Each ignores the other's. */
void claude_read_transcript(CallProgress *progress, const char *type, const json_t *event);
void codex_read_transcript(CallProgress *progress, const char *type, const json_t *event);

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

void launch_add(Launch *launch, const char *const *words);

void launch_add_user_arguments(Launch *launch);

/* The same, without any of `flags` and the values that follow it. */
void launch_add_user_arguments_except(Launch *launch, const char *const *flags);

/* Makes the scratch folder anew with one file in it, and adds "FLAG PATH". */
MUST_CHECK bool launch_add_file(Launch *launch, const char *flag, const char *name, const char *text, GError **error);

/* Adds "FLAG VALUE", unless there is no value or the user gave that flag. */
void launch_add_default(Launch *launch, const char *flag, const char *value);

/* Adds "FLAG FOLDER" for each of the spec's writable folders. */
void launch_add_folders(Launch *launch, const char *flag);

/* Whether the user's own arguments hold one of `flags`, alone or as FLAG=VALUE. */
bool launch_user_gave(const Launch *launch, const char *const *flags);

/* NULL if it is unset or empty. */
const char *launch_variable(const Launch *launch, const char *name);
const char *launch_home(const Launch *launch);

/* Sets a variable, unless the user has. */
void launch_default_variable(Launch *launch, const char *name, const char *value);

/* The hook command as a handler, in the shape that the hosts share. */
json_t *launch_hook_handler(const Launch *launch);
