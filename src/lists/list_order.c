#include "lists/list_order.h"

#include "base/text.h"
#include "lists/words.h"

enum {
	MAX_ID_LENGTH = 48,
	MAX_SHOWN_BYTES = 80,
	MAX_SHOWN_CYCLE = 20,
};

typedef struct {
	Planned planned; /* first, so that a Planned is its Node */
	size_t position;
	bool taken;
	bool ambiguous; /* a later entry has the same label */
	size_t waiting; /* for how many that are not placed yet */
	GPtrArray *waiters;
} Node;

typedef struct {
	const TaskList *list;
	GPtrArray *nodes;
	GHashTable *by_label, *by_title, *by_step; /* by name_key() */
} Graph;

static const char *const NOTHING[] = { "", "none", "n/a", "-", "null", NULL };

static void node_free(void *data)
{
	Node *node = data;
	if (!node)
		return;
	g_free(node->planned.id);
	g_ptr_array_unref(node->planned.needs);
	g_ptr_array_unref(node->waiters);
	g_free(node);
}

static char *name_key(const char *name)
{
	return g_strstrip(g_utf8_casefold(name + (*name == '#'), -1));
}

static char *make_id(const Entry *entry, size_t position)
{
	g_autofree char *slug = words_slug(entry->label ? entry->label : entry->title, MAX_ID_LENGTH, "");
	if (!*slug)
		return g_strdup_printf("task-%zu", position + 1);
	return g_strconcat(strpbrk(slug, G_CSET_a_2_z) ? "" : "task-", slug, NULL);
}

static void index_node(GHashTable *index, const char *name, Node *node)
{
	g_autofree char *key = name_key(name);
	Node *earlier = g_hash_table_lookup(index, key);
	if (!earlier)
		g_hash_table_insert(index, g_steal_pointer(&key), node);
	else if (name == node->planned.entry->label || !earlier->planned.entry->label)
		earlier->ambiguous = true;
}

/* Done entries get ids too, so that ticking one off renames no other. */
static void add_nodes(Graph *graph, bool include_done, const char *reserved_id)
{
	g_autoptr(GHashTable) ids = id_set_new();
	id_set_take(ids, reserved_id);
	EACH (const Entry, entry, graph->list->entries) {
		g_autofree char *wanted = make_id(entry, graph->nodes->len);
		Node *node = g_new(Node, 1);
		*node = (Node){ .planned = { entry, g_strdup(id_set_take(ids, wanted)), g_ptr_array_new() },
			        .position = graph->nodes->len,
			        .taken = include_done || !entry->done,
			        .waiters = g_ptr_array_new() };
		g_ptr_array_add(graph->nodes, node);
		if (entry->label)
			index_node(graph->by_label, entry->label, node);
		index_node(graph->by_title, entry->title, node);
		EACH (const char, step, entry->step_labels)
			g_hash_table_insert(graph->by_step, name_key(step), node);
	}
}

static void link_nodes(Node *node, Node *needed)
{
	if (!node->taken || !needed->taken)
		return;
	g_ptr_array_add(node->planned.needs, needed);
	g_ptr_array_add(needed->waiters, node);
	node->waiting++;
}

/* A whole comes after its parts. */
static void link_parts(const Graph *graph)
{
	g_autoptr(GHashTable) by_entry = g_hash_table_new(NULL, NULL);
	EACH (Node, node, graph->nodes) {
		g_hash_table_insert(by_entry, (void *)node->planned.entry, node);
		if (node->planned.entry->whole)
			link_nodes(g_hash_table_lookup(by_entry, node->planned.entry->whole), node);
	}
}

static bool is_within(const Entry *entry, const Entry *whole)
{
	while (entry && entry != whole)
		entry = entry->whole;
	return entry != NULL;
}

static bool depend_on(Graph *graph, Node *node, const char *name, GError **error)
{
	g_autofree char *key = name_key(name);
	Node *needed = g_hash_table_lookup(graph->by_label, key);
	if (!needed)
		needed = g_hash_table_lookup(graph->by_title, key);
	bool names_step = !needed && (needed = g_hash_table_lookup(graph->by_step, key));
	if (needed && !needed->ambiguous) {
		bool may_name_itself = names_step || graph->list->after_is_prose;
		if (!may_name_itself || !is_within(node->planned.entry, needed->planned.entry))
			link_nodes(node, needed);
		return true;
	}
	if (graph->list->after_is_prose || g_strv_contains(NOTHING, key))
		return true;
	if (!needed && strchr(name, ',')) {
		g_auto(GStrv) names = g_strsplit(name, ",", -1);
		EACH_STRING (part, names)
			if (!depend_on(graph, node, part, error))
				return false;
		return true;
	}
	const Entry *entry = node->planned.entry;
	g_autofree char *shown = text_preview(name, MAX_SHOWN_BYTES);
	g_autofree char *owner = text_preview(entry->label ? entry->label : entry->title, MAX_SHOWN_BYTES);
	return fail(error, EXIT_USAGE, "bad-list", "%s: \"%s\" depends on \"%s\", %s.", graph->list->name, owner, shown,
	            needed ? "and several entries have that name. Give each an id of its own"
	                   : "but no entry has that id or title. Correct it, or remove the dependency");
}

static int compare_nodes(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	const Node *one = a, *other = b;
	if (one->planned.entry->priority != other->planned.entry->priority)
		return one->planned.entry->priority < other->planned.entry->priority ? -1 : 1;
	return one->position < other->position ? -1 : one->position > other->position;
}

static void place_nodes(const Graph *graph, GPtrArray *order)
{
	g_autoptr(GSequence) ready = g_sequence_new(NULL);
	EACH (Node, node, graph->nodes)
		if (node->taken && !node->waiting)
			g_sequence_insert_sorted(ready, node, compare_nodes, NULL);
	while (!g_sequence_is_empty(ready)) {
		GSequenceIter *first = g_sequence_get_begin_iter(ready);
		Node *node = g_sequence_get(first);
		g_sequence_remove(first);
		g_ptr_array_add(order, node);
		graph->nodes->pdata[node->position] = NULL;
		EACH (Node, waiter, node->waiters)
			if (--waiter->waiting == 0)
				g_sequence_insert_sorted(ready, waiter, compare_nodes, NULL);
	}
}

static const Node *first_unplaced_need(const Node *node)
{
	EACH (const Node, needed, node->planned.needs)
		if (needed->waiting)
			return needed;
	g_assert_not_reached();
}

/* What could not be placed waits for something else that could not, so a walk from it runs into a cycle. */
static void report_cycle(const Graph *graph, const Node *node, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	while (g_hash_table_add(seen, (void *)node))
		node = first_unplaced_need(node);
	g_autoptr(GString) chain = g_string_new(NULL);
	const Node *at = node;
	for (int i = 0; i == 0 || at != node; i++, at = first_unplaced_need(at))
		if (i <= MAX_SHOWN_CYCLE)
			g_string_append_printf(chain, "%s -> ", i < MAX_SHOWN_CYCLE ? at->planned.id : "...");
	error_set(error, EXIT_USAGE, "bad-list", "%s: the dependencies form a cycle: %s%s. Remove one of them.",
	          graph->list->name, chain->str, node->planned.id);
}

GPtrArray *list_order(const TaskList *list, bool include_done, const char *reserved_id, GError **error)
{
	g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(node_free);
	g_autoptr(GHashTable) by_label = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_title = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_step = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Graph graph = { list, nodes, by_label, by_title, by_step };
	add_nodes(&graph, include_done, reserved_id);
	link_parts(&graph);
	EACH (Node, node, nodes)
		EACH (const char, name, node->planned.entry->after)
			if (node->taken && !depend_on(&graph, node, name, error))
				return NULL;
	g_autoptr(GPtrArray) order = g_ptr_array_new_with_free_func(node_free);
	place_nodes(&graph, order); /* moves them out of `nodes` */
	for (size_t i = 0; i < nodes->len; i++) {
		const Node *node = nodes->pdata[i];
		if (node && node->taken) {
			report_cycle(&graph, node, error);
			return NULL;
		}
	}
	return g_steal_pointer(&order);
}
