/* A task list in JSON, YAML or Markdown, as its content shows. Every open entry is planned, or the list is refused. */
#include "target.h"

#include "contract/contract.h"
#include "lists/list_order.h"

void feed_list(const GString *input)
{
	g_autofree char *path = scratch_write("list", input);
	g_autoptr(GError) error = NULL;
	g_autoptr(TaskList) list = list_read(path, &error);
	g_autoptr(GPtrArray) order = list ? list_order(list, false, "reserved", &error) : NULL;
	assert_answered(order, error);
	if (!order)
		return;
	unsigned open = 0;
	EACH (const Entry, entry, list->entries)
		open += !entry->done;
	g_assert_cmpuint(order->len, ==, open);

	g_autoptr(GHashTable) ids = g_hash_table_new(g_str_hash, g_str_equal);
	EACH (const Planned, planned, order) {
		EACH (const Planned, needed, planned->needs)
			g_assert_true(g_hash_table_contains(ids, needed->id));
		g_assert_true(contract_is_id(planned->id) && g_hash_table_add(ids, planned->id));
		g_assert_true(g_utf8_validate(planned->entry->title, -1, NULL));
	}
}
