#include "goal/goal.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/dotenv.h"
#include "base/path.h"
#include "base/pattern.h"
#include "base/platform.h"
#include "base/suspend.h"
#include "base/text.h"
#include "core/lifecycle.h"
#include "goal/suspensions.h"
#include "output/secrets.h"

#include <inttypes.h>
#include <unistd.h>

#define RUNNER_LOCK "runner.lock"

enum {
	RUNNER_LOCK_PATIENCE_MS = 1000, /* outlasts another process that holds the lock only in passing */
};

static Facts first_facts(const Goal *goal)
{
	return (Facts){ .suspensions = goal->suspensions, .secrets = goal->secrets };
}

Goal *goal_new(const char *folder)
{
	Goal *goal = g_new0(Goal, 1);
	g_autofree char *goals = g_path_get_dirname(folder);
	goal->root = g_path_get_dirname(goals);
	goal->store = store_new(folder);
	goal->children = goal_path(goal, "children");
	goal->state = goal->store->state;
	g_auto(GStrv) env = dotenv_extend(NULL, goal->root);
	goal->secrets = secrets_in(env);
	goal->suspensions = g_array_new(false, false, sizeof(Suspension));
	goal->transition = (Transition){ goal->state, first_facts(goal), json_array() };
	goal->symlinked_scopes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
	goal->own_evidence = g_hash_table_new(NULL, NULL);
	goal->runner_lock = -1;
	return goal;
}

void goal_free(Goal *goal)
{
	g_clear_pointer(&goal->workspace, workspace_free);
	record_list_clear(&DOUBT_RECORD, &goal->diff_doubts);
	g_strfreev(goal->tolerated);
	g_hash_table_unref(goal->symlinked_scopes);
	g_hash_table_unref(goal->own_evidence);
	json_decref(goal->transition.events);
	store_free(goal->store);
	suspend_stop_listening(goal);
	g_array_unref(goal->suspensions);
	g_ptr_array_unref(goal->secrets);
	fd_close(&goal->runner_lock);
	g_free(goal->diff_read_for);
	g_clear_pointer(&goal->judged_patches, g_hash_table_unref);
	g_free(goal->needs_person);
	g_free(goal->trusted);
	g_free(goal->snapshot);
	g_free(goal->children);
	g_free(goal->root);
	g_free(goal);
}

char *goal_path(const Goal *goal, const char *name)
{
	return g_build_filename(goal->store->folder, name, NULL);
}

char *goal_new_restored_name(const Goal *goal)
{
	return g_strdup_printf("restored/%" PRId64 "-%08x", goal->state->seq + 1, g_random_int());
}

char *goal_mask(const Goal *goal, const char *text)
{
	return secrets_mask(goal->secrets, text);
}

void goal_say(const Goal *goal, const char *format, ...)
{
	if (!goal->observer.say)
		return;
	va_list arguments;
	va_start(arguments, format);
	g_autofree char *line = g_strdup_vprintf(format, arguments);
	va_end(arguments);
	g_autofree char *masked = goal_mask(goal, line);
	goal->observer.say(masked, goal->observer.data);
}

int64_t goal_last_beat_ms(const Goal *goal)
{
	g_autofree char *path = goal_path(goal, RUNNER_LOCK);
	struct stat info;
	return stat(path, &info) == 0 ? info.st_mtim.tv_sec * SECOND_MS + info.st_mtim.tv_nsec / 1000000 : 0;
}

static void find_runner(Goal *goal)
{
	goal->runner_alive = goal->runner_lock >= 0;
	goal->transition.facts.runner_died_ms = 0;
	if (goal->runner_alive || !goal->state->runner)
		return;
	g_autofree char *path = goal_path(goal, RUNNER_LOCK);
	suspensions_read(goal->suspensions, path);
	g_autoptr(GError) held = NULL;
	g_auto(Fd) probe = file_lock(path, LOCK_SHARED, 0, &held);
	goal->runner_alive = probe < 0 && error_status(held) == EXIT_REFUSED;
	if (!goal->runner_alive)
		goal->transition.facts.runner_died_ms = MAX(goal->state->at_ms, goal_last_beat_ms(goal));
}

void goal_tick(Goal *goal)
{
	const char *awaited = goal->state->hold.file;
	goal->transition.facts.now_ms = clock_now_ms();
	goal->transition.facts.awaited_file_exists = awaited && g_file_test(awaited, G_FILE_TEST_EXISTS);
	lifecycle_upkeep(&goal->transition);
}

/* Puts back .raphael-loop/.gitignore, which `git clean -x` removes, unless the goal's folder has gone too. */
static void keep_ignored(const Goal *goal)
{
	g_autofree char *path = g_build_filename(goal->root, STATE_FOLDER, ".gitignore", NULL);
	if (access(path, F_OK) == 0 || access(goal->store->state_path, F_OK) != 0)
		return;
	G_GNUC_UNUSED bool written = file_write(path, "*\n", 2, NULL); /* the next call tries again */
}

static bool load(Goal *goal, LockKind kind, GError **error)
{
	json_array_clear(goal->transition.events);
	goal->transition.facts = first_facts(goal);
	bool loaded = store_lock(goal->store, kind, error) && store_load(goal->store, error);
	if (loaded)
		find_runner(goal); /* under the lock, so that a runner which stops in order is not taken for dead */
	goal->locked = loaded && kind == LOCK_EXCLUSIVE;
	if (!goal->locked)
		store_unlock(goal->store);
	if (goal->locked)
		keep_ignored(goal);
	if (loaded)
		goal_tick(goal);
	return loaded;
}

bool goal_begin(Goal *goal, GError **error)
{
	if (!goal->locked)
		return load(goal, LOCK_EXCLUSIVE, error);
	goal_tick(goal);
	return true;
}

bool goal_read(Goal *goal, GError **error)
{
	return load(goal, LOCK_SHARED, error);
}

bool goal_refresh(Goal *goal, GError **error)
{
	bool is_draft = goal->store->head.seq == 0;
	return is_draft || !store_has_changed(goal->store) || goal_read(goal, error);
}

bool goal_commit(Goal *goal, GError **error)
{
	bool has_events = goal->locked && json_array_size(goal->transition.events) > 0;
	bool stored = !has_events || store_commit(goal->store, goal->transition.events, error);
	json_array_clear(goal->transition.events);
	store_unlock(goal->store);
	goal->locked = false;
	if (has_events && stored && goal->state->outcome != OUTCOME_RUNNING)
		child_end_leftovers(goal->children);
	return stored;
}

/* A redirection must be no way to hide a change to one of the project's files, so only a person's run may name one. */
static OwnOutputRule own_output_rule(const Goal *goal)
{
	if (goal_caller_is_agent())
		return OWN_OUTPUT_COUNTS;
	return goal->runner_lock >= 0 ? OWN_OUTPUT_ANY_FILE : OWN_OUTPUT_NEW_FILES;
}

static void open_workspace(Goal *goal)
{
	const Contract *contract = goal->state->contract;
	g_auto(GStrv) covered = g_strdupv(contract->scope.prohibited);
	strings_add(&covered, SETTINGS_FILE);
	EACH_STRING (entry, contract->scope.frozen)
		if (pattern_is_path(entry))
			strings_add(&covered, entry);
	EACH_STRING (entry, contract->scope.guarded)
		if (pattern_is_path(entry))
			strings_add(&covered, entry);
	g_clear_pointer(&goal->workspace, workspace_free);
	goal->transition.facts.tree = (TreeFacts){ 0 };
	goal->workspace =
	        workspace_open(goal->root, goal->store->folder, &(TreeRules){ contract->scope.ignore, covered });
	goal->workspace_contract = contract;
	tree_set_own_output_rule(goal->workspace->tree, own_output_rule(goal));
	if (goal->runner_lock >= 0)
		tree_watch(goal->workspace->tree);
}

Workspace *goal_workspace(Goal *goal)
{
	if (goal->workspace_contract != goal->state->contract)
		open_workspace(goal);
	if (!text_equal(goal->workspace->start, goal->state->baseline))
		text_set(&goal->workspace->start, goal->state->baseline);
	return goal->workspace;
}

Tree *goal_tree(Goal *goal)
{
	return goal_workspace(goal)->tree;
}

const TreeScan *goal_scan(const Goal *goal)
{
	return goal->workspace->scan;
}

Step goal_next(Goal *goal)
{
	goal_tick(goal);
	return next_step(goal->state, &goal->transition.facts);
}

static bool worker_may_read_output(const Goal *goal)
{
	const State *state = goal->state;
	bool has_session = (state->session || state->host) && !state_is_over_for_good(state);
	return goal_caller_is_agent() || (has_session && !isatty(STDOUT_FILENO));
}

static void conceal_hidden_checks(const Goal *goal, json_t *event)
{
	static const char *const TELLING_KEYS[] = { "measure", "runs", "exit_code", "log", "log_sha256", NULL };
	json_t *contract = json_object_get(event, "contract"), *evidence = json_object_get(event, "evidence");
	if (contract)
		json_object_set_new(event, "contract", contract_without_hidden(contract));
	if (goal_conceals(goal, contract_predicate(goal->state->contract, json_get_string(evidence, "predicate"))))
		EACH_STRING (key, TELLING_KEYS)
			json_object_del(evidence, key);
}

static bool collect_event(json_t *event, void *events, G_GNUC_UNUSED GError **error)
{
	return json_array_append(events, event) == 0;
}

json_t *goal_events(const Goal *goal, JournalHead *from, GError **error)
{
	json_auto_t *events = json_array();
	if (!journal_read(goal->store->journal_path, from, &goal->store->head, collect_event, events, error))
		return NULL;
	if (worker_may_read_output(goal))
		for (size_t i = 0; i < json_array_size(events); i++)
			conceal_hidden_checks(goal, json_array_get(events, i));
	return json_incref(events);
}

static void note_suspension(bool suspended, void *data)
{
	Goal *goal = data;
	suspensions_note(goal->suspensions, goal->runner_lock, suspended);
}

void goal_await_dying_runner(const Goal *goal)
{
	g_autofree char *path = goal_path(goal, RUNNER_LOCK);
	G_GNUC_UNUSED g_auto(Fd) probe = file_lock(path, LOCK_SHARED, RUNNER_LOCK_PATIENCE_MS, NULL);
}

bool goal_become_runner(Goal *goal, GError **error)
{
	g_autofree char *path = goal_path(goal, RUNNER_LOCK);
	g_autoptr(GError) fault = NULL;
	if (!goal_begin(goal, error)) /* first, while a predecessor still counts as dead and its clock as stopped */
		return false;
	goal->runner_lock = goal->runner_alive ? -1 : file_lock(path, LOCK_EXCLUSIVE, RUNNER_LOCK_PATIENCE_MS, &fault);
	if (goal->runner_lock < 0 && fault && error_status(fault) != EXIT_REFUSED) {
		g_propagate_error(error, g_steal_pointer(&fault));
		return false;
	}
	if (goal->runner_lock < 0)
		return fail(error, EXIT_REFUSED, "runner-alive",
		            "goal %s already has a runner. Watch it with `raphael hud`, or end it with `raphael pause` "
		            "or `raphael cancel`.",
		            goal->state->contract->goal_id);
	goal_runner_beat(goal);
	lifecycle_runner_stopped(&goal->transition, true);
	goal->transition.facts.runner_died_ms = 0;
	suspensions_clear(goal->suspensions, goal->runner_lock);
	suspend_listen(note_suspension, goal);
	goal->runner_alive = goal->own_evidence_only = true;
	goal->workspace_contract = NULL; /* so that the tree is opened anew, and watched */
	return true;
}

void goal_runner_beat(const Goal *goal)
{
	if (goal->runner_lock < 0)
		return;
	futimens(goal->runner_lock, NULL);
	keep_ignored(goal);
}

bool goal_require_no_runner(const Goal *goal, const char *command, GError **error)
{
	if (!goal->runner_alive || goal->runner_lock >= 0)
		return true;
	return fail(error, EXIT_REFUSED, "runner-alive",
	            "a runner is driving goal %s, so `%s` is refused: it claims, records and checkpoints by itself. An "
	            "agent has only to finish its work and exit; a person can stop the runner with `raphael pause`.",
	            goal->state->contract->goal_id, command);
}

bool goal_caller_is_agent(void)
{
	return !text_is_empty(g_getenv("RAPHAEL_ROLE"));
}

bool goal_conceals(const Goal *goal, const Predicate *predicate)
{
	return predicate && predicate->hidden && worker_may_read_output(goal);
}

json_t *goal_shown_contract(const Goal *goal)
{
	json_t *canonical = goal->state->contract->canonical;
	return worker_may_read_output(goal) ? contract_without_hidden(canonical) : json_incref(canonical);
}
