#include "scan/delta.h"

#include "base/path.h"

#include <stdlib.h>

static const Content NOTHING = { 0 };

GPtrArray *deltas_new(void)
{
	return g_ptr_array_new_with_free_func(g_free);
}

void deltas_add(GPtrArray *deltas, const char *path, const Content *before, const Content *after)
{
	size_t size = strlen(path) + 1;
	Delta *delta = g_malloc(sizeof *delta + size);
	delta->before = *before;
	delta->after = *after;
	memcpy(delta->path, path, size);
	g_ptr_array_add(deltas, delta);
}

static int compare_with_path(const void *path, const void *delta)
{
	return strcmp(path, (*(Delta *const *)delta)->path);
}

static int compare_deltas(const void *a, const void *b)
{
	return compare_with_path((*(Delta *const *)a)->path, b);
}

void deltas_sort(GPtrArray *deltas)
{
	g_ptr_array_sort(deltas, compare_deltas);
}

const Delta *deltas_find(const GPtrArray *deltas, const char *path)
{
	Delta **found =
	        deltas->len ? bsearch(path, deltas->pdata, deltas->len, sizeof(void *), compare_with_path) : NULL;
	return found ? *found : NULL;
}

static int compare_with_prefix(const void *prefix, const void *delta)
{
	return strncmp(prefix, (*(Delta *const *)delta)->path, strlen(prefix));
}

bool deltas_hold_prefix(const GPtrArray *deltas, const char *prefix)
{
	return deltas->len && bsearch(prefix, deltas->pdata, deltas->len, sizeof(void *), compare_with_prefix);
}

TreeChangeKind delta_kind(const Delta *delta)
{
	return !delta->before.kind ? TREE_ADDED : delta->after.kind ? TREE_MODIFIED : TREE_DELETED;
}

typedef struct {
	Objects *objects;
	GString *path;
	GPtrArray *deltas;
	GError **error;
} Comparison;

static bool compare(Comparison *comparison, const Content *from, const Content *to, const Folder *live);

static bool compare_entry(Comparison *comparison, const char *name, const Content *from, const Content *to,
                          const Folder *live)
{
	if (content_equal(from, to))
		return true;
	GString *path = comparison->path;
	size_t length = path->len;
	g_string_append(length ? g_string_append_c(path, '/') : path, name);
	bool compared = compare(comparison, from, to, live);
	g_string_truncate(path, length);
	return compared;
}

static bool compare(Comparison *comparison, const Content *from, const Content *to, const Folder *live)
{
	const Content *file_before = from->kind == KIND_FOLDER ? &NOTHING : from;
	const Content *file_after = to->kind == KIND_FOLDER ? &NOTHING : to;
	if (file_before->kind || file_after->kind)
		deltas_add(comparison->deltas, comparison->path->str, file_before, file_after);
	const Folder *old = objects_listing(comparison->objects, from, comparison->error);
	const Folder *new = !old || live ? live : objects_listing(comparison->objects, to, comparison->error);
	if (!old || !new)
		return false;
	for (uint32_t i = 0, j = 0; i < old->count || j < new->count;) {
		const FolderEntry *left = i < old->count ? &old->entries[i] : NULL;
		const FolderEntry *right = j < new->count ? &new->entries[j] : NULL;
		int order = !left ? 1 : !right ? -1 : strcmp(entry_name(old, left), entry_name(new, right));
		bool present = order >= 0 && entry_counts(new, right);
		i += order <= 0;
		j += order >= 0;
		if (!compare_entry(comparison, order <= 0 ? entry_name(old, left) : entry_name(new, right),
		                   order <= 0 ? &left->content : &NOTHING, present ? &right->content : &NOTHING,
		                   present && right->is_folder ? right->folder : NULL))
			return false;
	}
	return true;
}

GPtrArray *deltas_between(Objects *objects, const Content *from, const Content *to, const Folder *live, GError **error)
{
	g_autoptr(GString) path = g_string_new(NULL);
	g_autoptr(GPtrArray) deltas = deltas_new();
	if (!compare_entry(&(Comparison){ objects, path, deltas, error }, "", from, to, live))
		return NULL;
	deltas_sort(deltas);
	return g_steal_pointer(&deltas);
}

GPtrArray *deltas_across(const GPtrArray *first, const GPtrArray *second)
{
	GPtrArray *across = deltas_new();
	if (first == second)
		return across;
	EACH (Delta, delta, first) {
		const Delta *other = deltas_find(second, delta->path);
		const Content *after = other ? &other->after : &delta->before;
		if (!content_equal(&delta->after, after))
			deltas_add(across, delta->path, &delta->after, after);
	}
	EACH (Delta, delta, second)
		if (!deltas_find(first, delta->path))
			deltas_add(across, delta->path, &delta->before, &delta->after);
	deltas_sort(across);
	return across;
}

GPtrArray *deltas_within(const GPtrArray *deltas, char *const *paths)
{
	GPtrArray *within = deltas_new();
	EACH (Delta, delta, deltas)
		if (path_within_any(delta->path, paths))
			deltas_add(within, delta->path, &delta->before, &delta->after);
	return within;
}

GPtrArray *deltas_reversed(const GPtrArray *deltas)
{
	GPtrArray *reversed = deltas_new();
	EACH (Delta, delta, deltas)
		deltas_add(reversed, delta->path, &delta->after, &delta->before);
	return reversed;
}

GStrv deltas_paths(const GPtrArray *deltas)
{
	GStrv paths = g_new0(char *, deltas->len + 1);
	for (guint i = 0; i < deltas->len; i++)
		paths[i] = g_strdup(((Delta *)deltas->pdata[i])->path);
	return paths;
}

typedef struct {
	Objects *objects;
	ObjectBatch *batch;
	Delta **next, **end;
	GError **error;
} Application;

static int compare_names(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	return strcmp(a, b);
}

static gboolean append_to_listing(void *name, void *content, void *listing)
{
	if (((Content *)content)->kind)
		listing_append(listing, name, content);
	return false;
}

/* Applies the next deltas, as far as they share the first `depth` bytes of their path, to that folder. */
static bool apply_in(Application *application, Content *folder, size_t depth)
{
	const Folder *old = objects_listing(application->objects, folder, application->error);
	if (!old)
		return false;
	g_autoptr(GTree) entries = g_tree_new_full(compare_names, NULL, g_free, g_free);
	EACH_ENTRY (entry, old)
		g_tree_insert(entries, g_strdup(entry_name(old, entry)), g_memdup2(&entry->content, sizeof(Content)));
	const char *prefix = (*application->next)->path;
	while (application->next < application->end && strncmp((*application->next)->path, prefix, depth) == 0) {
		const char *rest = (*application->next)->path + depth;
		size_t length = strcspn(rest, "/");
		g_autofree char *name = g_strndup(rest, length);
		const Content *known = g_tree_lookup(entries, name);
		Content content = known ? *known : NOTHING;
		if (!rest[length])
			content = (*application->next++)->after;
		else if (!apply_in(application, &content, depth + length + 1))
			return false;
		/* A folder that has emptied must not take away the file that has its name now. */
		if (content.kind || !rest[length] || (known && known->kind == KIND_FOLDER))
			g_tree_insert(entries, g_steal_pointer(&name), g_memdup2(&content, sizeof content));
	}
	g_autoptr(GString) listing = g_string_new(NULL);
	g_tree_foreach(entries, append_to_listing, listing);
	*folder = listing->len ? content_of(KIND_FOLDER, listing->str, listing->len) : NOTHING;
	return !application->batch || !listing->len ||
	       object_batch_add(application->batch, folder, listing, application->error);
}

bool deltas_apply(Objects *objects, Content *root, const GPtrArray *deltas, ObjectBatch *batch, GError **error)
{
	Delta **first = (Delta **)deltas->pdata;
	return !deltas->len || apply_in(&(Application){ objects, batch, first, first + deltas->len, error }, root, 0);
}
