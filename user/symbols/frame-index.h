/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_FRAME_INDEX_H
#define JITPROF_SYMBOLS_FRAME_INDEX_H

#include "symbols/binary.h"

/* The index of a file's unwind tables, .eh_frame_hdr. It outlives stripping, and tells where each function is. */
struct frame_index {
	u32 count; /* of functions; 0 if the file has no index that we can read */
	const struct index_entry *entries;
	u64 address; /* of the index */
	Elf_Data *frames; /* the tables themselves, .eh_frame, even without an index; or NULL */
	u64 frames_address;
};

/* The addresses are the file's own. The size is 0 if there is no such function. */
struct function_bounds {
	u64 start;
	u64 size;
};

/* The index lasts as long as @binary. Each call reads it anew. */
struct frame_index frame_index_of(const struct binary *binary);
/* The functions are in order of address. */
struct function_bounds frame_index_nth(const struct frame_index *index,
				       u32 nth);
struct function_bounds frame_index_find(const struct frame_index *index,
					u64 address);

#endif
