#include "commands/params.h"

#include "agents/agent.h"

const Param REQUEST_PARAMS[] = {
	{ "objective", PARAM_TEXT, PARAM_POSITIONAL, "OBJECTIVE", "What is to be done, in your own words" },
	{ "objective-file", PARAM_PATH, 0, "FILE", "Read the objective from a file (- is stdin)" },
	{ "from", PARAM_PATH, 0, "FILE",
	  "Take the tasks from a list: prd.json, a Markdown checklist or plan, or YAML" },
	{ "include-done", PARAM_FLAG, 0, NULL, "Take the list's entries that are marked done, too" },
	{ "contract", PARAM_PATH, 0, "FILE", "A whole contract (- is stdin); only limits can be given beside it" },
	{ "project", PARAM_PATH, 0, "DIR", "The project (default: the top of the git work tree, else this folder)" },
	{ "goal", PARAM_TEXT, 0, "ID", "The goal's id (default: made from the objective)" },
	{ "check", PARAM_TEXT, PARAM_REPEATED, "CMD", "A command that must pass (default: the project's tests)" },
	{ "runs", PARAM_COUNT, 0, "N", "Each check must pass N times in a row, for flaky ones (default: 1)" },
	{ "no-count-tests", PARAM_FLAG, 0, NULL, "Let a check pass with fewer tests than at the start" },
	{ "metric", PARAM_TEXT, 0, "REGEX", "A figure in the last check's output: the first group of the last match" },
	{ "at-least", PARAM_NUMBER, 0, "X", "The figure must reach X" },
	{ "at-most", PARAM_NUMBER, 0, "X", "The figure must not exceed X" },
	{ "check-timeout", PARAM_AMOUNT, 0, "SECONDS", "How long one run of a check may take (default: 600)" },
	{ "check-wrapper", PARAM_TEXT, 0, "CMD", "A prefix for every check, such as a bubblewrap line" },
	{ "setup", PARAM_TEXT, 0, "CMD", "A shell line that prepares each new worktree" },
	{ "allow", PARAM_PATH, PARAM_REPEATED, "PATH", "What the agent may change (default: the whole project)" },
	{ "prohibit", PARAM_PATH, PARAM_REPEATED, "PATH", "What it may not change, or add to" },
	{ "freeze", PARAM_PATH, PARAM_REPEATED, "GLOB", "Existing files that may not change; new ones may be added" },
	{ "unfreeze", PARAM_PATH, PARAM_REPEATED, "GLOB",
	  "Test files, or a check's script, that may change after all" },
	{ "ignore", PARAM_PATH, PARAM_REPEATED, "GLOB", "Untracked files to leave out of the fingerprint" },
	{ "feature", PARAM_FLAG, 0, NULL, "The checks cannot tell when this is done: completion rests on a review" },
	{ "if-failing", PARAM_FLAG, 0, NULL, "If the checks pass already, succeed with no agent call" },
	{ "plan", PARAM_FLAG, 0, NULL, "Have the agent split the goal into tasks first" },
	{ "review", PARAM_FLAG, 0, NULL, "Require a final review, even if no change is suspect" },
	{ "no-review", PARAM_FLAG, 0, NULL, "Require no review; only for checks that fail at the start" },
	{ "cleanup", PARAM_FLAG, 0, NULL, "Require a pass that removes dead code and noise from the changes" },
	{ "no-cleanup", PARAM_FLAG, 0, NULL, "Leave that pass out of a session" },
	{ "visual", PARAM_COUNT, 0, "SCORE", "Require a person's visual score of at least this, out of 100" },
	{ "reference", PARAM_PATH, 0, "FILE", "The picture that --visual is to match" },
	{ 0 },
};

const Param LIMIT_PARAMS[] = {
	{ "max-iterations", PARAM_COUNT, 0, "N", "Attempts in all (default: 10; for a list, 3 a task)" },
	{ "max-minutes", PARAM_AMOUNT, 0, "MINUTES", "Time in all, holds aside" },
	{ "max-tokens", PARAM_COUNT, 0, "N", "Tokens in all: input, output and cache writes" },
	{ "max-cost", PARAM_AMOUNT, 0, "AMOUNT", "Cost in all, in the currency that the agent reports" },
	{ "deadline", PARAM_TEXT, 0, "TIME", "When to stop, in ISO 8601; local time unless it has a zone" },
	{ "max-recoveries", PARAM_COUNT, 0, "N", "Retries after a failure, in all" },
	{ "max-stalls", PARAM_COUNT, 0, "N", "Attempts in a row without progress (default: 3; for a list, 9)" },
	{ "max-task-stalls", PARAM_COUNT, 0, "N", "The same for one task, which is then blocked (for a list: 3)" },
	{ "max-repeats", PARAM_COUNT, 0, "N", "Times that one task may fail in the same way (default: 2)" },
	{ "max-workers", PARAM_COUNT, 0, "N", "Tasks in hand at once (default: 3)" },
	{ "iteration-window", PARAM_COUNT, 0, "N",
	  "A soft limit of attempts, which grows by 10 while there is progress" },
	{ 0 },
};

const Param START_PARAMS[] = {
	{ "replace", PARAM_FLAG, PARAM_FOR_PEOPLE, NULL, "Cancel the work tree's open goal, if it is another" },
	{ "fresh", PARAM_FLAG, PARAM_FOR_PEOPLE, NULL,
	  "Start anew, with a new budget and the tree as it is for the baseline" },
	{ 0 },
};

const Param AGENT_PARAMS[] = {
	{ "agent", PARAM_TEXT, 0, "NAME", "The agent (default: $RAPHAEL_AGENT, else the first on PATH)", AGENT_NAMES },
	{ "agent-cmd", PARAM_TEXT, 0, "CMD",
	  "Any other program; the prompt is on stdin, or replaces {prompt} or {prompt_file}" },
	{ "model", PARAM_TEXT, 0, "MODEL", "The agent's model" },
	{ "agent-timeout", PARAM_AMOUNT, 0, "SECONDS", "How long one attempt may take (default: 3600)" },
	{ "idle-timeout", PARAM_AMOUNT, 0, "SECONDS", "How long an agent may be silent (default: 900)" },
	{ "agent-args", PARAM_TEXT, PARAM_AFTER_DASHES, "ARGS", "Further arguments for the agent" },
	{ 0 },
};

Request *params_request(const Invocation *invocation, RequestKind kind, GError **error)
{
	return request_new(invocation->args, kind, error);
}

Contract *params_amended_contract(const Invocation *invocation, const Contract *contract, const char *root,
                                  GError **error)
{
	return intake_amend(contract, root, invocation->args, error);
}
