/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_SORT_H
#define JITPROF_BASE_SORT_H

#include <glib.h>

/*
 * A stable sort that takes about linear time for input that is mostly in order, such as records
 * by time. It copies the items that are out of order, which at worst takes seven times the size
 * of the input.
 */
void sort_mostly_sorted(void *items, size_t count, size_t size,
			GCompareDataFunc compare, void *context);

/* The same, with a function that takes no context. */
void sort_array(GArray *array, GCompareFunc compare);

#endif /* JITPROF_BASE_SORT_H */
