#include "output/name_list.h"

#include "base/hash.h"
#include "base/text.h"
#include "output/output.h"

enum {
	NAME_MAX_BYTES = 400,
	HASH_DIGITS = 8,
};

char *name_shorten(const char *name)
{
	size_t length = strlen(name);
	if (length <= NAME_MAX_BYTES)
		return g_strdup(name);
	g_autofree char *start = text_clip(name, NAME_MAX_BYTES - HASH_DIGITS), *hash = hash_bytes(name, length);
	return g_strdup_printf("%s%.*s", start, HASH_DIGITS, hash);
}

static char *numbered(GHashTable *taken, const char *name)
{
	/* The table remembers the last number of each name, so that a thousand tests of one name cost no more. */
	guint number = GPOINTER_TO_UINT(g_hash_table_lookup(taken, name));
	char *result = NULL;
	do {
		g_free(result);
		result = g_strdup_printf("%s #%u", name, ++number);
	} while (g_hash_table_contains(taken, result));
	g_hash_table_insert(taken, g_strdup(name), GUINT_TO_POINTER(number));
	return result;
}

static bool merge(GStrv *list, const GPtrArray *names, bool numbers_repeats)
{
	if (!names || names->len == 0)
		return true;
	g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	GPtrArray *all = g_ptr_array_new();
	EACH_STRING (name, *list) {
		g_hash_table_insert(taken, g_strdup(name), GUINT_TO_POINTER(1));
		g_ptr_array_add(all, g_strdup(name));
	}
	bool has_room = true;
	EACH (char, name, names) {
		bool is_repeat = g_hash_table_contains(taken, name);
		if (is_repeat && !numbers_repeats)
			continue;
		has_room = all->len < OUTPUT_MAX_NAMES;
		if (!has_room)
			break;
		char *added = is_repeat ? numbered(taken, name) : g_strdup(name);
		g_hash_table_insert(taken, g_strdup(added), GUINT_TO_POINTER(1));
		g_ptr_array_add(all, added);
	}
	g_strfreev(*list);
	*list = strings_take_sorted(all);
	return has_room;
}

bool name_list_add(GStrv *list, const GPtrArray *names)
{
	return merge(list, names, true);
}

void name_list_add_new(GStrv *list, const GPtrArray *names)
{
	merge(list, names, false);
}
