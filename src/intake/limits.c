#include "intake/limits.h"

/* By their keys in a contract. */
static const RecordType LIMIT_KEYS = RECORD(
        LimitOptions, OPTION(LimitOptions, max_iterations, "max_iterations"),
        OPTION(LimitOptions, iteration_window, "iteration_window"), OPTION(LimitOptions, max_minutes, "max_minutes"),
        OPTION(LimitOptions, max_tokens, "max_tokens"), OPTION(LimitOptions, max_cost, "max_cost"),
        OPTION(LimitOptions, deadline, "deadline"), OPTION(LimitOptions, max_recoveries, "max_recoveries"),
        OPTION(LimitOptions, max_stalls, "max_stalls"), OPTION(LimitOptions, max_task_stalls, "max_task_stalls"),
        OPTION(LimitOptions, max_repeats, "max_repeats"), OPTION(LimitOptions, max_workers, "max_workers"));

void limits_apply(json_t *limits, const LimitOptions *options)
{
	json_object_update_new(limits, record_to_json(&LIMIT_KEYS, options));
}

Contract *limits_override(const json_t *document, const LimitOptions *options, GError **error)
{
	g_autoptr(Contract) written = contract_from_json(document, error);
	if (!written)
		return NULL;
	const json_t *own = json_object_get(written->canonical, "limits");
	json_auto_t *limits = json_deep_copy(own);
	limits_apply(limits, options);
	if (json_equal(limits, own))
		return g_steal_pointer(&written);
	json_auto_t *changed = json_copy(written->canonical);
	json_object_set(changed, "limits", limits);
	return contract_from_json(changed, error);
}
