#include "lists/list_order.h"

#include "base/text.h"

enum {
	MAX_SHOWN_BYTES = 80,
	MAX_SHOWN_CYCLE = 20,
	MAX_STAGE_WIDTH = 32, /* a wider stage is split, so that the links stay few */
	MAX_LINKS = 500000,
};

typedef struct Node {
	OrderedEntry ordered; /* first, so that an OrderedEntry is its Node */
	size_t position;
	bool ambiguous;   /* a later entry has the same label */
	size_t waiting;   /* for how many that are not placed yet */
	GPtrArray *parts; /* Node: the entries whose parent it is */
	GPtrArray *waiters;
	const struct Node *last_waiter; /* so that a dependency that is stated twice is one link */
} Node;

typedef struct {
	TaskList *list;
	GPtrArray *nodes;
	GHashTable *by_entry;
	GHashTable *by_label, *by_title, *by_step; /* by name_key() */
	size_t links;
	LineSet on_dropped;
} Graph;

static const char *const NOTHING[] = { "", "none", "n/a", "-", "null", NULL };

static void node_free(void *data)
{
	Node *node = data;
	if (!node)
		return;
	g_ptr_array_unref(node->ordered.needs);
	g_ptr_array_unref(node->parts);
	g_ptr_array_unref(node->waiters);
	g_free(node);
}

static bool is_open(const Node *node)
{
	return node->ordered.entry->state == ENTRY_OPEN;
}

static char *name_key(const char *name)
{
	return g_strstrip(g_utf8_casefold(name + (*name == '#'), -1));
}

static void index_node(GHashTable *index, const char *name, Node *node)
{
	g_autofree char *key = name_key(name);
	Node *earlier = g_hash_table_lookup(index, key);
	if (!earlier)
		g_hash_table_insert(index, g_steal_pointer(&key), node);
	else if (name == node->ordered.entry->label || !earlier->ordered.entry->label)
		earlier->ambiguous = true;
}

/* Task Master calls subtask 2 of task 5 "5.2". */
static void index_steps(Graph *graph, Node *node)
{
	const ListEntry *entry = node->ordered.entry;
	EACH (const ListEntry, step, entry->steps) {
		if (!step->label)
			continue;
		g_autofree char *dotted = entry->label ? g_strjoin(".", entry->label, step->label, NULL) : NULL;
		if (dotted)
			g_hash_table_insert(graph->by_step, name_key(dotted), node);
		if (step->label[strspn(step->label, G_CSET_DIGITS)])
			g_hash_table_insert(graph->by_step, name_key(step->label), node);
	}
}

static void add_nodes(Graph *graph)
{
	EACH (const ListEntry, entry, graph->list->entries) {
		Node *node = g_new(Node, 1);
		*node = (Node){ .ordered = { entry, g_ptr_array_new() },
			        .position = graph->nodes->len,
			        .parts = g_ptr_array_new(),
			        .waiters = g_ptr_array_new() };
		g_ptr_array_add(graph->nodes, node);
		g_hash_table_insert(graph->by_entry, (void *)entry, node);
		if (entry->label)
			index_node(graph->by_label, entry->label, node);
		index_node(graph->by_title, entry->title, node);
		index_steps(graph, node);
	}
	EACH (Node, node, graph->nodes) {
		Node *whole = g_hash_table_lookup(graph->by_entry, node->ordered.entry->parent);
		if (whole)
			g_ptr_array_add(whole->parts, node);
	}
}

/* To wait for a group is to wait for all that is in it. */
static void link_nodes(Graph *graph, Node *node, Node *needed)
{
	if (++graph->links > MAX_LINKS)
		return;
	if (needed->ordered.entry->state == ENTRY_GROUP)
		EACH (Node, part, needed->parts)
			link_nodes(graph, node, part);
	if (!is_open(needed) || needed->last_waiter == node)
		return;
	needed->last_waiter = node;
	g_ptr_array_add(node->ordered.needs, (void *)needed->ordered.entry);
	g_ptr_array_add(needed->waiters, node);
	node->waiting++;
}

static Node *find_node(const Graph *graph, const char *key, bool *names_step)
{
	Node *node = g_hash_table_lookup(graph->by_label, key);
	if (!node)
		node = g_hash_table_lookup(graph->by_title, key);
	*names_step = !node;
	return node ? node : g_hash_table_lookup(graph->by_step, key);
}

/* `owner` is the node's entry, or one that it lies in: what a whole waits for, its parts wait for too. */
static bool depend_on(Graph *graph, Node *node, const ListEntry *owner, const char *name, GError **error)
{
	TaskList *list = graph->list;
	const ListEntry *entry = node->ordered.entry;
	g_autofree char *key = name_key(name);
	bool names_step = false;
	Node *needed = find_node(graph, key, &names_step);
	if (needed && !needed->ambiguous) {
		const ListEntry *other = needed->ordered.entry;
		bool is_loop =
		        other == entry && owner == entry && !names_step && list->unknown_dependency != UNKNOWN_IS_PROSE;
		bool is_family = entry_is_within(entry, other) || (owner != entry && entry_is_within(other, owner));
		if (is_loop || !is_family)
			link_nodes(graph, node, needed);
		if (other->state == ENTRY_DROPPED)
			line_set_add(&graph->on_dropped, entry->line);
		return true;
	}
	if (list->unknown_dependency == UNKNOWN_IS_PROSE || g_strv_contains(NOTHING, key))
		return true;
	if (!needed && strchr(name, ',')) {
		g_auto(GStrv) names = g_strsplit(name, ",", -1);
		EACH_STRING (part, names)
			if (!depend_on(graph, node, owner, part, error))
				return false;
		return true;
	}
	g_autofree char *shown = text_preview(name, MAX_SHOWN_BYTES);
	g_autofree char *who = text_preview(owner->label ? owner->label : owner->title, MAX_SHOWN_BYTES);
	g_autofree char *file = g_utf8_make_valid(owner->file ? owner->file : list->name, -1);
	g_autofree char *place = owner->line ? g_strdup_printf("%s:%zu", file, owner->line) : g_strdup(file);
	if (!needed && list->unknown_dependency == UNKNOWN_IS_OUTSIDE) {
		list_remark(list,
		            "warning: %s: \"%s\" depends on \"%s\", which is not in the list and is not waited for",
		            place, who, shown);
		return true;
	}
	return fail(error, EXIT_USAGE, "bad-list", "%s: \"%s\" depends on \"%s\", %s.", place, who, shown,
	            needed ? "and several entries have that name. Give each an id of its own"
	                   : "but no entry has that id or title. Correct it, or remove the dependency");
}

static bool waits_for(const Node *node, const ListEntry *entry)
{
	return g_ptr_array_find(node->ordered.needs, entry, NULL);
}

/* A whole comes after its parts. */
static bool link_node(Graph *graph, Node *node, GError **error)
{
	EACH (Node, part, node->parts)
		link_nodes(graph, node, part);
	for (const ListEntry *owner = node->ordered.entry; owner; owner = owner->parent)
		EACH (const char, name, owner->after)
			if (!depend_on(graph, node, owner, name, error))
				return false;
	if (graph->links > MAX_LINKS)
		return fail(error, EXIT_USAGE, "too-large", "%s has over %d dependencies. Split it.", graph->list->name,
		            MAX_LINKS);
	return true;
}

static int compare_nodes(const void *a, const void *b, G_GNUC_UNUSED void *data)
{
	const Node *one = a, *other = b;
	if (one->ordered.entry->priority != other->ordered.entry->priority)
		return one->ordered.entry->priority < other->ordered.entry->priority ? -1 : 1;
	return one->position < other->position ? -1 : one->position > other->position;
}

/* Moves the nodes out of the graph. */
static void place_nodes(const Graph *graph, GPtrArray *order)
{
	g_autoptr(GSequence) ready = g_sequence_new(NULL);
	EACH (Node, node, graph->nodes)
		if (is_open(node) && !node->waiting)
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

/* Each row of entries of one stage waits for the row before it. The links follow the order, so they make no cycle. */
static void link_stages(const GPtrArray *order)
{
	unsigned previous = 0, current = 0; /* where the two rows begin */
	for (unsigned i = 1; i < order->len; i++) {
		Node *node = order->pdata[i];
		size_t stage = node->ordered.entry->stage;
		if (stage != ((Node *)order->pdata[current])->ordered.entry->stage ||
		    (stage && i - current == MAX_STAGE_WIDTH)) {
			previous = MAX(current, i - MIN(i, MAX_STAGE_WIDTH));
			current = i;
		}
		for (unsigned j = previous; j < current; j++) {
			const ListEntry *earlier = ((Node *)order->pdata[j])->ordered.entry;
			if (!waits_for(node, earlier))
				g_ptr_array_add(node->ordered.needs, (void *)earlier);
		}
	}
}

static const Node *first_unplaced_need(const Graph *graph, const Node *node)
{
	EACH (const ListEntry, entry, node->ordered.needs) {
		const Node *needed = g_hash_table_lookup(graph->by_entry, entry);
		if (needed->waiting)
			return needed;
	}
	g_assert_not_reached();
}

/* What could not be placed waits for something else that could not, so a walk from it runs into a cycle. */
static void report_cycle(const Graph *graph, const Node *node, GError **error)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	while (g_hash_table_add(seen, (void *)node))
		node = first_unplaced_need(graph, node);
	g_autoptr(GString) chain = g_string_new(NULL);
	const Node *at = node;
	for (int i = 0; i == 0 || at != node; i++, at = first_unplaced_need(graph, at))
		if (i <= MAX_SHOWN_CYCLE)
			g_string_append_printf(chain, "%s -> ", i < MAX_SHOWN_CYCLE ? at->ordered.entry->id : "...");
	error_set(error, EXIT_USAGE, "bad-list", "%s:%zu: the dependencies form a cycle: %s%s. Remove one of them.",
	          graph->list->name, MAX(node->ordered.entry->line, 1), chain->str, node->ordered.entry->id);
}

static void remark_on_order(Graph *graph, const GPtrArray *order)
{
	LineSet empty_groups = { 0 };
	EACH (const ListEntry, entry, graph->list->entries) {
		const Node *node = g_hash_table_lookup(graph->by_entry, entry);
		if (entry->is_open_epic && node->parts->len == 0)
			line_set_add(&empty_groups, entry->line);
	}
	list_warn(graph->list, &empty_groups, "open epics that no entry names as its parent are left out");
	list_warn(graph->list, &graph->on_dropped,
	          "tasks that depend on a cancelled or deferred entry are taken without it");
	for (unsigned i = 1; i < order->len; i++) {
		const Node *earlier = order->pdata[i - 1], *later = order->pdata[i];
		if (earlier->position > later->position &&
		    earlier->ordered.entry->priority < later->ordered.entry->priority)
			list_remark(graph->list, "The tasks go by their priority, and not in the order of the file.");
	}
}

GPtrArray *list_order(TaskList *list, GError **error)
{
	g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(node_free);
	g_autoptr(GHashTable) by_entry = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) by_label = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_title = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GHashTable) by_step = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	Graph graph = { list, nodes, by_entry, by_label, by_title, by_step };
	add_nodes(&graph);
	EACH (Node, node, nodes)
		if (is_open(node) && !link_node(&graph, node, error))
			return NULL;
	g_autoptr(GPtrArray) order = g_ptr_array_new_with_free_func(node_free);
	place_nodes(&graph, order);
	for (size_t i = 0; i < nodes->len; i++) {
		const Node *node = nodes->pdata[i];
		if (node && is_open(node)) {
			report_cycle(&graph, node, error);
			return NULL;
		}
	}
	link_stages(order);
	remark_on_order(&graph, order);
	return g_steal_pointer(&order);
}
