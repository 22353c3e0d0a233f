/* A hook's event, put to the tool guard of an open goal; and the same bytes as a patch and as a shell line. */
#include "target.h"

#include "goal/project.h"
#include "hooks/guard.h"
#include "hooks/shell_calls.h"

static const char CONTRACT[] =
        "{\"schema_version\":1,\"goal_id\":\"g\",\"objective\":\"o\","
        "\"scope\":{\"allowed\":[\"src\"],\"prohibited\":[\"src/keep\"],\"frozen\":[\"*.test\"]},"
        "\"predicates\":[{\"id\":\"p\",\"command\":[\"false\"]}],"
        "\"tasks\":[{\"id\":\"t\",\"deliverable\":\"d\",\"scope\":[\"src\"],\"predicate_ids\":[\"p\"]}]}";

static Goal *the_goal(void)
{
	static Goal *goal;
	if (goal)
		return goal;
	g_autoptr(GString) content = g_string_new("frozen\n");
	g_autofree char *file = scratch_write("project/a.test", content);
	g_autofree char *root = g_path_get_dirname(file);
	json_auto_t *document = json_loads(CONTRACT, 0, NULL);
	g_autoptr(Contract) contract = contract_from_json(document, NULL);
	goal = project_draft(root, contract, &(Observer){ 0 }, NULL);
	g_assert_nonnull(goal);
	return goal;
}

static char *fresh_is_for_people(char *const *words)
{
	return shell_gives_option(words, "--fresh", NULL) ? g_strdup("--fresh") : NULL;
}

static void guard_event(const char *text, size_t length)
{
	g_auto(HookEvent) event = { 0 };
	g_autoptr(GError) error = NULL;
	bool parsed = hook_event_parse(&event, text, length, &error);
	assert_answered(parsed ? &event : NULL, error);
	if (!parsed || event.kind != HOOK_PRE_TOOL_USE)
		return;
	event.cwd = the_goal()->root;
	json_decref(guard_answer(&(Guard){ the_goal(), &event, fresh_is_for_people }));
	json_decref(guard_answer(&(Guard){ the_goal(), &event, fresh_is_for_people, "worker", "t" }));
}

void feed_hook(const GString *input)
{
	guard_event(input->str, input->len);
	EACH_STRING (tool, ((const char *[]){ "apply_patch", "Bash", NULL })) {
		json_auto_t *event =
		        json_pack("{ss ss ss ss s{so}}", "hook_event_name", "PreToolUse", "session_id", "s", "cwd", "/",
		                  "tool_name", tool, "tool_input", "command", json_text(input->str));
		g_autofree char *text = json_line(event);
		guard_event(text, strlen(text));
	}
}
