#include "core/tests_first.h"

#include "base/text.h"
#include "core/known_failures.h"
#include "suspect/suspect.h"

#include <inttypes.h>

void recent_changes_clear(RecentChanges *changes)
{
	g_strfreev(changes->paths);
	g_strfreev(changes->new_paths);
	g_free(changes->added_text);
}

bool tests_first_is_at_work(const State *state)
{
	EACH (const Task, task, state->contract->tasks)
		if (task->tests_first && state_task(state, task)->status == TASK_ACTIVE)
			return true;
	return false;
}

bool tests_first_may_wait(const State *state)
{
	return state_count_tasks(state, TASK_VERIFIED) + 1 < state->contract->tasks->len;
}

static bool is_word_character(char character)
{
	return g_ascii_isalnum(character) || character == '_';
}

/* Most runners begin a test's name with its file or its module. */
static bool name_mentions_file(const char *name, const char *path)
{
	g_autofree char *stem = g_path_get_basename(path);
	char *extension = strrchr(stem, '.');
	if (extension && extension > stem)
		*extension = '\0';
	for (const char *at = name; (at = strstr(at, stem)); at++)
		if ((at == name || !is_word_character(at[-1])) && !is_word_character(at[strlen(stem)]))
			return true;
	return false;
}

static bool mentions_test_file(const char *name, char *const *paths)
{
	EACH_STRING (path, paths)
		if (suspect_is_test_file(path) && name_mentions_file(name, path))
			return true;
	return false;
}

/* Whether the text has the test's own name: without its file, its class and its parameters. */
static bool text_names_test(const char *text, const char *name)
{
	g_autofree char *plain = g_strndup(name, strcspn(name, "[(#"));
	g_auto(GStrv) parts = g_regex_split_simple("::|\\.| [>›] ", plain, 0, 0);
	size_t count = strings_count(parts);
	return count == 0 || strstr(text, g_strstrip(parts[count - 1]));
}

/*
 * True only where the output shows it: the test lies in a file that the task did not touch; or the task changed code,
 * and the test is not among those that it added to its file.
 */
static bool is_old_test(const char *name, const OutputReading *reading, const RecentChanges *changes)
{
	if (mentions_test_file(name, changes->new_paths))
		return false;
	if (mentions_test_file(name, changes->paths))
		return !changes->only_tests && !reading->broke && !text_names_test(changes->added_text, name);
	return mentions_test_file(name, reading->failing_files);
}

/* The failing tests that did not fail at the last checkpoint; with `changes`, only those that are not the task's own.
 */
static char *name_new_failures(const Predicate *predicate, const PredicateState *history, const OutputReading *reading,
                               const RecentChanges *changes)
{
	g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
	EACH_STRING (name, reading->failing_tests) {
		if (strings_contain(history->checkpoint.failing.names, name) ||
		    known_failure(predicate, &history->baseline, name, false))
			continue;
		if (!changes || is_old_test(name, reading, changes))
			g_strv_builder_add(builder, name);
	}
	g_auto(GStrv) names = g_strv_builder_end(builder);
	return *names ? strings_summary(names, SHOWN_ITEMS) : NULL;
}

static char *object_to_count(const OutputReading *reading, int64_t least)
{
	if (reading->tests_passed >= least)
		return NULL;
	return g_strdup_printf("only the tests that were written first may fail, but fewer pass than before: %" PRId64
	                       ", against %" PRId64,
	                       reading->tests_passed, least);
}

static bool shows_each_test(const OutputReading *reading)
{
	return reading->has_summary && reading->counts_tests && !reading->broke;
}

/* A test of code that does not exist yet often keeps the others from building or loading, so nothing shows them. */
static char *object_to_new_tests(const Predicate *predicate, const PredicateState *history,
                                 const OutputReading *reading, const RecentChanges *changes, int64_t most_passed)
{
	const CheckAtCheckpoint *before = &history->checkpoint;
	if (!before->awaits_code || before->failing.complete) {
		g_autofree char *broken = name_new_failures(predicate, history, reading, changes);
		if (broken)
			return g_strdup_printf("the task's own new tests may fail, but it broke older ones: %s",
			                       broken);
	}
	if (shows_each_test(reading))
		return object_to_count(reading, most_passed);
	if (changes->only_tests || (reading->counts_tests && most_passed > 0 && reading->tests_passed >= most_passed))
		return NULL;
	return g_strdup(
	        "the task's own new tests may fail, but it also changed code, and the output does not show that "
	        "the older tests still pass");
}

static char *object_to_later_work(const Predicate *predicate, const PredicateState *history,
                                  const OutputReading *reading, int64_t most_passed)
{
	const CheckAtCheckpoint *before = &history->checkpoint;
	if (before->failing.complete) {
		g_autofree char *fresh = name_new_failures(predicate, history, reading, NULL);
		if (fresh)
			return g_strdup_printf("only the tests that were written first may fail, but so do: %s", fresh);
		if (reading->has_summary && reading->names_all_failures && reading->failing_tests)
			return NULL;
		return g_strdup("only the tests that were written first may fail, but something else fails too");
	}
	/* Tests that did not load before have names only now. */
	return object_to_count(reading, shows_each_test(reading) ? most_passed : before->tests_passed);
}

bool tests_first_expects(const State *state, const Predicate *predicate, const OutputReading *reading,
                         const RecentChanges *changes, char **objection)
{
	const PredicateState *history = state_predicate(state, predicate);
	if (predicate->hidden || predicate->metric.pattern || !tests_first_may_wait(state))
		return false;
	/* A check that has never passed is not red because of a new test. */
	if (!history->ever_passed)
		return false;
	const CheckAtCheckpoint *before = &history->checkpoint;
	int64_t most_passed = before->taken ? before->most_passed : history->baseline.measure.tests_passed;
	if (changes->paths)
		*objection = object_to_new_tests(predicate, history, reading, changes, most_passed);
	else if (before->awaits_code)
		*objection = object_to_later_work(predicate, history, reading, most_passed);
	else
		return false;
	return *objection == NULL;
}
