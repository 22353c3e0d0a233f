/* --from: a task list as the work of a request. */
#pragma once
#include "intake/checks.h"

/* The list that the request names or, for a session, finds with open tasks in it; else NULL. */
char *from_find_list(Request *request);

/* Fills the request's checks and tasks, and its objective if it has none. */
MUST_CHECK bool from_read_list(Request *request, const char *path, CheckSet *checks, GError **error);

/* Takes the first notes from a progress.txt beside the list (which may be NULL), or in .omx/. */
void from_read_progress(Request *request, const char *list_path);
