// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/hotspot/frames/variables.h"

#define SIZE_MAX_SEARCHED (8U << 20)

u64 variables_find(const struct hotspot *vm, const struct variables *variables,
		   bool (*is_wanted)(void *context, u64 value), void *context)
{
	size_t count = MIN(variables->size, SIZE_MAX_SEARCHED) / sizeof(u64);
	g_autofree u64 *values = g_new(u64, count);

	if (!hotspot_read(vm, variables->start, values, count * sizeof(u64)))
		return 0;
	for (size_t i = count; i--;) {
		if (values[i] && is_wanted(context, values[i]))
			return variables->start + i * sizeof(u64);
	}
	return 0;
}
