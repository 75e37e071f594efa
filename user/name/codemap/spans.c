// SPDX-License-Identifier: GPL-2.0-only
/*
 * A segment tree over addresses. A span is listed in the few nodes that cover
 * it exactly, and each list is in order of time. A search takes the latest
 * span from each node above the address, so it costs O(log^2 n) however the
 * spans overlap, and samples may be named in any order.
 */

#include "base/clock.h"
#include "base/search.h"
#include "base/sort.h"
#include "name/codemap/spans.h"

struct entry {
	struct span span;
	guint order; /* breaks ties in time */
};

void spans_init(struct spans *spans)
{
	*spans = (struct spans){ .all = g_ptr_array_new() };
}

void spans_drop_index(struct spans *spans)
{
	g_clear_pointer(&spans->bounds, g_array_unref);
	g_clear_pointer(&spans->firsts, g_free);
	g_clear_pointer(&spans->lists, g_free);
}

void spans_exit(struct spans *spans)
{
	spans_drop_index(spans);
	g_ptr_array_unref(spans->all);
	arena_exit(&spans->arena);
}

/* Add all spans before the first search. The caller may lower the result's @until. */
struct span *spans_add(struct spans *spans, u64 start, u64 size, u64 from,
		       const void *value)
{
	struct entry *entry = arena_alloc(&spans->arena, sizeof(*entry));

	entry->span =
		(struct span){ start, start + size, from, TIME_NEVER, value };
	entry->order = spans->all->len;
	g_ptr_array_add(spans->all, entry);
	return &entry->span;
}

/* Has @span break ties in time as if it had been added after @rank others. */
void span_set_rank(struct span *span, u32 rank)
{
	((struct entry *)span)->order = rank;
}

static int compare_spans(const struct span *a, const struct span *b)
{
	return COMPARE(a->from, b->from) ?:
		       COMPARE(((const struct entry *)a)->order,
			       ((const struct entry *)b)->order);
}

static int compare_pointers(const void *a, const void *b, void *unused)
{
	return compare_spans(*(struct span *const *)a,
			     *(struct span *const *)b);
}

/* Sorts @spans->all by time, so that each span hides the spans before it. */
void spans_sort(struct spans *spans)
{
	sort_mostly_sorted(spans->all->pdata, spans->all->len, sizeof(void *),
			   compare_pointers, NULL);
}

static int compare_bounds(const void *a, const void *b)
{
	return COMPARE(*(const u64 *)a, *(const u64 *)b);
}

/* Leaf i is node len + i, and covers the addresses from bound i up to the next bound. */
static size_t bounds_up_to(const struct spans *spans, u64 addr)
{
	const u64 *bounds = (const u64 *)spans->bounds->data;

	return COUNT_UP_TO(spans->bounds->len, i, bounds[i], addr);
}

static void collect_bounds(struct spans *spans)
{
	GArray *bounds = g_array_new(FALSE, FALSE, sizeof(u64));
	guint kept = 0;
	u64 *values;

	for (guint i = 0; i < spans->all->len; i++) {
		const struct span *span = spans->all->pdata[i];

		g_array_append_val(bounds, span->start);
		g_array_append_val(bounds, span->end);
	}
	sort_array(bounds, compare_bounds);

	values = (u64 *)bounds->data;
	for (guint i = 0; i < bounds->len; i++) {
		if (!kept || values[i] != values[kept - 1])
			values[kept++] = values[i];
	}
	spans->bounds = g_array_set_size(bounds, kept);
}

static void visit(struct spans *spans, size_t node, const struct span *span)
{
	if (spans->lists)
		spans->lists[--spans->firsts[node]] = span;
	else
		spans->firsts[node]++;
}

/* A span covers the leaves from node @low to just before node @high. */
struct leaves {
	guint low;
	guint high;
};

/* Code mostly lies directly after the code before it, so a bound is first sought at @hint and next to that. */
static guint leaf_at(const struct spans *spans, u64 bound, guint hint)
{
	const u64 *bounds = (const u64 *)spans->bounds->data;
	guint len = spans->bounds->len;

	for (guint i = hint - len; i < len && i <= hint - len + 1; i++) {
		if (bounds[i] == bound)
			return len + i;
	}
	return len + bounds_up_to(spans, bound) - 1;
}

static struct leaves *find_leaves(const struct spans *spans)
{
	struct leaves *leaves = g_new(struct leaves, spans->all->len);
	guint last = spans->bounds->len;

	for (guint i = 0; i < spans->all->len; i++) {
		const struct span *span = spans->all->pdata[i];

		leaves[i].low = leaf_at(spans, span->start, last);
		leaves[i].high = leaf_at(spans, span->end, leaves[i].low);
		last = leaves[i].high;
	}
	return leaves;
}

/* Visits the latest span first, because the lists are filled from their ends. */
static void visit_all(struct spans *spans, const struct leaves *leaves)
{
	for (guint i = spans->all->len; i--;) {
		const struct span *span = spans->all->pdata[i];

		for (size_t low = leaves[i].low, high = leaves[i].high;
		     low < high; low /= 2, high /= 2) {
			if (low % 2)
				visit(spans, low++, span);
			if (high % 2)
				visit(spans, --high, span);
		}
	}
}

/* Counts the lists' lengths, then fills them, leaving @firsts at their starts. */
static void build_index(struct spans *spans)
{
	struct leaves *leaves;
	size_t nodes;

	spans_sort(spans);
	collect_bounds(spans);
	leaves = find_leaves(spans);
	nodes = 2 * (size_t)spans->bounds->len;
	spans->firsts = g_new0(guint, nodes + 1);

	visit_all(spans, leaves);
	for (size_t node = 1; node <= nodes; node++)
		spans->firsts[node] += spans->firsts[node - 1];
	spans->lists = g_new(const struct span *, spans->firsts[nodes] + 1);
	visit_all(spans, leaves);
	g_free(leaves);
}

/*
 * Returns the latest span at @addr that has begun by @time, even if it has ended, or NULL. Narrows
 * @same to the times that give the same span, in the same state of having ended or not.
 */
const struct span *spans_find(struct spans *spans, u64 addr, u64 time,
			      struct window *same)
{
	const struct span *latest = NULL;
	size_t leaf;

	if (!spans->bounds)
		build_index(spans);
	leaf = bounds_up_to(spans, addr);
	if (!leaf)
		return NULL;

	for (size_t node = spans->bounds->len + leaf - 1; node; node /= 2) {
		const struct span **list = spans->lists + spans->firsts[node];
		size_t length = spans->firsts[node + 1] - spans->firsts[node];
		size_t n = COUNT_UP_TO(length, i, list[i]->from, time);

		if (n < length)
			same->until = MIN(same->until, list[n]->from);
		if (n && (!latest || compare_spans(list[n - 1], latest) > 0))
			latest = list[n - 1];
	}

	if (latest && time < latest->until) {
		same->from = MAX(same->from, latest->from);
		same->until = MIN(same->until, latest->until);
	} else if (latest) {
		same->from = MAX(same->from, MAX(latest->from, latest->until));
	}
	return latest;
}
