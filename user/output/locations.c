// SPDX-License-Identifier: GPL-2.0-only

#include "output/locations.h"

GArray *locations_create(void)
{
	return g_array_new(FALSE, FALSE, sizeof(struct location));
}

bool locations_of(const struct stack *stack, u32 max, GArray *locations)
{
	static const struct function cut_function = { NAME_CUT, "", "",
						      .label = NAME_CUT };
	static const struct frame cut_frame = { &cut_function,
						.type = FRAME_UNKNOWN };
	static const struct frame *const cut_frames[] = { &cut_frame };
	static const struct location cut = { cut_frames, 1 };
	bool is_too_deep;

	g_array_set_size(locations, 0);
	for (u32 first = 0; first < stack->depth;) {
		struct location location = { stack->frames + first,
					     stack_skip_inlined(stack, first) +
						     1 - first };

		g_array_append_val(locations, location);
		first += location.count;
	}
	is_too_deep = locations->len + stack->cut > max;
	if (is_too_deep)
		g_array_set_size(locations, max - 1);
	if (is_too_deep || stack->cut)
		g_array_append_val(locations, cut);
	return is_too_deep;
}

GHashTable *location_table_create(void)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
				     (GDestroyNotify)g_bytes_unref, NULL);
}

GBytes *location_key(struct location location)
{
	return g_bytes_new_static(location.frames,
				  location.count * sizeof(struct frame *));
}
