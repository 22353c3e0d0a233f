/*
 * A project's goals, under .raphael-loop/: finding one, and making a new one.
 *
 * A work tree has one open goal, and the file ".latest" names it, or else the last one made; so finding
 * it reads no other goal. A new goal is drafted in a hidden folder and renamed into place whole.
 */
#pragma once
#include "goal/goal.h"

#define PROJECT_DRAFT_FOLDER ".draft"

/*
 * The folder of the goal that `state_file`, else `goal_id`, else $RAPHAEL_STATE names, else the latest of
 * the nearest .raphael-loop/ at or above `cwd`. Any of the three may be NULL. EXIT_STATE if there is none.
 */
char *project_find_goal(const char *state_file, const char *goal_id, const char *cwd, GError **error);

/* The nearest folder at or above `cwd` that has a .raphael-loop/, resolved; or NULL. */
char *project_find_root(const char *cwd);

/* The folder that a goal of this id has or would have. */
char *project_goal_folder(const char *root, const char *goal_id);

/* The folders of all its goals, by name; and that of the latest, or NULL. */
GStrv project_goal_folders(const char *root);
char *project_latest_folder(const char *root);

/* Creates .raphael-loop/ if need be, and takes the lock that all below needs. Take it before any state lock. */
Fd project_lock(const char *root, GError **error);

MUST_CHECK bool project_set_latest(const Goal *goal, GError **error);

/* A goal that is in memory only, with its baseline taken and looked at. Checks can run on it. */
Goal *project_draft(const char *root, const Contract *contract, const Observer *observer, GError **error);
void project_discard_draft(const char *root);

/*
 * A second draft in the same folder, under the final contract, with `baseline`. It has looked at the tree,
 * and events may be emitted on it.
 */
Goal *project_redraft(const Goal *draft, const Contract *contract, const char *request_key, const char *baseline,
                      GError **error);

/* Stores a draft and renames it into place, setting aside any goal of the same id. Returns it, not yet loaded. */
Goal *project_publish(Goal *draft, GError **error);
