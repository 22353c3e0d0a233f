#include "view/graph.h"

#include "base/text.h"
#include "view/markup.h"
#include "view/wording.h"

enum {
	MOST_NODES = 400,
	MOST_EDGES = 2000,
	LABEL_BYTES = 26,
	/* In pixels. */
	CHARACTER_WIDTH = 7,
	NODE_PADDING = 38,
	NODE_HEIGHT = 26,
	ROW_HEIGHT = 38,
	COLUMN_GAP = 40,
	ARROW_LENGTH = 6,
	MARGIN = 2,
};

typedef struct {
	const StatusTask *task;
	GPtrArray *after; /* GraphNode: what it depends on */
	bool connected;   /* it has an edge */
	bool ranked;      /* `column` is set */
	int column, row;
	int left, width;
	double wanted_row; /* the mean row of `after` */
} GraphNode;

static void node_free(void *data)
{
	GraphNode *node = data;
	g_ptr_array_unref(node->after);
	g_free(node);
}

static GPtrArray *nodes_of(const GPtrArray *tasks)
{
	GPtrArray *nodes = g_ptr_array_new_with_free_func(node_free);
	g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
	EACH (StatusTask, task, tasks) {
		GraphNode *node = g_memdup2(&(GraphNode){ task, g_ptr_array_new() }, sizeof *node);
		g_ptr_array_add(nodes, node);
		g_hash_table_insert(by_id, task->id, node);
	}
	EACH (GraphNode, node, nodes)
		EACH_STRING (id, node->task->depends_on) {
			GraphNode *before = g_hash_table_lookup(by_id, id);
			g_ptr_array_add(node->after, before);
			node->connected = before->connected = true;
		}
	return nodes;
}

static int rank(GraphNode *node)
{
	if (node->ranked)
		return node->column;
	node->ranked = true;
	EACH (GraphNode, before, node->after) {
		int next = rank(before) + 1;
		node->column = MAX(node->column, next);
	}
	return node->column;
}

static char *label_of(const GraphNode *node)
{
	return text_clip(node->task->id, LABEL_BYTES);
}

static int by_wanted_row(const void *a, const void *b)
{
	double first = (*(GraphNode *const *)a)->wanted_row, second = (*(GraphNode *const *)b)->wanted_row;
	return (first > second) - (first < second);
}

static int count_rows(const GPtrArray *nodes)
{
	int rows = 0;
	EACH (GraphNode, node, nodes)
		rows = MAX(rows, node->row + 1);
	return rows;
}

/* Puts each node of a column as near as it can be to those before it, and returns the column's width. */
static int lay_out_column(const GPtrArray *nodes, int column, int left)
{
	g_autoptr(GPtrArray) members = g_ptr_array_new();
	int width = 0, free_row = 0, rows = count_rows(nodes);
	EACH (GraphNode, node, nodes) {
		if (!node->connected || rank(node) != column)
			continue;
		g_autofree char *label = label_of(node);
		width = MAX(width, (int)strlen(label) * CHARACTER_WIDTH + NODE_PADDING);
		EACH (GraphNode, before, node->after)
			node->wanted_row += (double)before->row / node->after->len;
		g_ptr_array_add(members, node);
	}
	g_ptr_array_sort(members, by_wanted_row);
	/* The lowest row that leaves room for the remaining nodes without making the graph taller. */
	int lowest = rows - (int)members->len;
	EACH (GraphNode, node, members) {
		node->row = MAX(free_row, MIN((int)(node->wanted_row + 0.01), lowest));
		lowest++;
		node->left = left;
		node->width = width;
		free_row = node->row + 1;
	}
	return width;
}

static int middle_of(const GraphNode *node)
{
	return MARGIN + node->row * ROW_HEIGHT + NODE_HEIGHT / 2;
}

static void put_curve(GString *out, int from_x, int from_y, int to_x, int to_y)
{
	int between = (from_x + to_x) / 2;
	html_put(out, "C%d %d %d %d %d %d", between, from_y, between, to_y, to_x, to_y);
}

/* An edge that skips a column runs between two rows, so that it seems to touch no node on its way. */
static void put_edge(GString *out, const GraphNode *from, const GraphNode *to)
{
	int x = from->left + from->width, y = middle_of(from);
	html_put(out, "<path class=\"edge\" d=\"M%d %d", x, y);
	if (to->column > from->column + 1) {
		int lane = y + (to->row < from->row ? -ROW_HEIGHT : ROW_HEIGHT) / 2;
		put_curve(out, x, y, x + COLUMN_GAP - ARROW_LENGTH, lane);
		x = to->left - COLUMN_GAP;
		y = lane;
		html_put(out, "H%d", x);
	}
	put_curve(out, x, y, to->left - ARROW_LENGTH, middle_of(to));
	html_put(out, "\"/>\n");
}

static void put_node(GString *out, const Status *status, const GraphNode *node)
{
	Badge badge = badge_of_task(status, node->task);
	g_autofree char *label = label_of(node);
	html_put(out, "<g class=\"node %s\" transform=\"translate(%d %d)\"><title>%s: %s</title>",
	         html_class(badge.tone), node->left, middle_of(node), node->task->id, badge.word);
	if (node->after->len)
		html_put(out, "<path d=\"M0 0l-%d -4v8z\"/>", ARROW_LENGTH + 1);
	html_put(out, "<rect y=\"-%d\" width=\"%d\" height=\"%d\" rx=\"6\"/>", NODE_HEIGHT / 2, node->width,
	         NODE_HEIGHT);
	html_put(out, "<text x=\"9\" y=\"4\"><tspan>%s</tspan> %s</text></g>\n", badge.mark, label);
}

static void put_connected(GString *out, const Status *status, const GPtrArray *nodes)
{
	int left = MARGIN;
	for (int column = 0, width = 0; (width = lay_out_column(nodes, column, left)); column++)
		left += width + COLUMN_GAP;
	if (left == MARGIN)
		return;
	html_put(out,
	         "<div class=\"graph\" tabindex=\"0\"><svg width=\"%d\" height=\"%d\" role=\"img\" aria-label=\"The "
	         "task graph\">\n",
	         left - COLUMN_GAP + MARGIN, count_rows(nodes) * ROW_HEIGHT);
	EACH (GraphNode, node, nodes)
		EACH (GraphNode, before, node->after)
			put_edge(out, before, node);
	EACH (GraphNode, node, nodes)
		if (node->connected)
			put_node(out, status, node);
	html_put(out, "</svg></div>\n");
}

static void put_unconnected(GString *out, const Status *status, const GPtrArray *nodes)
{
	html_put(out, "<div class=\"chips\">");
	EACH (GraphNode, node, nodes) {
		Badge badge = badge_of_task(status, node->task);
		if (!node->connected)
			html_put(out, "<span class=\"chip %s\" title=\"%s\"><b>%s</b> %s</span>",
			         html_class(badge.tone), badge.word, badge.mark, node->task->id);
	}
	html_put(out, "</div>\n");
}

void graph_put(GString *out, const Status *status)
{
	const GPtrArray *tasks = status->tasks;
	size_t edges = 0;
	EACH (StatusTask, task, tasks)
		edges += strings_count(task->depends_on);
	if (tasks->len > MOST_NODES || edges > MOST_EDGES) {
		html_put(out,
		         "<p class=\"note\">The graph, of %d tasks and %d dependencies, is too large to draw.</p>\n",
		         (int)tasks->len, (int)edges);
	} else if (tasks->len > 1) {
		g_autoptr(GPtrArray) nodes = nodes_of(tasks);
		put_connected(out, status, nodes);
		put_unconnected(out, status, nodes);
	}
}
