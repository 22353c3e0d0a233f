#include "batch/batch.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/hash.h"
#include "base/signals.h"
#include "base/text.h"
#include "tree/checkout.h"

#include <inttypes.h>
#include <unistd.h>

enum {
	SHOW_EVERY_MS = 500,
};

Batch *batch_new(const char *root, const Observer *observer)
{
	Batch *batch = g_new(Batch, 1);
	*batch = (Batch){ .root = g_strdup(root),
		          .goals = g_ptr_array_new_with_free_func((GDestroyNotify)batch_goal_free),
		          .observer = *observer,
		          .folder = checkout_parent("batches", root),
		          .lock = -1 };
	return batch;
}

void batch_free(Batch *batch)
{
	g_free(batch->root);
	g_ptr_array_unref(batch->goals);
	g_strfreev(batch->run_words);
	g_free(batch->folder);
	g_free(batch->total_path);
	g_free(batch->registry);
	fd_close(&batch->lock);
	g_free(batch);
}

static char *goal_file(const Batch *batch, const BatchGoal *goal, const char *suffix)
{
	return g_strconcat(batch->folder, "/", goal->id, suffix, NULL);
}

char *batch_log_path(const Batch *batch, const BatchGoal *goal)
{
	return goal_file(batch, goal, ".log");
}

bool batch_store_goal(const Batch *batch, const BatchGoal *goal, GError **error)
{
	g_autofree char *path = goal_file(batch, goal, ".json");
	json_auto_t *document = record_to_json(&BATCH_RESULT_RECORD, &goal->result);
	g_autofree char *text = json_line(document);
	return file_replace(path, text, strlen(text), 0666, error);
}

/* A record that is lost costs little: the goal's own state answers when it is run again. */
static void recall_goal(const Batch *batch, BatchGoal *goal)
{
	g_autofree char *path = goal_file(batch, goal, ".json");
	json_auto_t *document = json_load_file(path, 0, NULL);
	BatchResult stored = { 0 };
	if (document && record_from_json(&BATCH_RESULT_RECORD, &stored, document)) {
		/* A Job spends until it is collected, whatever is asked for now. */
		if (stored.job || text_equal(stored.request, goal->request))
			record_copy(&BATCH_RESULT_RECORD, &goal->result, &stored);
	}
	record_clear(&BATCH_RESULT_RECORD, &stored);
}

static int started_first(const void *one, const void *other)
{
	const BatchGoal *first = *(BatchGoal *const *)one, *second = *(BatchGoal *const *)other;
	return (second->result.outcome == BATCH_RUNNING) - (first->result.outcome == BATCH_RUNNING);
}

void batch_recall(Batch *batch)
{
	EACH (BatchGoal, goal, batch->goals)
		recall_goal(batch, goal);
	/* What a killed runner spent last is counted when its goal resumes, so no other may begin before that. */
	g_ptr_array_sort(batch->goals, started_first);
	EACH (BatchGoal, goal, batch->goals) {
		goal->started_ms = clock_monotonic_ms();
		goal->recalled = goal->result.outcome;
		if (!batch_goal_is_finished(goal) && !goal->result.job)
			goal->result.outcome = BATCH_PENDING;
	}
}

static bool note_spend(Batch *batch, const BatchGoal *goal, GError **error)
{
	const BatchResult *result = &goal->result;
	if (!result->total_key)
		return true;
	return total_file_note(batch->total_path, result->total_key, result->spend, &batch->total, error);
}

/* A batch that only gained or lost a contract is a new one, but its goals bring along what they have spent. */
static bool open_total(Batch *batch, Spend limit, bool new_total, GError **error)
{
	if (new_total)
		unlink(batch->total_path);
	bool is_new = !g_file_test(batch->total_path, G_FILE_TEST_EXISTS);
	if (!total_file_set_limit(batch->total_path, limit, error))
		return false;
	EACH (const BatchGoal, goal, batch->goals) {
		bool is_left_out = new_total && batch_goal_is_finished(goal);
		if (is_new && !is_left_out && !note_spend(batch, goal, error))
			return false;
	}
	return total_file_read(batch->total_path, &batch->total, error);
}

bool batch_open(Batch *batch, const char *identity, Spend limit, bool new_total, GError **error)
{
	g_autofree char *hash = hash_bytes(identity, strlen(identity));
	g_autofree char *own = g_strdup_printf("%s/totals/%.16s", batch->folder, hash);
	g_autofree char *lock_path = g_build_filename(own, "batch.lock", NULL);
	batch->total_path = g_build_filename(own, "total.json", NULL);
	batch->registry = g_build_filename(own, "children", NULL);
	if (!folder_make(batch->registry, error))
		return false;
	batch->lock = file_lock(lock_path, LOCK_EXCLUSIVE, 0, NULL);
	if (batch->lock < 0)
		return fail(error, EXIT_REFUSED, "busy",
		            "this batch is running in another process. Let that one end, or stop it, and try again.");
	child_end_orphans(batch->registry);
	batch_recall(batch);
	if (!batch->rules.sets_shares_aside)
		EACH (const BatchGoal, goal, batch->goals)
			if (goal->result.job)
				return fail(error, EXIT_USAGE, "on-cluster",
				            "goal %s is with the Job %s. Add --on kubernetes to attach to it.",
				            goal->id, goal->result.job);
	return open_total(batch, limit, new_total, error);
}

GStrv batch_run_words(const Batch *batch, const BatchGoal *goal, const char *contract, const char *total_path)
{
	g_autofree char *what = goal->contract ? g_strconcat("--contract=", contract, NULL)
	                                       : g_strdup_printf("--issue=%" PRId64, goal->issue);
	g_autofree char *total = g_strconcat("--total-file=", total_path, NULL);
	GStrv words = g_strdupv((char *[]){ "run", "--json", "--worktree", "--commit", what, total, NULL });
	EACH_STRING (word, batch->run_words)
		strings_add(&words, word);
	return words;
}

bool batch_end_goal(Batch *batch, BatchGoal *goal, Spend before, GError **error)
{
	BatchResult *result = &goal->result;
	if (!total_file_read(batch->total_path, &batch->total, error) || !note_spend(batch, goal, error))
		return false;
	if (result->outcome == BATCH_PAUSED && schedule_ran_out(goal, before, &batch->rules, &batch->total)) {
		result->outcome = BATCH_OUT_OF_TOTAL;
		text_set(&result->next, NULL);
	}
	text_set(&goal->activity, NULL);
	if (!text_equal(result->request, goal->request)) {
		observer_say(&batch->observer, "%s: its Job was for an earlier contract, so the goal starts anew",
		             goal->id);
		batch_goal_reset(goal);
	} else if (!batch->show) {
		observer_say(&batch->observer, "%s: %s", goal->id, BATCH_OUTCOME_NAMES[result->outcome]);
	}
	return batch_store_goal(batch, goal, error);
}

static bool start_goals(Batch *batch, Executor *executor, GError **error)
{
	while (!signals_caught()) {
		Spend share;
		BatchGoal *goal = schedule_next(batch->goals, &batch->rules, &batch->total, &share);
		if (!goal)
			break;
		goal->result.outcome = BATCH_RUNNING;
		goal->result.share = share;
		goal->started_ms = clock_monotonic_ms();
		if (!batch->show)
			observer_say(&batch->observer, "%s: started", goal->id);
		g_autoptr(GError) fault = NULL;
		if (executor->start(executor, goal, &fault))
			continue;
		batch_goal_fail(goal, "%s", fault->message);
		if (!batch_end_goal(batch, goal, goal->result.spend, error))
			return false;
	}
	return true;
}

static bool follow_goals(Batch *batch, Executor *executor, GError **error)
{
	int64_t shown_ms = 0;
	while (!signals_caught()) {
		if (!start_goals(batch, executor, error))
			return false;
		if (schedule_count(batch->goals, BATCH_RUNNING) == 0)
			break;
		if (batch->show && clock_monotonic_ms() - shown_ms >= SHOW_EVERY_MS) {
			if (!total_file_read(batch->total_path, &batch->total, error))
				return false;
			batch->show(batch, batch->observer.data);
			shown_ms = clock_monotonic_ms();
		}
		if (!executor->watch(executor, error))
			return false;
	}
	return true;
}

/* A goal that got no turn is still where an earlier command left it. */
static void restore_outcomes(const Batch *batch)
{
	EACH (BatchGoal, goal, batch->goals) {
		BatchOutcome earlier = goal->recalled;
		bool stands = earlier == BATCH_EXHAUSTED || earlier == BATCH_BLOCKED || earlier == BATCH_OUT_OF_TOTAL;
		if (goal->result.outcome == BATCH_PENDING && stands)
			goal->result.outcome = earlier;
	}
}

bool batch_drive(Batch *batch, Executor *executor, GError **error)
{
	bool followed = follow_goals(batch, executor, error);
	executor->free(executor);
	restore_outcomes(batch);
	return followed && total_file_read(batch->total_path, &batch->total, error);
}
