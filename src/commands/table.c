#include "base/text.h"
#include "commands/command.h"
#include "goal/goal.h"

/* Each family's array. Within a section, the help lists commands in this order. */
/* clang-format off */
#define FAMILIES(FAMILY) \
	FAMILY(RUN_COMMANDS) \
	FAMILY(BATCH_COMMANDS) \
	FAMILY(DESIGN_COMMANDS) \
	FAMILY(STATUS_COMMANDS) \
	FAMILY(INIT_COMMANDS) \
	FAMILY(LIFECYCLE_COMMANDS) \
	FAMILY(TASK_COMMANDS) \
	FAMILY(VERIFY_COMMANDS) \
	FAMILY(HOLD_COMMANDS) \
	FAMILY(REVISE_COMMANDS) \
	FAMILY(LIST_COMMANDS) \
	FAMILY(LOG_COMMANDS) \
	FAMILY(HUD_COMMANDS) \
	FAMILY(REPORT_COMMANDS) \
	FAMILY(FINGERPRINT_COMMANDS) \
	FAMILY(CHECK_EVIDENCE_COMMANDS) \
	FAMILY(SESSION_COMMANDS) \
	FAMILY(INSTALL_COMMANDS) \
	FAMILY(HOOK_COMMANDS) \

#define DECLARE(name) extern const Command name[];
#define LIST(name) name,
FAMILIES(DECLARE)
const Command *const COMMAND_FAMILIES[] = { FAMILIES(LIST) NULL };
/* clang-format on */

const Param GOAL_PARAMS[] = {
	{ "state", PARAM_PATH, 0, "FILE", "The goal's state.json (default: $RAPHAEL_STATE)" },
	{ "goal", PARAM_TEXT, 0, "ID", "The goal's id (default: the project's open goal, else its latest)" },
	{ 0 },
};

const Command *command_find(const char *name)
{
	for (const Command *const *family = COMMAND_FAMILIES; *family; family++)
		for (const Command *command = *family; command->name; command++)
			if (text_equal(command->name, name))
				return command;
	return NULL;
}

static const Param *given_for_people(const Command *command, const json_t *args)
{
	for (size_t group = 0; group < COMMAND_MAX_PARAM_GROUPS; group++)
		for (const Param *param = command->params[group]; param && param->name; param++)
			if ((param->flags & PARAM_FOR_PEOPLE) && json_object_get(args, param->name))
				return param;
	return NULL;
}

json_t *command_run(const Command *command, Invocation *invocation, GError **error)
{
	const Param *option = given_for_people(command, invocation->args);
	if (!goal_caller_is_agent() || !(option || (command->flags & COMMAND_FOR_PEOPLE)))
		return command->run(invocation, error);
	error_set(error, EXIT_REFUSED, "for-people",
	          "`raphael %s%s%s` is for people, and RAPHAEL_ROLE says that an agent is calling. "
	          "Put it to a person with `raphael ask QUESTION`.",
	          command->name, option ? " --" : "", option ? option->name : "");
	return NULL;
}
