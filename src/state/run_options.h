/*
 * How a goal is run, as opposed to what it is. A runner stores these with the goal, and they hold from then on for
 * `resume`, and for hooks and single steps that take the goal over. Pure.
 */
#pragma once

#include "base/option.h"

enum {
	MAX_BEST_OF = 32,
};

/* Which program plays a role. At most one of `name`, `command` and `acp_command` is set. */
typedef struct {
	TextOption name, command, acp_command, model;
	ListOption arguments;
} AgentChoice;

/* Whether it says which program, and not only which model. */
bool agent_choice_is_made(const AgentChoice *choice);

typedef struct {
	AgentChoice worker, reviewer;
	NumberOption timeout_seconds, idle_seconds;
	ListOption
	        fallbacks; /* each is OPTION=VALUE, such as "fallback=codex", in the order in which they were given */
	TextOption price;
	TextOption setup, notify; /* shell lines */
	TextOption on_violation;
	TextOption list; /* the task list that the goal was made from, if that lies in the project */
	CountOption parallel, best_of;
	FlagOption keep_best, optimistic;
	FlagOption commit, no_verify, plan;
	FlagOption hide_forge_tokens;
} RunOptions;

/* Its keys are part of the stored format. */
extern const RecordType RUN_OPTIONS_RECORD;

void run_options_clear(RunOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunOptions, run_options_clear)

/*
 * Takes the options of an earlier run where `options` has none. Choosing another program for a role drops the model
 * and the arguments that were meant for the earlier one.
 */
void run_options_inherit(RunOptions *options, const RunOptions *earlier);

/* --on-violation restore. */
bool run_options_restore_violations(const RunOptions *options);

/* Whether an agent program that we know does the reviews, and not just any command. */
bool run_options_reviewer_is_known(const RunOptions *options);
