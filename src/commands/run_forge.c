#include "commands/run_forge.h"

#include "base/signals.h"
#include "base/text.h"
#include "commands/open.h"
#include "commands/params.h"
#include "forge/issue.h"
#include "forge/lockfile.h"
#include "forge/proposal_worktree.h"
#include "forge/publish.h"
#include "forge/remote.h"
#include "goal/lookup.h"
#include "goal/status.h"
#include "lists/words.h"

#include <inttypes.h>

enum {
	BRANCH_SLUG_LENGTH = 40,
};

typedef struct {
	Invocation *invocation;
	RunRequest *run;
	Forge *forge;
	Issue *issue;     /* or NULL */
	Request *request; /* NULL until the objective is known */
	Proposal *proposal;
	bool setup_is_guessed;
} ForgeRun;

static void forge_run_clear(ForgeRun *run)
{
	g_clear_pointer(&run->proposal, proposal_free);
	g_clear_pointer(&run->request, request_free);
	g_clear_pointer(&run->issue, issue_free);
	g_clear_pointer(&run->forge, forge_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ForgeRun, forge_run_clear)

/* A settings file may give a flag as false. */
static bool has_option(const ForgeRun *run, const char *name)
{
	const json_t *value = json_object_get(run->invocation->args, name);
	return value && !json_is_false(value);
}

/* As if it had been typed. NULL takes the option away. */
static void set_option(const ForgeRun *run, const char *name, json_t *value)
{
	json_object_del(run->invocation->origins, name);
	json_object_del(run->invocation->args, name);
	if (value)
		json_object_set_new(run->invocation->args, name, value);
}

static bool make_request(ForgeRun *run, const char *objective, GError **error)
{
	if (objective)
		set_option(run, "objective", json_text(objective));
	run->request = params_request(run->invocation, REQUEST_RUN, error);
	return run->request != NULL;
}

/* Without --pr */

/* A goal that can go on keeps the words that it began with, whatever has been added to the issue since. */
static char *objective_in_hand(const ForgeRun *run)
{
	const char *id = json_get_string(run->invocation->args, "goal");
	bool in_worktree = false;
	g_autofree char *folder = lookup_goal(NULL, id, run->forge->root, &in_worktree, NULL);
	if (!folder || has_option(run, "fresh") || in_worktree != has_option(run, "worktree"))
		return NULL;
	g_autoptr(Goal) goal = goal_new(folder);
	if (!goal_read(goal, NULL) || state_is_over_for_good(goal->state))
		return NULL;
	return g_strdup(goal->state->contract->objective);
}

static json_t *run_issue(ForgeRun *run, GError **error)
{
	if (run->issue->is_pull_request) {
		error_set(error, EXIT_USAGE, "missing-option",
		          "%" PRId64 " is a pull request. Add --pr to take its feedback as the next goal.",
		          run->issue->number);
		return NULL;
	}
	g_autofree char *objective = objective_in_hand(run);
	if (!objective)
		objective = issue_objective(run->forge, run->issue, error);
	if (!objective || !make_request(run, objective, error))
		return NULL;
	return run->run(run->invocation, run->request, NULL, error);
}

/* Answers */

static void add_pull_request(json_t *answer, const char *branch, int64_t number, const char *url)
{
	json_set_text(answer, "branch", branch);
	json_object_set_new(answer, "pull_request",
	                    number ? json_pack("{sI so}", "number", (json_int_t)number, "url", json_text(url))
	                           : json_null());
}

/* For a command that ran no goal. It takes `message`. */
static json_t *short_answer(const ForgeRun *run, json_t *message)
{
	run->invocation->exit_status = EXIT_DONE;
	return json_pack("{ss ss so}", "goal_id", run->proposal->name, "outcome", OUTCOME_NAMES[OUTCOME_SUCCEEDED],
	                 "message", message);
}

/* The goal's status with `next` for its advice, or `next` alone if the goal has been pruned. It takes `next`. */
static json_t *closing_answer(const ForgeRun *run, json_t *next, const char *command)
{
	const ProposalRecord *record = &run->proposal->record;
	g_autoptr(Goal) goal = proposal_goal(run->proposal);
	json_t *answer = NULL;
	if (goal && goal_look(goal, TREE_CACHED, NULL)) {
		answer = goal_status(goal);
		json_t *advice = json_object_get(answer, "next");
		json_object_set_new(advice, "message", next);
		json_set_text(advice, "command", command);
		json_object_set_new(advice, "commands", json_pack("[s*]", command));
	} else {
		answer = short_answer(run, next);
	}
	add_pull_request(answer, record->branch, record->pull, record->url);
	return answer;
}

static json_t *published_answer(const ForgeRun *run)
{
	const ProposalRecord *record = &run->proposal->record;
	g_autofree char *command = g_strdup_printf("raphael run --issue %" PRId64 " --pr", record->pull);
	return closing_answer(run, json_sprintf("Review %s. This takes its feedback as the next goal:", record->url),
	                      command);
}

/* With the status too, since that has the spend. */
static json_t *unpublished_answer(const ForgeRun *run, const GError *fault)
{
	g_autofree char *message =
	        g_strdup_printf("The goal succeeded, and its work is kept on the branch %s, but publishing it did not "
	                        "finish: %s\nThe same command finishes it, with no further agent call.",
	                        run->proposal->record.branch, fault->message);
	json_t *answer = closing_answer(run, json_string("Finish publishing it."), NULL);
	json_object_set_new(answer, "error",
	                    json_pack("{ss so}", "code", error_code(fault), "message", json_text(message)));
	json_set_text(answer, "message", message);
	run->invocation->exit_status = signals_caught() ? EXIT_SIGNALLED + signals_caught() : EXIT_REFUSED;
	return answer;
}

/* With --pr */

static json_t *publish(const ForgeRun *run, Goal *goal)
{
	Proposal *proposal = run->proposal;
	g_autoptr(GError) fault = NULL;
	run->invocation->exit_status = EXIT_DONE;
	if (proposal->record.stage == PROPOSAL_WORKING && !publish_prepare(proposal, goal, &fault))
		return unpublished_answer(run, fault);
	if (publish_is_needless(proposal)) {
		json_t *answer =
		        closing_answer(run, json_string("Nothing changed, so no pull request is opened."), NULL);
		proposal_reset(proposal);
		G_GNUC_UNUSED bool forgotten = proposal_store(proposal, PROPOSAL_NONE, NULL);
		return answer;
	}
	observer_say(&run->forge->observer, "pushing %s to %s", proposal->record.branch, run->forge->remote);
	if (!publish_send(proposal, !has_option(run, "no-verify"), &fault))
		return unpublished_answer(run, fault);
	return published_answer(run);
}

static json_t *work_and_publish(const ForgeRun *run, GError **error)
{
	Proposal *proposal = run->proposal;
	g_autofree char *project = proposal_project(proposal);
	observer_say(&run->forge->observer, "working in %s, on the branch %s", project, proposal->record.branch);
	json_auto_t *status = run->run(run->invocation, run->request, project, error);
	if (!status)
		return NULL;
	g_autoptr(Goal) goal = proposal_goal(proposal);
	if (goal && run->invocation->exit_status == EXIT_DONE)
		return publish(run, goal);
	observer_say(&run->forge->observer,
	             "Nothing is pushed. Once the goal has succeeded, the same command does that.");
	add_pull_request(status, proposal->record.branch, proposal->record.pull, proposal->record.url);
	return json_incref(status);
}

/* Where no goal could start, the next command begins from the checkout as it then is. */
static json_t *work_in_new_worktree(const ForgeRun *run, GError **error)
{
	json_t *answer = work_and_publish(run, error);
	g_autofree char *project = proposal_project(run->proposal);
	g_autoptr(Goal) goal = proposal_goal(run->proposal);
	if (!answer && !goal && project && error_status(*error) == EXIT_USAGE)
		proposal_discard(run->proposal);
	return answer;
}

/* The line that prepares the worktree, borrowed; or NULL. Bad agent options are found here, before one is made. */
static bool check_options(const ForgeRun *run, const char **setup, GError **error)
{
	g_autoptr(Contract) contract = request_contract(run->request, request_suggested_id(run->request), NULL, NULL);
	bool has_own = contract && contract->setup &&
	               !text_equal(contract->setup, json_get_string(run->invocation->args, "setup"));
	if (has_own && (run->setup_is_guessed || !has_option(run, "setup")))
		set_option(run, "setup", json_text(contract->setup));
	*setup = json_get_string(run->invocation->args, "setup");
	if (run->setup_is_guessed && !has_own)
		observer_say(&run->forge->observer, "The lockfile gives the setup: %s (--setup CMD sets another)",
		             *setup);
	g_autoptr(RunnerSetup) runner = command_runner_setup(run->invocation, NULL, run->forge->root, error);
	return runner != NULL;
}

/* Feedback is not done merely because the checks pass. A merge is. */
static void set_feedback_gates(const ForgeRun *run, bool only_merges)
{
	set_option(run, "feature", NULL);
	set_option(run, "if-failing", only_merges ? json_true() : NULL);
	if (only_merges)
		return;
	set_option(run, "no-review", NULL);
	set_option(run, "review-if-suspect", NULL);
	set_option(run, "review", json_true());
}

static json_t *begin_feedback(ForgeRun *run, GError **error)
{
	g_autoptr(Feedback) feedback = feedback_read(run->forge, run->issue->number, error);
	if (!feedback)
		return NULL;
	if (!feedback->keys) {
		json_t *answer = short_answer(run, json_sprintf("There is nothing new on %s.", feedback->url));
		add_pull_request(answer, feedback->branch, feedback->number, feedback->url);
		return answer;
	}
	ProposalRecord *record = &run->proposal->record;
	const char *setup = NULL;
	record->objective = feedback_objective(feedback);
	set_feedback_gates(run, feedback->quoted->len == 0);
	if (!make_request(run, record->objective, error) || !check_options(run, &setup, error) ||
	    !proposal_begin_feedback(run->proposal, feedback, setup, error))
		return NULL;
	return work_in_new_worktree(run, error);
}

/* Another machine may have opened one for this issue, perhaps under an earlier title. */
static bool find_earlier_pull(const ForgeRun *run, char *const *remote_branches, json_t **pull, GError **error)
{
	g_autofree char *prefix = g_strconcat("raphael/", run->proposal->name, "-", NULL);
	const char *chosen = json_get_string(run->invocation->args, "branch");
	EACH_STRING (branch, remote_branches) {
		bool is_for_issue = g_str_has_prefix(branch, prefix) || text_equal(branch, chosen);
		if (is_for_issue && !*pull && !publish_find_pull(run->forge, branch, NULL, pull, error))
			return false;
	}
	return true;
}

static json_t *earlier_pull_answer(const ForgeRun *run, const json_t *pull)
{
	int64_t number = json_get_integer(pull, "number");
	const char *url = json_get_string(pull, "html_url");
	json_t *answer =
	        short_answer(run, json_sprintf("Issue %" PRId64 " has the pull request %s already. `raphael run "
	                                       "--issue %" PRId64 " --pr` takes its feedback.",
	                                       run->issue->number, url, number));
	add_pull_request(answer, json_get_string(json_object_get(pull, "head"), "ref"), number, url);
	return answer;
}

static char *wanted_branch(const ForgeRun *run)
{
	if (has_option(run, "branch"))
		return g_strdup(json_get_string(run->invocation->args, "branch"));
	g_autofree char *slug = run->issue ? words_slug(run->issue->title, BRANCH_SLUG_LENGTH, "fix") : NULL;
	return g_strconcat("raphael/", run->proposal->name, slug ? "-" : NULL, slug, NULL);
}

static bool take_issue(ForgeRun *run, GError **error)
{
	ProposalRecord *record = &run->proposal->record;
	record->issue = run->issue->number;
	record->title = *run->issue->title ? g_strdup(run->issue->title) : NULL;
	record->objective = issue_objective(run->forge, run->issue, error);
	return record->objective && make_request(run, record->objective, error);
}

static json_t *begin_branch(ForgeRun *run, GError **error)
{
	const Forge *forge = run->forge;
	g_autoptr(GError) fault = NULL;
	g_auto(GStrv) remote_branches = remote_list_branches(forge->root, forge->remote, forge->tokens, &fault);
	if (!remote_branches)
		observer_say(&forge->observer, "warning: the push is likely to fail, for %s", fault->message);
	json_auto_t *earlier = NULL;
	if (run->issue && !has_option(run, "fresh") && !find_earlier_pull(run, remote_branches, &earlier, error))
		return NULL;
	if (earlier)
		return earlier_pull_answer(run, earlier);
	if (!run->issue)
		run->proposal->record.request = g_strdup(request_key(run->request));
	else if (!take_issue(run, error))
		return NULL;
	const char *setup = NULL;
	g_autofree char *branch = wanted_branch(run);
	if (!check_options(run, &setup, error) ||
	    !proposal_begin_branch(run->proposal, branch, remote_branches, setup, error))
		return NULL;
	return work_in_new_worktree(run, error);
}

/* `earlier` is the proposal's last goal, or NULL. Its worktree stays. */
static json_t *begin_anew(ForgeRun *run, Goal *earlier, GError **error)
{
	if (earlier && earlier->state->outcome == OUTCOME_RUNNING && !start_retire(earlier, error))
		return NULL;
	if (run->proposal->record.stage == PROPOSAL_PREPARING)
		proposal_discard(run->proposal);
	proposal_reset(run->proposal);
	return run->issue && run->issue->is_pull_request ? begin_feedback(run, error) : begin_branch(run, error);
}

static json_t *resume_work(ForgeRun *run, GError **error)
{
	const ProposalRecord *record = &run->proposal->record;
	if (record->feedback_keys)
		set_feedback_gates(run, record->only_merges);
	const char *setup = NULL;
	if ((!run->request && !make_request(run, record->objective, error)) || !check_options(run, &setup, error))
		return NULL;
	return work_and_publish(run, error);
}

/* The same sentence after a merge means new work, as it does without --pr. */
static json_t *after_publishing(ForgeRun *run, GError **error)
{
	const ProposalRecord *record = &run->proposal->record;
	g_autofree char *path = g_strdup_printf("pulls/%" PRId64, record->pull);
	json_auto_t *pull = forge_get(run->forge, path, error);
	if (!pull)
		return NULL;
	bool is_merged = json_get_bool(pull, "merged");
	if (is_merged && run->request && !request_is_contract(run->request))
		return begin_anew(run, NULL, error);
	if (!is_merged && !text_equal(json_get_string(pull, "state"), "open")) {
		error_set(error, EXIT_REFUSED, "pull-request-closed",
		          "%s was closed without a merge. Reopen it, or try anew with --fresh.", record->url);
		return NULL;
	}
	json_t *answer = short_answer(run, json_sprintf("The pull request %s is %s already. --fresh starts anew.",
	                                                record->url, is_merged ? "merged" : "open"));
	add_pull_request(answer, record->branch, record->pull, record->url);
	return answer;
}

static json_t *propose(ForgeRun *run, GError **error)
{
	const ProposalRecord *record = &run->proposal->record;
	g_autoptr(Goal) goal = proposal_goal(run->proposal);
	g_autofree char *project = proposal_project(run->proposal);
	Outcome outcome = goal ? goal->state->outcome : OUTCOME_RUNNING;
	bool is_gone = record->stage == PROPOSAL_WORKING && (!project || outcome == OUTCOME_CANCELLED);
	if (has_option(run, "fresh") || has_option(run, "replace") || record->stage < PROPOSAL_WORKING || is_gone)
		return begin_anew(run, goal, error);
	if (record->stage == PROPOSAL_WORKING && outcome != OUTCOME_SUCCEEDED)
		return resume_work(run, error);
	if (!text_equal(record->request, run->request ? request_key(run->request) : NULL)) {
		error_set(error, EXIT_REFUSED, "other-contract",
		          "goal %s has succeeded, but with another contract. Choose another id, or start anew with "
		          "--fresh.",
		          run->proposal->name);
		return NULL;
	}
	if (record->stage != PROPOSAL_PUBLISHED)
		return publish(run, goal);
	return record->feedback_keys ? begin_anew(run, NULL, error) : after_publishing(run, error);
}

static json_t *run_for_pull_request(ForgeRun *run, GError **error)
{
	if (!forge_require_push(run->forge, error))
		return NULL;
	set_option(run, "worktree", json_true());
	set_option(run, "commit", json_true());
	if (!has_option(run, "contract")) /* intake adds it to a contract */
		set_option(run, "clean", json_true());
	g_autofree char *install = has_option(run, "setup") ? NULL : lockfile_install_command(run->forge->root);
	run->setup_is_guessed = install != NULL;
	if (install)
		set_option(run, "setup", json_string(install));
	if (!run->issue && !make_request(run, NULL, error))
		return NULL;
	g_autofree char *name = run->issue ? g_strdup(json_get_string(run->invocation->args, "goal"))
	                                   : request_worktree_name(run->request);
	run->proposal = proposal_open(run->forge, name, error);
	return run->proposal ? propose(run, error) : NULL;
}

static bool check_beside_issue(const ForgeRun *run, GError **error)
{
	static const char *const OTHER_SOURCES[] = { "objective", "objective-file", "from", "contract", NULL };
	EACH_STRING (name, OTHER_SOURCES)
		if (has_option(run, name))
			return fail(error, EXIT_USAGE, "conflicting-options",
			            "--issue gives the objective, so %s%s cannot go with it. Leave one of them out.",
			            g_str_equal(name, "objective") ? "another " : "--", name);
	const char *id = json_get_string(run->invocation->args, "goal");
	if (id && !contract_is_id(id))
		return fail(error, EXIT_USAGE, "bad-value", "--goal must be lower-case kebab-case. Or leave it out.");
	return true;
}

static bool read_issue(ForgeRun *run, const char *reference, GError **error)
{
	run->issue = issue_read(run->forge, reference, error);
	if (!run->issue)
		return false;
	const Issue *issue = run->issue;
	observer_say(&run->forge->observer, "%s %" PRId64 " of %s: %s",
	             issue->is_pull_request ? "Pull request" : "Issue", issue->number, run->forge->repository,
	             issue->title);
	g_autofree char *id =
	        issue->is_pull_request ? g_strdup_printf("pr-%" PRId64, issue->number) : issue_goal_id(issue->number);
	if (!has_option(run, "goal"))
		set_option(run, "goal", json_string(id));
	return true;
}

json_t *run_with_forge(Invocation *invocation, RunRequest *plain_run, GError **error)
{
	g_auto(ForgeRun) run = { invocation, plain_run };
	const char *reference = json_get_string(invocation->args, "issue");
	if (reference && !check_beside_issue(&run, error))
		return NULL;
	signals_catch();
	g_autofree char *root = params_project_root(invocation);
	Observer observer = command_observer(invocation);
	run.forge = forge_open(root, &observer, error);
	if (!run.forge || (reference && !read_issue(&run, reference, error)))
		return NULL;
	set_option(&run, "hide-forge-tokens", json_true());
	return has_option(&run, "pr") ? run_for_pull_request(&run, error) : run_issue(&run, error);
}
