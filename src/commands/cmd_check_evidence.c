/* check-evidence: an optional, structural check of evidence pointers. */
#include "base/path.h"
#include "base/text.h"
#include "commands/command.h"
#include "commands/open.h"
#include "core/holds.h"
#include "goal/pointer.h"

static char *const PROVES[] = {
	"that the continuation state is phase-complete",
	"that each pointer names a regular file inside the root",
	NULL,
};

static char *const DOES_NOT_PROVE[] = {
	"that the content is right",
	"that a security review passed",
	"that the work is done",
	NULL,
};

static const char *const EXPLANATIONS[] = {
	[POINTER_PASSED] = "is a file inside the root",
	[POINTER_WAITING] = "was not looked at: the work is waiting. Check again when it is phase-complete",
	[POINTER_NEEDS_HUMAN] = "was not looked at: the work needs a person. Check again when it is phase-complete",
	[POINTER_NOT_COMPLETE] = "was not looked at: the work goes on. Check again when it is phase-complete",
	[POINTER_NOT_APPLICABLE] = "is not a local file. Check it where it was issued",
	[POINTER_OUTSIDE_ROOT] = "leads outside the root. Point to a file inside it",
	[POINTER_MISSING] = "does not exist. Check the path, which is taken from the root",
	[POINTER_NOT_A_FILE] = "is not a regular file. Point to one file",
};

typedef struct {
	char *root;
	GStrv pointers;
	PointerResult by_continuation;
} Question;

static void question_clear(Question *question)
{
	g_free(question->root);
	g_strfreev(question->pointers);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Question, question_clear)

static bool read_artifacts(Invocation *invocation, const char *id, Question *question, GError **error)
{
	g_autoptr(Goal) goal = command_read_goal(invocation, error);
	const Task *task = goal ? state_find_task(goal->state, id, error) : NULL;
	if (!task)
		return false;
	strings_set(&question->pointers, state_task(goal->state, task)->artifacts);
	return pointer_check_continuation(holds_continuation(goal->state), &question->by_continuation, error);
}

static bool read_question(Invocation *invocation, Question *question, GError **error)
{
	const json_t *args = invocation->args;
	const char *root = json_get_string(args, "root"), *pointer = json_get_string(args, "pointer");
	const char *continuation = json_get_string(args, "continuation"), *task = json_get_string(args, "task");
	if (!g_file_test(root, G_FILE_TEST_IS_DIR))
		return fail(error, EXIT_USAGE, "bad-root",
		            "--root %s is not a folder. Give the folder that holds the evidence.", root);
	g_autofree char *here = g_get_current_dir();
	question->root = path_resolve(root, here);
	if (task ? pointer || continuation : text_is_empty(pointer) || !continuation)
		return fail(error, EXIT_USAGE, "bad-usage",
		            "Give either --pointer and --continuation, or --task alone.");
	if (task)
		return read_artifacts(invocation, task, question, error);
	strings_add(&question->pointers, pointer);
	return pointer_check_continuation(continuation, &question->by_continuation, error);
}

static json_t *check_evidence(Invocation *invocation, GError **error)
{
	g_auto(Question) question = { 0 };
	if (!read_question(invocation, &question, error))
		return NULL;
	PointerResult result = question.by_continuation;
	if (result == POINTER_PASSED && strings_count(question.pointers) == 0)
		result = POINTER_MISSING;
	json_t *pointers = json_array();
	EACH_STRING (pointer, question.pointers) {
		PointerResult own = question.by_continuation;
		if (own == POINTER_PASSED)
			own = pointer_check(question.root, pointer);
		if (result == POINTER_PASSED)
			result = own;
		json_array_append_new(pointers, json_pack("{so ss ss}", "pointer", json_text(pointer), "result",
		                                          POINTER_RESULT_NAMES[own], "message", EXPLANATIONS[own]));
	}
	bool passed = result == POINTER_PASSED;
	invocation->exit_status = passed ? EXIT_DONE : EXIT_REFUSED;
	return json_pack("{ss sb so so so}", "result", POINTER_RESULT_NAMES[result], "check_passed", passed, "pointers",
	                 pointers, "proves", json_strings(passed ? PROVES : NULL), "does_not_prove",
	                 json_strings(DOES_NOT_PROVE));
}

static void render_claims(GString *out, const char *heading, const json_t *claims)
{
	g_auto(GStrv) texts = json_to_strings(claims);
	g_autofree char *joined = g_strjoinv("; ", texts);
	if (*joined)
		g_string_append_printf(out, "%s %s.\n", heading, joined);
}

static void render(G_GNUC_UNUSED const Invocation *invocation, const json_t *result, GString *out)
{
	g_string_append_printf(out, "%s\n", json_get_string(result, "result"));
	const json_t *pointers = json_object_get(result, "pointers"), *entry;
	size_t index;
	json_array_foreach (pointers, index, entry)
		g_string_append_printf(out, "  %s %s.\n", json_get_string(entry, "pointer"),
		                       json_get_string(entry, "message"));
	if (json_array_size(pointers) == 0)
		g_string_append(out, "  The task has no artifact. `raphael record --artifact POINTER` records one.\n");
	render_claims(out, "This proves", json_object_get(result, "proves"));
	render_claims(out, "It does not prove", json_object_get(result, "does_not_prove"));
}

static const Param PARAMS[] = {
	{ "root", PARAM_PATH, PARAM_REQUIRED, "DIR", "The folder in which the evidence has to lie" },
	{ "pointer", PARAM_PATH, 0, "POINTER", "A path from the root, an absolute path or a URI" },
	{ "continuation", PARAM_TEXT, 0, "STATE", "With --pointer: continue, waiting, needs-human or phase-complete" },
	{ "task", PARAM_TEXT, 0, "ID", "Check this task's recorded artifacts, in its goal's continuation state" },
	{ 0 },
};

const Command CHECK_EVIDENCE_COMMANDS[] = {
	{
	        .name = "check-evidence",
	        .section = SECTION_KERNEL,
	        .flags = COMMAND_ON_GOAL | COMMAND_READ_ONLY | COMMAND_MCP_TOOL,
	        .summary = "Check that an evidence pointer names a file inside a folder",
	        .description = "An optional, structural check. It opens no evidence file, changes nothing and approves "
	                       "nothing. Exit 0 means only that the work is phase-complete and that the file is there.",
	        .params = { PARAMS },
	        .run = check_evidence,
	        .render = render,
	},
	{ 0 },
};
