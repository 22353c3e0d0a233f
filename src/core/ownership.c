#include "core/ownership.h"

#include "base/text.h"
#include "core/holds.h"
#include "core/scope.h"

#define BRANCH_PREFIX "refs/heads/"

bool ownership_is_quiet(const State *state)
{
	return state->quiet.snapshot != NULL;
}

bool ownership_agent_may_have_worked(const State *state)
{
	if (state_count_tasks(state, TASK_ACTIVE))
		return true;
	return state->session && !state->hold.adopts && !ownership_is_quiet(state);
}

void ownership_begin_quiet(Transition *transition, const char *snapshot, const HeadFacts *head)
{
	const QuietPeriod *open = &transition->state->quiet;
	bool is_same = text_equal(open->snapshot, snapshot) && text_equal(open->commit, head->commit) &&
	               text_equal(open->branch, head->branch);
	if (!is_same)
		EMIT(transition, EVENT_QUIET_BEGAN, .snapshot = snapshot, .text = head->branch, .key = head->commit,
		     .changed = head->operation != NULL);
}

void ownership_end_quiet(Transition *transition)
{
	if (ownership_is_quiet(transition->state) && !transition->facts.needs_person)
		EMIT(transition, EVENT_QUIET_ENDED);
}

void ownership_note_head(Transition *transition, const HeadFacts *head)
{
	const KnownHead *known = &transition->state->head;
	bool in_git = head->branch || head->commit;
	if (in_git && (!known->seen || !text_equal(known->commit, head->commit)))
		EMIT(transition, EVENT_HEAD_SEEN, .text = head->branch, .key = head->commit);
}

void ownership_note_ignored(Transition *transition, const char *baseline)
{
	if (!text_equal(baseline, transition->state->baseline))
		EMIT(transition, EVENT_IGNORED_NOTED, .snapshot = baseline);
}

const char *branch_label(const char *branch)
{
	if (!branch)
		return "a detached HEAD";
	return g_str_has_prefix(branch, BRANCH_PREFIX) ? branch + strlen(BRANCH_PREFIX) : branch;
}

char *ownership_why_elsewhere(const State *state, const HeadFacts *head)
{
	bool is_quiet = ownership_is_quiet(state);
	if (!state->head.seen || (!head->branch && !head->commit))
		return NULL;
	if (is_quiet && head->operation && !state->quiet.in_operation)
		return g_strdup_printf("git is in the middle of %s. Finish or abort it", head->operation);
	if (text_equal(head->branch, state->head.branch))
		return NULL;
	/* An agent may start a branch of its own from here. That changes no file, and only bars commits. */
	bool by_person = is_quiet && !text_equal(head->branch, state->quiet.branch);
	bool other_history = head->branch && !head->continues;
	if (!by_person && !other_history)
		return NULL;
	return g_strdup_printf("the goal began on %s, but the project is now on %s. Switch back, or begin a new goal "
	                       "here with --replace",
	                       branch_label(state->head.branch), branch_label(head->branch));
}

char *ownership_why_conflicted(char *const *paths)
{
	g_autofree char *named = strings_summary(paths, SHOWN_PATHS);
	return g_strdup_printf(
	        "you and the goal changed the same lines of %s, so the two cannot be told apart. Take each file as "
	        "yours with `raphael approve --change PATH`, or undo both changes with `raphael restore PATH`",
	        named);
}

void ownership_upkeep(Transition *transition)
{
	if (transition->facts.needs_person && !state_running_attempt(transition->state, NULL))
		holds_pause(transition, "%s", transition->facts.needs_person);
}

void ownership_question(Transition *transition, char *const *paths, const char *why)
{
	g_auto(GStrv) violations = scope_violations(transition->state, &transition->facts);
	g_auto(GStrv) questioned = NULL;
	EACH_STRING (path, paths)
		if (strings_contain(violations, path))
			strings_add(&questioned, path);
	if (!questioned)
		return;
	g_autofree char *named = strings_summary(questioned, SHOWN_PATHS);
	holds_pause(transition,
	            "%s %s, so it may not be the agent's change. Keep what is yours with "
	            "`raphael approve --change PATH`; the rest counts as a violation",
	            named, why);
}
