#include "steps/commits.h"

#include "base/dotenv.h"
#include "base/path.h"
#include "base/text.h"
#include "core/committing.h"
#include "core/evidence.h"
#include "core/work.h"
#include "git/commit.h"
#include "git/forge_words.h"
#include "goal/tree_doubts.h"
#include "goal/uncommitted.h"
#include "output/capture.h"
#include "tree/authors.h"

enum {
	LINE_COLUMNS = 72,
	PARAGRAPH_MAX_BYTES = 2000,
	NAMED_FILES = 10,
};

/* The message */

/* On lines of its own making, so that no text of a user's or an agent's can pass for a trailer or a comment. */
static void add_paragraph(GString *message, const char *text)
{
	g_autofree char *one_line = text_preview(text, PARAGRAPH_MAX_BYTES);
	g_auto(GStrv) words = g_strsplit(one_line, " ", -1);
	size_t column = 0;
	EACH_STRING (word, words) {
		size_t width = (size_t)g_utf8_strlen(word, -1);
		if (!width)
			continue;
		bool may_begin_line = *word != '#' && !g_str_has_prefix(word, "---") && !g_str_has_suffix(word, ":");
		if (!column) {
			g_string_append(message, "\n\n");
		} else if (column + width >= LINE_COLUMNS && may_begin_line) {
			g_string_append_c(message, '\n');
			column = 0;
		} else {
			g_string_append_c(message, ' ');
		}
		g_string_append(message, word);
		column += width + 1;
	}
}

static void add_files(GString *message, const char *verb, char *const *paths)
{
	g_autofree char *named = strings_summary(paths, NAMED_FILES);
	g_autofree char *sentence = g_strdup_printf("%s %s.", verb, named);
	if (*paths)
		add_paragraph(message, sentence);
}

static void add_evidence(GString *message, const Goal *goal, const Task *task)
{
	const State *state = goal->state;
	g_string_append_printf(message, "Raphael-Fingerprint: %s\n", goal_scan(goal)->fingerprint);
	const GPtrArray *predicates = task ? task->predicates : state->contract->predicates;
	EACH (Predicate, predicate, predicates)
		if (evidence_status(state, &goal->transition.facts, predicate) == EVIDENCE_PASSED)
			g_string_append_printf(message, "Raphael-Evidence: %s sha256:%s\n", predicate->id,
			                       state_predicate(state, predicate)->evidence.log_sha256);
}

/* Removes from a worker's account the subject that it was asked for, and returns that; else NULL. */
static char *take_subject(GString *account)
{
	const char *mark = strstr(account->str, COMMIT_SUBJECT_MARK "\"");
	const char *start = mark ? strchr(mark, '"') + 1 : NULL;
	const char *end = start ? strchr(start, '"') : NULL;
	if (!end || end == start)
		return NULL;
	char *subject = g_strndup(start, (size_t)(end - start));
	g_string_erase(account, mark - account->str, end + 1 - mark);
	return subject;
}

static char *compose_message(const Goal *goal, const Task *task, const CommitPlan *plan)
{
	const State *state = goal->state;
	const Contract *contract = state->contract;
	g_autofree char *about =
	        g_strstrip(g_strdup(task && contract->tasks->len > 1 ? task->deliverable : contract->objective));
	g_autofree char *first_line = g_strndup(about, strcspn(about, "\r\n"));
	const char *said = state_task(state, task ? task : work_last_task(state))->account;
	g_autoptr(GString) account = g_string_new(said);
	g_autofree char *reworded = take_subject(account);
	g_autofree char *subject = text_preview(reworded ? reworded : first_line, LINE_COLUMNS);
	GString *message = g_string_new(subject);
	if (!g_str_equal(subject, first_line))
		add_paragraph(message, first_line);
	if (task && account->len) {
		g_string_prepend(account, "The agent's account: ");
		g_autofree char *inert = forge_words_defuse(account->str);
		add_paragraph(message, inert);
	}
	add_files(message, "Changes", plan->present);
	add_files(message, "Removes", plan->gone);
	if (!plan->is_whole_tree)
		add_paragraph(message, "The checks ran on a tree with further, uncommitted changes.");
	g_string_append_printf(message, "\n\nRaphael-Goal: %s\n", contract->goal_id);
	if (task)
		g_string_append_printf(message, "Raphael-Task: %s\n", task->id);
	if (plan->is_whole_tree)
		add_evidence(message, goal, task);
	return g_string_free(message, false);
}

/* The step */

typedef struct {
	Goal *goal;
	const Task *task;
	GitHead head;
	CommitPlan *plan;
	char *message;
	GitCommit *commit; /* NULL if there is nothing to commit */
	GError *fault;     /* git's, or a hook's */
	char *hook_output;
} CommitStep;

static void commit_step_clear(CommitStep *step)
{
	g_clear_pointer(&step->commit, git_commit_free);
	g_clear_pointer(&step->plan, commit_plan_free);
	git_head_clear(&step->head);
	g_clear_error(&step->fault);
	g_free(step->message);
	g_free(step->hook_output);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(CommitStep, commit_step_clear)

static bool keep_going(void *data)
{
	Goal *goal = data;
	goal_runner_beat(goal);
	return !goal->observer.keep_going || goal->observer.keep_going(goal->observer.data);
}

static bool prepare(CommitStep *step, GError **error)
{
	Goal *goal = step->goal;
	step->plan = uncommitted_plan(goal, step->task, error);
	if (!step->plan || !git_read_head(goal->root, &step->head, error))
		return false;
	g_autofree char *elsewhere = committing_why_not_here(goal->state, step->head.branch);
	if (elsewhere)
		return fail(error, EXIT_REFUSED, "other-branch", "%s", elsewhere);
	if (!*step->plan->present && !*step->plan->gone)
		return true;
	if (!git_commit_check_ready(goal->root, error))
		return false;
	step->message = compose_message(goal, step->task, step->plan);
	GitCommitSpec spec = {
		.root = goal->root,
		.head = &step->head,
		.present = step->plan->present,
		.gone = step->plan->gone,
		.message = step->message,
		.no_verify = goal->state->run_options.no_verify.value,
		.registry = goal->children,
		.keep_going = keep_going,
		.data = goal,
	};
	step->commit = git_commit_begin(&spec, error);
	if (step->commit && git_commit_is_empty(step->commit))
		g_clear_pointer(&step->commit, git_commit_free);
	return *error == NULL;
}

/* A new file that a hook has made and staged belongs in the commit, if the scope has room for it. */
static bool claim_generated_files(const CommitStep *step, char *const *written, GError **error)
{
	char *const *scope = step->task ? step->task->scope : step->goal->state->contract->scope.allowed;
	g_auto(GStrv) staged = *written ? git_commit_added_by_hooks(step->commit) : NULL;
	g_auto(GStrv) generated = NULL;
	EACH_STRING (path, staged)
		if (strings_contain(written, path) && path_within_any(path, scope))
			strings_add(&generated, path);
	return !generated || authors_claim_by_products(goal_tree(step->goal), generated, error);
}

/* As after a check: whatever else a hook leaves behind is a by-product, and no agent's doing. */
static bool begin_after_hooks(const CommitStep *step, GError **error)
{
	Goal *goal = step->goal;
	g_auto(GStrv) moved = NULL;
	if (!goal_refresh(goal, error) || !workspace_scan_after_check(goal_workspace(goal), &moved, error) ||
	    !claim_generated_files(step, moved, error))
		return false;
	return goal_begin(goal, error) && goal_look(goal, TREE_CACHED, error) &&
	       goal_note_writer(goal, WRITER_CHECK, error);
}

/* A hook's refusal is left in step->fault. */
static bool run_hooks(CommitStep *step, GError **error)
{
	Goal *goal = step->goal;
	const Contract *contract = goal->state->contract;
	if (!goal_note_writer(goal, WRITER_AGENT, error) || !goal_commit(goal, error))
		return false;
	G_GNUC_UNUSED bool accepted = git_commit_run_hooks(step->commit, &step->hook_output, &step->fault);
	if (!begin_after_hooks(step, error))
		return false;
	if (goal->state->outcome != OUTCOME_RUNNING || goal->state->contract != contract)
		return fail(error, EXIT_REFUSED, "interrupted",
		            "the goal ended or was amended while git's hooks ran, so nothing was committed.");
	return true;
}

static bool has_fault(const CommitStep *step, const char *code)
{
	return step->fault && text_equal(error_code(step->fault), code);
}

static char *masked_hook_output(const CommitStep *step)
{
	g_auto(GStrv) env = dotenv_extend(NULL, step->goal->root);
	g_autoptr(Capture) capture = capture_new(MIB, env);
	if (step->hook_output)
		capture_add(capture, step->hook_output, strlen(step->hook_output));
	return g_string_free(capture_text(capture), false);
}

static bool is_for_worker(const CommitStep *step)
{
	if (has_fault(step, "message-refused"))
		return committing_may_reword(step->goal->state);
	return has_fault(step, "files-refused");
}

static void end_refused(CommitStep *step)
{
	g_autofree char *output = masked_hook_output(step);
	g_autofree char *preview = text_preview(output, LINE_MAX_BYTES);
	goal_say(step->goal, "%s%s%s", step->fault->message, *preview ? ": " : "", preview);
	Transition *transition = &step->goal->transition;
	if (has_fault(step, "files-refused"))
		committing_refused(transition, step->task, step->fault->message, output);
	else
		committing_message_refused(transition, step->task, step->fault->message, output);
}

static void end_failed(CommitStep *step)
{
	g_autofree char *output = masked_hook_output(step);
	g_autofree char *preview = text_preview(output, LINE_MAX_BYTES);
	g_autofree char *why = g_strconcat(step->fault->message, *preview ? ": " : "", preview, NULL);
	goal_say(step->goal, "warning: the work is in the tree, but is not committed: %s", why);
	committing_end(&step->goal->transition, step->task, NULL, why);
}

static void end_rewritten(CommitStep *step)
{
	goal_say(step->goal, "files changed while git's hooks ran, so the checks run again");
	committing_rewritten(&step->goal->transition, step->task);
}

static bool announce(CommitStep *step, const char *id, GError **error)
{
	goal_say(step->goal, "committed %.12s", id);
	if (!goal_commit(step->goal, error))
		return false;
	git_commit_announce(step->commit);
	return begin_after_hooks(step, error);
}

bool commits_make(Goal *goal, const Task *task, GError **error)
{
	g_auto(CommitStep) step = { goal, task };
	g_autofree char *checked = g_strdup(goal_scan(goal)->fingerprint);
	if (prepare(&step, &step.fault) && step.commit && !run_hooks(&step, error))
		return false;
	bool rewritten = !g_str_equal(checked, goal_scan(goal)->fingerprint);
	g_autofree char *id = NULL;
	if (step.commit && !step.fault && !rewritten)
		id = git_commit_finish(step.commit, &step.fault);
	if (has_fault(&step, "interrupted"))
		return fail(error, EXIT_REFUSED, "interrupted", "%s Nothing was committed.", step.fault->message);

	if (rewritten)
		end_rewritten(&step);
	else if (is_for_worker(&step))
		end_refused(&step);
	else if (step.fault)
		end_failed(&step);
	else
		committing_end(&goal->transition, task, id, NULL);
	if (step.plan)
		uncommitted_note(goal, step.plan, !step.fault && !rewritten);
	return !id || announce(&step, id, error);
}

bool commits_make_due(Goal *goal, GError **error)
{
	while (true) {
		g_auto(Step) step = next_commit(goal->state, &goal->transition.facts);
		if (step.kind != STEP_COMMIT)
			return true;
		if (!commits_make(goal, step.task, error))
			return false;
	}
}
