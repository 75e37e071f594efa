/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_SORT_H
#define JITPROF_BASE_SORT_H

#include <glib.h>

/*
 * Stable, and about linear for what is mostly in order, as records by their times are. It
 * copies what is out of order: at worst, seven times the items' size.
 */
void sort_mostly_sorted(void *items, size_t count, size_t size,
			GCompareDataFunc compare, void *context);

/* The same, with a function that takes no context. */
void sort_array(GArray *array, GCompareFunc compare);

#endif /* JITPROF_BASE_SORT_H */
