// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>

#include "base/sort.h"

struct order {
	size_t size;
	GCompareDataFunc compare;
	void *context;
};

/* Moves each item that is less than an earlier item to @aside. Returns how many items stay. */
static size_t set_aside(const struct order *order, char *items, size_t count,
			GArray *aside)
{
	size_t size = order->size;
	char *last = items;

	for (char *item = items + size; item < items + count * size;
	     item += size) {
		if (order->compare(last, item, order->context) > 0) {
			g_array_append_vals(aside, item, 1);
			continue;
		}
		last += size;
		if (last != item)
			memcpy(last, item, size);
	}
	return count - aside->len;
}

/*
 * Merges @aside back into @items, from the end. Of two equal items, the item that was set aside
 * came later.
 */
static void put_back(const struct order *order, char *items, size_t stayed,
		     const GArray *aside)
{
	size_t size = order->size;

	for (size_t left = aside->len; left; left--) {
		const char *item = aside->data + (left - 1) * size;
		size_t end = stayed;

		while (stayed && order->compare(items + (stayed - 1) * size,
						item, order->context) > 0)
			stayed--;
		memmove(items + (stayed + left) * size, items + stayed * size,
			(end - stayed) * size);
		memcpy(items + (stayed + left - 1) * size, item, size);
	}
}

/* NOLINTNEXTLINE(misc-no-recursion): each level has at most 7/8 of the last */
void sort_mostly_sorted(void *items, size_t count, size_t size,
			GCompareDataFunc compare, void *context)
{
	struct order order = { size, compare, context };
	g_autoptr(GArray) aside = NULL;
	size_t stayed;

	if (count < 2)
		return;
	aside = g_array_new(FALSE, FALSE, size);
	stayed = set_aside(&order, items, count, aside);
	if (stayed > count / 8)
		sort_mostly_sorted(aside->data, aside->len, size, compare,
				   context);
	else
		g_array_sort_with_data(aside, compare, context);
	put_back(&order, items, stayed, aside);
}

static int compare_plainly(const void *a, const void *b, void *compare)
{
	return ((GCompareFunc)compare)(a, b);
}

void sort_array(GArray *array, GCompareFunc compare)
{
	sort_mostly_sorted(array->data, array->len,
			   g_array_get_element_size(array), compare_plainly,
			   compare);
}
