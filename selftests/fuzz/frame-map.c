// SPDX-License-Identifier: GPL-2.0-only
/* The input is x86-64 code without unwind data. */

#include "lib/harness.h"
#include "unwind/frame-map.h"

#define START 0x1000

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(u64));
	struct frame_map *map = frame_map_create(data, size, START, starts);

	for (u64 addr = START - 1; addr <= START + size; addr++)
		g_free(frame_map_rule(map, addr));
	frame_map_destroy(map);
	return 0;
}
