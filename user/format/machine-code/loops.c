// SPDX-License-Identifier: GPL-2.0-only
/*
 * A jump backwards need not be a loop: compilers put rare paths at the end, and jump back from there. So
 * the instructions that nothing leads to are removed from the graph for as long as there are any, and then
 * those that lead nowhere. What remains is the loops, and the paths from one to the next.
 */

#include "format/machine-code/loops.h"
#include "base/search.h"

struct edge {
	u32 from;
	u32 to;
};

static void add_edge(GArray *edges, u32 from, u32 to)
{
	struct edge edge = { from, to };

	g_array_append_val(edges, edge);
}

/* An indirect jump leads to a further node, and that to all code that nothing else leads to. */
static GArray *find_edges(const GArray *instructions, u64 addr)
{
	const struct instruction *all = (const void *)instructions->data;
	u32 count = instructions->len;
	const struct instruction *last = &all[count - 1];
	GArray *edges = g_array_new(FALSE, FALSE, sizeof(struct edge));
	bool *is_reached = g_new0(bool, count + 1);

	for (u32 i = 0; i < count; i++) {
		enum flow flow = all[i].flow;

		if (flow != FLOW_JUMP && flow != FLOW_END && i + 1 < count)
			add_edge(edges, i, i + 1);
		if (flow != FLOW_JUMP && flow != FLOW_BRANCH)
			continue;
		if (all[i].target - addr < last->offset + last->size)
			add_edge(edges, i,
				 machine_code_index(instructions,
						    all[i].target - addr));
		else if (!all[i].target && !all[i].slot)
			add_edge(edges, i, count);
	}
	for (guint i = 0; i < edges->len; i++)
		is_reached[g_array_index(edges, struct edge, i).to] = true;
	for (u32 i = 1; i < count; i++) {
		if (!is_reached[i])
			add_edge(edges, count, i);
	}
	g_free(is_reached);
	return edges;
}

static int compare_sources(const void *a, const void *b)
{
	return COMPARE(((const struct edge *)a)->from,
		       ((const struct edge *)b)->from);
}

/* Removes the nodes that no cycle leads to. */
static void peel(GArray *all, u32 nodes, bool *remains)
{
	const struct edge *edges = (const void *)all->data;
	u32 *entries = g_new0(u32, nodes), *queue = g_new(u32, nodes);
	u32 queued = 0;

	g_array_sort(all, compare_sources);
	for (guint i = 0; i < all->len; i++)
		entries[edges[i].to]++;
	for (u32 node = 0; node < nodes; node++) {
		if (!entries[node])
			queue[queued++] = node;
	}
	while (queued) {
		u32 node = queue[--queued];

		remains[node] = false;
		for (size_t i = COUNT_UP_TO(all->len, j, edges[j].from, node);
		     i-- && edges[i].from == node;) {
			if (!--entries[edges[i].to])
				queue[queued++] = edges[i].to;
		}
	}
	g_free(queue);
	g_free(entries);
}

bool *machine_code_find_loops(const GArray *instructions, u64 addr)
{
	g_autoptr(GArray) edges = find_edges(instructions, addr);
	u32 nodes = instructions->len + 1;
	bool *remains = memset(g_new(bool, nodes), true, nodes);

	peel(edges, nodes, remains);
	for (guint i = 0; i < edges->len; i++) {
		struct edge *edge = &g_array_index(edges, struct edge, i);

		*edge = (struct edge){ edge->to, edge->from };
	}
	peel(edges, nodes, remains);
	return remains;
}
