/* What a batch does next, and how it ends. `goals` is a list of BatchGoal. Pure. */
#pragma once
#include "batch/batch_goal.h"

typedef struct {
	int64_t jobs; /* how many may run at once */
	/* Goals cannot see each other's spend, so each gets a share of the total before it starts. */
	bool sets_shares_aside;
} ScheduleRules;

size_t schedule_count(const GPtrArray *goals, BatchOutcome outcome);

/*
 * The goal to start now, or NULL. With shares, `*share` is an even part of what is neither spent nor set aside, and a
 * goal that has used up its share gets another once no goal waits for its first.
 */
BatchGoal *schedule_next(const GPtrArray *goals, const ScheduleRules *rules, const Total *total, Spend *share);

/* Whether a goal that has just paused did so because it may spend no more. `before` is its spend at its start. */
bool schedule_ran_out(const BatchGoal *goal, Spend before, const ScheduleRules *rules, const Total *total);

/* 0 if all succeeded, 10 if the total ran out first, else 1. */
ExitStatus schedule_exit_status(const GPtrArray *goals, const Total *total);
