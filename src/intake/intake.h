/*
 * From what a person typed to a contract: a sentence, a task list or a contract file.
 *
 * It reads the project and the files that the options name, writes nothing, and runs no check. Every
 * fault of the input is EXIT_USAGE, and is found by request_new() where that can be done.
 */
#pragma once
#include "intake/goal_options.h"
#include "state/state.h"

typedef struct Request Request;

typedef enum {
	REQUEST_RUN,
	REQUEST_SESSION, /* with the defaults of `raphael session` */
} RequestKind;

/* The task list that a session takes without being told to. */
#define OMX_LIST ".omx/prd.json"

/* Keeps `options` until the request is freed or this call fails, and then gives them to `free_options`, if any. */
Request *request_new(RequestOptions *options, GDestroyNotify free_options, RequestKind kind, GError **error);
void request_free(Request *request);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Request, request_free)

/* The project: absolute and resolved. */
const char *request_root(const Request *request);

/* Equal for "the same command again": a contract's hash, else a hash of the objective, the list's path and the checks.
 */
const char *request_key(const Request *request);

/* Whether it is a --contract file, which nothing at the baseline alters. */
bool request_is_contract(const Request *request);

/* The task list that it read, from the root; NULL if there was none, or it lies outside the project. */
const char *request_list_path(const Request *request);

/* The goal that the same command made before, if that has verified every open entry of the list; else NULL. */
const char *request_finished_goal(const Request *request);

/* Whether it asks for --mark-done. */
bool request_marks_done(const Request *request);

/* Whether its list says something else than that of the `stored` contract did. Ticks do not count. */
bool request_list_is_edited(const Request *request, const Contract *stored);

/* The same, or an entry has been opened again, or --mark-done has come or gone. */
bool request_list_differs(const Request *request, const Contract *stored);

/* The id that the person chose, by --goal or in the contract; else NULL. */
const char *request_chosen_id(const Request *request);

/* An id made from the objective or the list, short enough for "-NNN" to follow. Never NULL. */
const char *request_suggested_id(const Request *request);

/* The name of its --worktree, by which the same command finds that again. */
char *request_worktree_name(const Request *request);

/* What the checks showed before any work. */
typedef struct {
	GStrv failing;      /* the ids of the predicates that failed; NULL or empty if all passed */
	bool no_test_fails; /* they failed, but their output shows that no test does: a type check, a target */
} BaselineFacts;

/*
 * With no `baseline`, it assumes what `design` assumes. The predicates, and what the scope ignores and
 * prohibits, never depend on `baseline`, so that its evidence holds for the final contract.
 */
Contract *request_contract(const Request *request, const char *goal_id, const BaselineFacts *baseline, GError **error);

/* What to tell the person before the start: what was detected, left out or assumed, and contract_warnings(). */
GStrv request_messages(const Request *request, const Contract *contract);

/* Whether a sentence's options give a limit, a scope or a known failure that the `stored` contract lacks. */
bool request_departs_from(const Request *request, const Contract *stored);

/* The notes with which the goal begins, from a progress.txt. Never NULL. */
GStrv request_first_notes(const Request *request);

/* The readable prd.md of a contract. */
char *intake_prd_markdown(const Contract *contract);

/*
 * `contract` with the tasks of `plan`, the object with "tasks" in the Planner's answer. Tasks that share only
 * checks that pass at the `baseline` stay apart; NULL assumes that all fail. New checks wait behind an approval gate.
 */
Contract *intake_apply_plan(const Contract *contract, const json_t *plan, const BaselineFacts *baseline,
                            GError **error);

/* The document of a `planned` contract without that gate: a person who passes it back has approved its checks. */
json_t *intake_plan_as_approved(const Contract *planned, const Contract *before);

/* The next revision: the file that `options` name, else `contract`; either with what else they give. */
Contract *intake_amend(const Contract *contract, const char *root, const AmendOptions *options, GError **error);

/* The next revision of a goal that was made from a list, from the list that `options` name. `*messages` tell of it. */
Contract *intake_relist(const State *state, const char *root, RequestOptions *options, GStrv *messages, GError **error);

/* The same from the request's list. */
Contract *request_relist(const Request *request, const State *state, GStrv *messages, GError **error);
