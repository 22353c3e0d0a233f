/* A task list in any format, as its content shows. Every open entry is ordered and can be ticked, or it is refused. */
#include "target.h"

#include "contract/contract.h"
#include "lists/briefs.h"
#include "lists/identity.h"
#include "lists/list.h"
#include "lists/list_order.h"
#include "lists/ticks.h"

void feed_list(const GString *input)
{
	g_autofree char *path = scratch_write("list", input);
	g_autoptr(GError) error = NULL;
	g_autoptr(TaskList) list = list_read(path, NULL, &error);
	if (list)
		list_identify(list, "reserved", NULL);
	g_autoptr(GPtrArray) order = list ? list_order(list, &error) : NULL;
	assert_answered(order, error);
	if (!order)
		return;
	g_assert_cmpuint(order->len, ==, list_count(list, ENTRY_OPEN));
	g_free(list_digest(list));

	g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
	EACH (const OrderedEntry, ordered, order) {
		EACH (const ListEntry, needed, ordered->needs)
			g_assert_true(g_hash_table_contains(ids, needed->id));
		g_assert_true(contract_is_id(ordered->entry->id) && g_hash_table_add(ids, ordered->entry->id));
		g_autofree char *brief = entry_brief(ordered->entry, order->len);
		g_assert_true(g_utf8_validate(brief, -1, NULL));
	}
	const ListEntry *first = order->len ? ((const OrderedEntry *)order->pdata[0])->entry : NULL;
	if (first && first->ticks->len)
		g_assert_true(list_write_ticks(list, first, true, NULL));
}
