/* A contract file. One that is accepted reads back from its canonical form with the same hash. */
#include "target.h"

#include "intake/intake.h"
#include "lists/input.h"

void feed_contract(const GString *input)
{
	g_autofree char *path = scratch_write("contract.json", input);
	g_autoptr(GError) error = NULL;
	json_auto_t *document = input_read_json(path, &error);
	g_autoptr(Contract) contract = document ? contract_from_json(document, &error) : NULL;
	assert_answered(contract, error);
	if (!contract)
		return;
	g_strfreev(contract_warnings(contract));
	g_free(intake_prd_markdown(contract));

	g_autofree char *text = json_format(contract->canonical, JSON_COMPACT);
	json_auto_t *stored = json_loads(text, 0, NULL);
	g_autoptr(Contract) validated = contract_from_json(stored, &error);
	g_assert_no_error(error);
	g_autoptr(Contract) loaded = contract_from_stored(stored, &error);
	g_assert_no_error(error);
	g_assert_cmpstr(validated->hash, ==, contract->hash);
	g_assert_cmpstr(loaded->hash, ==, contract->hash);
}
