/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_VM_HEAPS_H
#define JITPROF_RUNTIME_HOTSPOT_VM_HEAPS_H

#include "runtime/hotspot/vm/tables.h"

/*
 * Finds code in the JVM's code cache. The cache consists of heaps of segments, and each piece of
 * code is a blob.
 */

/* Fails while the JVM has not yet created its heaps. */
bool hotspot_read_heaps(struct hotspot *vm);
const struct hotspot_heap *hotspot_heap_at(const struct hotspot *vm, u64 addr);
/* Returns the address of the blob that holds @addr, or 0. */
u64 hotspot_blob_at(const struct hotspot *vm, u64 addr);
/* Returns the first blob that begins after @addr and before @end, or 0. */
u64 hotspot_blob_after(const struct hotspot *vm, u64 addr, u64 end);
/*
 * hotspot_blob_at() and hotspot_blob_after() also find blobs that have been freed. @blob may be 0.
 */
bool hotspot_blob_is_in_use(const struct hotspot *vm, u64 blob);

/* Returns where the instructions of @blob end, including the stubs that follow a method. */
static inline u64 hotspot_code_end(u64 blob, u64 data_offset, u64 blob_size)
{
	return blob + (data_offset < blob_size ? data_offset : blob_size);
}

/* The same, with the two fields read from the JVM. */
u64 hotspot_blob_code_end(const struct hotspot *vm, u64 blob);

/* Returns the compiler for a method's compilation level, or NULL for a native method's wrapper. */
static inline const char *hotspot_tier(u64 level)
{
	return level >= 4 ? "C2" : level ? "C1" : NULL;
}

static inline bool hotspot_is_baseline(u64 level)
{
	return level && level < 4;
}

#endif
