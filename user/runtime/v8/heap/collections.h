/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_HEAP_COLLECTIONS_H
#define JITPROF_RUNTIME_V8_HEAP_COLLECTIONS_H

#include "runtime/v8/heap/heap.h"

/*
 * Follows the full collections of one isolate, which is the main thread's or a worker's instance
 * of V8. Only a full collection moves or frees code, bytecode and the objects that describe them.
 * None of these functions needs the heap's layout.
 */

/* A time in which no full collection ran. */
struct v8_quiet {
	u64 serial; /* counts from 1; 0 for none */
	u64 from;
	u64 until;
};

struct v8_collections {
	u64 addr; /* of V8's counters */
	u64 identity; /* a random number that differs between isolates */
	u32 count;
	u64 serials;
	u64 looked; /* when the counters were last read */
	bool is_gone; /* the isolate has ended */
	struct v8_quiet current;
	struct v8_quiet previous;
};

/*
 * These return the address of an isolate's counters, or 0. The first takes the value that V8's
 * code keeps in its root register. The second needs no sample, but finds only the main thread's
 * isolate, and only with some allocators.
 */
u64 v8_counters_of_root(struct v8_heap *heap, u64 root);
u64 v8_counters_of_main_thread(struct v8_heap *heap);

/* Reads the counters, and extends or ends the current quiet time. */
void v8_collections_look(struct v8_collections *all, struct v8_heap *heap);
/* Whether @time is known to be in the quiet time of @serial. */
bool v8_was_quiet(const struct v8_collections *all, u64 serial, u64 time);

#endif /* JITPROF_RUNTIME_V8_HEAP_COLLECTIONS_H */
