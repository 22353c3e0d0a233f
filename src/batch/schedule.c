#include "batch/schedule.h"

size_t schedule_count(const GPtrArray *goals, BatchOutcome outcome)
{
	size_t count = 0;
	EACH (const BatchGoal, goal, goals)
		count += goal->result.outcome == outcome;
	return count;
}

static BatchGoal *first_with(const GPtrArray *goals, BatchOutcome outcome)
{
	EACH (BatchGoal, goal, goals)
		if (goal->result.outcome == outcome)
			return goal;
	return NULL;
}

/* Never 0 where there is a limit, since 0 means none. */
static int64_t even_part(int64_t limit, int64_t taken, int64_t parts)
{
	return limit ? MAX((limit - taken) / parts, 1) : 0;
}

BatchGoal *schedule_next(const GPtrArray *goals, const ScheduleRules *rules, const Total *total, Spend *share)
{
	*share = (Spend){ 0 };
	int64_t free_places = rules->jobs - (int64_t)schedule_count(goals, BATCH_RUNNING);
	if (free_places <= 0 || total_is_reached(total))
		return NULL;
	if (!rules->sets_shares_aside)
		return first_with(goals, BATCH_PENDING);

	Total promised = *total;
	EACH (const BatchGoal, goal, goals)
		if (goal->result.outcome == BATCH_RUNNING)
			promised.spent = spend_add(promised.spent, goal->result.share);
	BatchOutcome turn = first_with(goals, BATCH_PENDING) ? BATCH_PENDING : BATCH_OUT_OF_TOTAL;
	int64_t parts = MIN(free_places, (int64_t)schedule_count(goals, turn));
	if (parts == 0 || total_is_reached(&promised))
		return NULL;
	share->tokens = even_part(total->limit.tokens, promised.spent.tokens, parts);
	share->cost_micros = even_part(total->limit.cost_micros, promised.spent.cost_micros, parts);
	return first_with(goals, turn);
}

bool schedule_ran_out(const BatchGoal *goal, Spend before, const ScheduleRules *rules, const Total *total)
{
	if (!rules->sets_shares_aside)
		return total_is_reached(total);
	const BatchResult *result = &goal->result;
	Spend used = { result->spend.tokens - before.tokens, result->spend.cost_micros - before.cost_micros };
	return total_is_reached(&(Total){ result->share, used });
}

ExitStatus schedule_exit_status(const GPtrArray *goals, const Total *total)
{
	if (schedule_count(goals, BATCH_SUCCEEDED) == goals->len)
		return EXIT_DONE;
	bool work_is_left = first_with(goals, BATCH_PENDING) || first_with(goals, BATCH_OUT_OF_TOTAL);
	return work_is_left && total_is_reached(total) ? EXIT_EXHAUSTED : EXIT_REFUSED;
}
