#include "core/doubts.h"

#include "base/pattern.h"
#include "base/text.h"
#include "core/evidence.h"
#include "core/known_failures.h"
#include "suspect/code_diff.h"

enum {
	TITLE_BYTES = 24, /* of the end of a test's name, which is looked for in a file */
};

static bool is_raised(const State *state, const char *path, const char *reason)
{
	g_autofree char *as_stored = g_utf8_make_valid(path, -1);
	EACH (Doubt, doubt, state->doubts)
		if (text_equal(doubt->path, as_stored) && text_equal(doubt->reason, reason))
			return true;
	return false;
}

void doubts_raise(Transition *transition, char *const *paths, const char *reason)
{
	g_auto(GStrv) new_paths = NULL;
	EACH_STRING (path, paths)
		if (!is_raised(transition->state, path, reason))
			strings_add(&new_paths, path);
	if (new_paths)
		EMIT(transition, EVENT_DOUBTED, .paths = new_paths, .text = reason);
}

GStrv doubts_raised_paths(const State *state)
{
	GStrv paths = NULL;
	EACH (Doubt, doubt, state->doubts)
		if (doubt->path)
			strings_add(&paths, doubt->path);
	return paths;
}

static void add_about_check(GPtrArray **doubts, const Predicate *predicate, const char *reason)
{
	record_list_add(&DOUBT_RECORD, doubts, &(Doubt){ .check = predicate->id, .reason = (char *)reason });
}

static bool is_prose(const char *path)
{
	return g_str_has_suffix(path, ".md") || g_str_has_suffix(path, ".rst") || g_str_has_suffix(path, ".adoc");
}

static bool changed_only_tests_and_prose(const Contract *contract, const TreeFacts *tree)
{
	char *const *lists[] = { tree->added, tree->altered };
	bool any = false;
	for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
		EACH_STRING (path, lists[i]) {
			if (!is_prose(path) && !patterns_match(contract->scope.guarded, path))
				return false;
			any = true;
		}
	return any && strings_count(contract->scope.guarded) > 0;
}

/* Whether a runner reported failing tests or files before any work, and now passes some of them. */
static bool tests_were_mended(const PredicateState *history)
{
	const CheckBaseline *baseline = &history->baseline;
	if (!baseline->before_any_change || !baseline->failed || history->evidence.status != EVIDENCE_PASSED)
		return false;
	return baseline->measure.broke || history->evidence.failing.count < baseline->failing.count;
}

void doubts_of_state(const State *state, const Facts *facts, GPtrArray **doubts)
{
	const Contract *contract = state->contract;
	EACH (Doubt, doubt, state->doubts)
		record_list_add(&DOUBT_RECORD, doubts, doubt);
	/* Known failures that a contract or an amendment brought can leave the checks with nothing to show. */
	bool proves_nothing = contract->gates.review == REVIEW_IF_SUSPECT && state->iterations > 0 &&
	                      known_failures_explain_baseline(state);
	bool code_is_unchanged = changed_only_tests_and_prose(contract, &facts->tree);
	EACH (Predicate, predicate, contract->predicates) {
		const PredicateState *history = state_predicate(state, predicate);
		if (!text_equal(history->evidence.fingerprint, facts->tree.fingerprint))
			continue;
		EACH_STRING (reason, history->evidence.doubts)
			add_about_check(doubts, predicate, reason);
		if (code_is_unchanged && tests_were_mended(history))
			add_about_check(doubts, predicate,
			                "tests that failed now pass, although only tests and prose have changed");
		if (proves_nothing && history->baseline.failed)
			add_about_check(
			        doubts, predicate,
			        "only known failures failed at the start, so it cannot tell done from not done");
	}
}

bool doubts_guard_is_gentle(const State *state, const char *path)
{
	const Contract *contract = state->contract;
	return contract->gates.review != REVIEW_NONE && patterns_match(contract->scope.guarded, path);
}

/* A last line that had no newline is shown as removed, and added again. */
static bool only_adds_lines(const char *diff)
{
	Patch patch = patch_read(diff);
	bool adds = patch.added->len > 0;
	bool keeps_all = patch.removed->len == 0;
	if (!keeps_all && strstr(diff, "\n\\ No newline")) {
		bool one_line = strchr(patch.removed->str, '\n') == patch.removed->str + patch.removed->len - 1;
		keeps_all = one_line && strstr(patch.added->str, patch.removed->str);
	}
	patch_clear(&patch);
	return adds && keeps_all;
}

/* The output's paths may be relative to a package, or be bare names. */
static bool is_same_file(const char *path, const char *mentioned)
{
	size_t length = strlen(path), mentioned_length = strlen(mentioned);
	const char *longer = length >= mentioned_length ? path : mentioned;
	const char *shorter = length >= mentioned_length ? mentioned : path;
	size_t start = strlen(longer) - strlen(shorter);
	return g_str_has_suffix(longer, shorter) && (start == 0 || longer[start - 1] == '/');
}

/* Whether a test's name has this file in it, as a path, a module or a class. */
static bool name_mentions_file(const char *name, const char *path)
{
	g_autofree char *stem = g_path_get_basename(path);
	char *extension = strrchr(stem, '.');
	if (extension && extension != stem)
		*extension = '\0';
	g_autofree char *escaped = g_regex_escape_string(stem, -1);
	g_autofree char *pattern = g_strdup_printf("(?:^|[/.( ])%s(?:[.:#]|$)", escaped);
	return g_regex_match_simple(pattern, name, G_REGEX_RAW, 0);
}

/* The test's own part of its name: after its file and its suites, and before its parameters. */
static char *title_of(const char *name)
{
	g_autofree char *plain = g_strndup(name, strcspn(name, "[("));
	const char *title = g_strchomp(plain);
	for (const char *at = plain; *at; at++)
		if (strchr(":>#./", *at) && at[1])
			title = at + 1;
	size_t length = strlen(title);
	return g_strstrip(g_strdup(length > TITLE_BYTES ? title + length - TITLE_BYTES : title));
}

static bool may_hold_test(const FailingTests *failing, const char *name, const GuardedChange *change)
{
	if (name_mentions_file(name, change->path))
		return true;
	EACH_STRING (file, failing->files)
		if (name_mentions_file(name, file))
			return false; /* it lies in that one */
	g_autofree char *title = title_of(name);
	return strstr(change->content, title) || strstr(change->patch, title);
}

static bool may_hold_failing_test(const State *state, const GuardedChange *change)
{
	EACH (Predicate, predicate, state->contract->predicates) {
		const CheckBaseline *baseline = &state_predicate(state, predicate)->baseline;
		if (predicate->hidden)
			continue;
		if (!baseline->before_any_change || (baseline->failed && !baseline->failing.complete))
			return true;
		EACH_STRING (file, baseline->failing.files)
			if (is_same_file(change->path, file))
				return true;
		EACH_STRING (name, baseline->failing.names)
			if (may_hold_test(&baseline->failing, name, change))
				return true;
	}
	return false;
}

const char *doubts_about_guarded(const State *state, const GuardedChange *change)
{
	g_autofree char *as_written = g_strjoin(" ", change->sha256, change->path, NULL);
	if (strings_contain(state->check_written, as_written))
		return "a check itself wrote to this test file";
	if (only_adds_lines(change->patch))
		return "adds lines to an existing test file";
	if (!may_hold_failing_test(state, change))
		return "changes an existing test file that held no failing test";
	return NULL;
}
