#include "hooks/guard.h"

#include "agents/roles.h"
#include "base/text.h"
#include "goal/edit_rule.h"
#include "hooks/shell_calls.h"

static json_t *answer(const Guard *guard, const char *decision, const char *reason)
{
	g_autofree char *signed_reason = g_strconcat("RaphaelLoop: ", reason, NULL);
	json_t *reply = hook_event_answer(guard->event, "permissionDecisionReason", signed_reason);
	json_set_text(json_object_get(reply, "hookSpecificOutput"), "permissionDecision", decision);
	return reply;
}

static const char *read_only_role(const Guard *guard)
{
	const char *role = role_find(guard->event->agent_type);
	if (text_equal(guard->role, ROLE_NAMES[ROLE_REVIEWER]) || text_equal(guard->role, ROLE_NAMES[ROLE_PLANNER]))
		return guard->role;
	return role && role_is_read_only(role) ? role : NULL;
}

static char *refuse_edit(const Guard *guard)
{
	g_auto(GStrv) paths = hook_event_edits(guard->event);
	const char *role = paths ? read_only_role(guard) : NULL;
	if (role)
		return g_strdup_printf("the role %s is read-only. Report what should change, and edit nothing.", role);
	Editor editor = { guard->event->cwd, guard->task, guard->worktree };
	EACH_STRING (path, paths) {
		char *reason = edit_rule_objection(guard->goal, &editor, path);
		if (reason)
			return reason;
	}
	return NULL;
}

static bool asks_for_help(char *const *words)
{
	return shell_gives_option(words, "--help", NULL) || shell_gives_option(words, "-h", NULL);
}

static char *refuse_signoff(const HookEvent *event, const GPtrArray *calls)
{
	bool reviews =
	        hook_event_calls(event, "signoff") && text_equal(json_get_string(event->input, "gate"), GATE_REVIEW);
	EACH (ShellWord, words, calls)
		reviews |= text_equal(*words, "signoff") && shell_gives_option(words, "--gate", GATE_REVIEW) &&
		           !asks_for_help(words);
	if (!reviews || (event->agent_id && text_equal(role_find(event->agent_type), ROLE_VERIFIER)))
		return NULL;
	return g_strdup("only a " ROLE_VERIFIER
	                " sub-agent signs a review off. Start one, and have it give the signoff "
	                "itself. If you cannot, run `raphael ask` for a person's review.");
}

/* Codex and dsh would run a tool that a hook wants asked about, and two of Claude Code's modes ask nobody. */
static bool can_ask(const Guard *guard)
{
	const char *mode = json_get_string(guard->event->json, "permission_mode");
	return guard->event->from_claude && !guard->role && !text_equal(mode, "bypassPermissions") &&
	       !text_equal(mode, "dontAsk");
}

static json_t *put_to_person(const Guard *guard, const char *use)
{
	const char *advice = "Show the user the command, to run in a terminal of their own.";
	if (can_ask(guard))
		advice = "Allow it only if it is your own decision.";
	else if (guard->role)
		advice = "Put it to a person with `raphael ask QUESTION`.";
	g_autofree char *reason = g_strdup_printf("`raphael %s` is for people. %s", use, advice);
	return answer(guard, can_ask(guard) ? "ask" : "deny", reason);
}

static json_t *guard_people(const Guard *guard, const GPtrArray *calls)
{
	EACH (ShellWord, words, calls) {
		g_autofree char *use = asks_for_help(words) ? NULL : guard->for_people(words);
		if (use)
			return put_to_person(guard, use);
	}
	return NULL;
}

/* The visual score is a person's, who may have the agent type it in for them. */
static json_t *guard_score(const Guard *guard, const GPtrArray *calls)
{
	const HookEvent *event = guard->event;
	bool scores =
	        hook_event_calls(event, "signoff") && text_equal(json_get_string(event->input, "gate"), GATE_VISUAL);
	EACH (ShellWord, words, calls)
		if (text_equal(*words, "signoff") && !asks_for_help(words))
			scores |= shell_gives_option(words, "--gate", GATE_VISUAL);
	return scores ? put_to_person(guard, "signoff --gate visual") : NULL;
}

json_t *guard_answer(const Guard *guard)
{
	g_autoptr(GPtrArray) calls = shell_raphael_calls(hook_event_shell(guard->event));
	if (guard->goal->state->outcome != OUTCOME_RUNNING)
		return guard_people(guard, calls);
	g_autofree char *reason = refuse_edit(guard);
	if (!reason)
		reason = refuse_signoff(guard->event, calls);
	if (reason)
		return answer(guard, "deny", reason);
	json_t *about_score = guard_score(guard, calls);
	return about_score ? about_score : guard_people(guard, calls);
}
