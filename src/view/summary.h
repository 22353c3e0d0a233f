/* A goal's status JSON as text. `columns` is the terminal's width, or 0 for none. */
#pragma once
#include "base/json.h"

/* The closing summary of a run. */
void view_summary(const json_t *status_json, bool colour, int columns, GString *out);

/* One screen. */
void view_status(const json_t *status_json, bool colour, int columns, GString *out);

/* One line, from a status that read no tree. */
void view_status_line(const json_t *status_json, bool colour, int columns, GString *out);

/* A line for each of a project's goals, from an array of ListedGoal (view/model.h). */
void view_goals(const json_t *goals_json, bool colour, int columns, GString *out);
