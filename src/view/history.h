/* What a goal's events add up to, iteration by iteration. Iteration 0 is what came before the first attempt. */
#pragma once
#include "view/model.h"

typedef struct {
	int64_t iteration;
	double value;
} Point;

/* A check's measure over time: its last value in each iteration. */
typedef struct {
	char *predicate;
	GArray *points; /* Point, by iteration */
	bool by_metric; /* else it counts failures */
	size_t moves;   /* how often it changed */
} Series;

typedef struct {
	double tokens, cost, seconds;
	double verified; /* tasks, less those that were reopened */
} IterationSpend;

typedef struct {
	GPtrArray *series;    /* Series */
	const Series *latest; /* the one to show: the last that changed, if any has; NULL if there is none */
	Series *failures;     /* of all checks together, each as it last ran */
	GArray *spend;        /* IterationSpend, by iteration */

	/* Private. */
	int64_t current, recorded, elapsed_ms;
	GHashTable *series_by_id, *iteration_by_task, *open_claims, *verified;
} History;

History *history_new(void);
void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* Takes the journal's next event, and returns the iteration to which it belongs. */
int64_t history_add(History *history, const Event *event);
