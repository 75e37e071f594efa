/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_VIRTUAL_THREADS_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_VIRTUAL_THREADS_H

#include <glib.h>

#include "runtime/hotspot/vm/objects.h"

/*
 * When a virtual thread goes on after it was parked, HotSpot brings only its innermost frames back
 * to the stack of the carrier thread. The last of those returns to a stub, the return barrier, and
 * the older frames are still on the heap, in objects that are called chunks.
 */

/* Where the objects that hold the frames have their fields. */
struct chunk_layout {
	u32 newest; /* in the continuation */
	u32 older;
	u32 top; /* these two count words from @frames */
	u32 bottom;
	u32 frames;
};

struct virtual_threads {
	u64 last_seen; /* when a sample last had frames on the heap, or 0 */
	bool can_follow;
	struct chunk_layout layout;
	struct hotspot_objects objects;
	u64 entry_pc; /* in the method through which a carrier enters a virtual thread */

	u64 collections;
	u64 quiet_since; /* no collection has begun since this time */
	GArray *addresses; /* the result of the last call of heap_frames_read() */
};

static inline void virtual_threads_init(struct virtual_threads *threads)
{
	*threads = (struct virtual_threads){
		.addresses = g_array_new(FALSE, FALSE, sizeof(u64))
	};
}

static inline void virtual_threads_exit(struct virtual_threads *threads)
{
	g_array_unref(threads->addresses);
}

#endif
