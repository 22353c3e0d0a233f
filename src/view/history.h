/* What a goal's events add up to, iteration by iteration. Iteration 0 is what came before the first attempt. */
#pragma once
#include "view/pen.h"

typedef struct {
	int64_t iteration;
	double value;
} Point;

/* A check's measure: the last that each iteration gave. */
typedef struct {
	char *predicate;
	GArray *points; /* Point, by iteration */
	bool by_metric; /* else it counts failures */
	size_t moves;   /* how often it changed */
} Series;

typedef struct {
	double tokens, cost, seconds;
	double verified; /* tasks, less those that were reopened */
} Spend;

typedef struct {
	GPtrArray *series;    /* Series */
	const Series *latest; /* the one that last moved, else one that has something to show; or NULL */
	Series *failures;     /* of all checks together, each as it last ran */
	GArray *spend;        /* Spend, by iteration */

	/* Private. */
	int64_t current, recorded, elapsed_ms;
	GHashTable *series_by_id, *iteration_by_task, *in_hand, *verified;
} History;

History *history_new(void);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Takes the journal's next event, and returns the iteration to which it belongs. */
int64_t history_add(History *history, const json_t *event);

/* A stored amount, which is in millionths. */
double history_amount(const json_t *object, const char *key);
