#include "intake/limits.h"

#include "intake/intake.h"
#include "intake/paths.h"
#include "lists/input.h"

/* Each is its key in the contract, with dashes. */
static const char *const OPTIONS[] = {
	"max-iterations", "iteration-window", "max-minutes",     "max-tokens",  "max-cost",    "deadline",
	"max-recoveries", "max-stalls",       "max-task-stalls", "max-repeats", "max-workers", NULL,
};

void limits_apply(json_t *limits, const json_t *args)
{
	EACH_STRING (option, OPTIONS) {
		g_autofree char *key = g_strdelimit(g_strdup(option), "-", '_');
		if (json_object_get(args, option))
			json_object_set(limits, key, json_object_get(args, option));
	}
}

Contract *limits_override(const json_t *document, const json_t *args, GError **error)
{
	g_autoptr(Contract) written = contract_from_json(document, error);
	if (!written)
		return NULL;
	json_auto_t *changed = json_copy(written->canonical);
	json_t *limits = json_copy(json_object_get(changed, "limits"));
	limits_apply(limits, args);
	bool same = json_equal(limits, json_object_get(changed, "limits"));
	json_object_set_new(changed, "limits", limits);
	return same ? g_steal_pointer(&written) : contract_from_json(changed, error);
}

Contract *intake_amend(const Contract *contract, const char *root, const json_t *args, GError **error)
{
	const char *path = json_get_string(args, "contract");
	json_auto_t *document = path ? input_read_json(path, error) : json_incref(contract->canonical);
	g_autoptr(Contract) amended = document ? limits_override(document, args, error) : NULL;
	return amended && (!path || paths_check_inside(amended, root, error)) ? g_steal_pointer(&amended) : NULL;
}
