/*
 * A total that several goals share, in a file: its limit, and what each goal has spent so far.
 *
 * Every runner notes its own spend there, and reads the sum before each agent call. So the total holds with no
 * process to watch over them. Writers take turns by a lock beside the file. Failures are EXIT_STATE.
 */
#pragma once
#include "base/record.h"

typedef struct {
	int64_t tokens, cost_micros;
} Spend;

extern const RecordType SPEND_RECORD;

typedef struct {
	Spend limit; /* a member that is 0 sets none */
	Spend spent;
} Total;

/* The sum, which stops short of overflowing whatever an agent reported. */
Spend spend_add(Spend one, Spend other);

/* Whether no further call may begin; and whether those in hand must stop too. */
bool total_is_reached(const Total *total);
bool total_is_passed(const Total *total);

/* What the file calls a goal. One that is started anew under the same id has another key. */
char *total_key(const char *goal_id, const char *created_at);

/* The text of a file in which nothing is spent yet. */
char *total_file_text(Spend limit);

/* Makes the file if there is none, and otherwise keeps what was spent. */
MUST_CHECK bool total_file_set_limit(const char *path, Spend limit, GError **error);

MUST_CHECK bool total_file_read(const char *path, Total *total, GError **error);

/* Raises the goal's entry to `spend`, which is all that it has spent, and gives the total as it then is. */
MUST_CHECK bool total_file_note(const char *path, const char *key, Spend spend, Total *total, GError **error);
