/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JFR_HEADER_H
#define JITPROF_FORMAT_JFR_HEADER_H

#include "base/types.h"

#define JFR_MAGIC "FLR"
#define JFR_MAJOR_VERSION 2

#define JFR_CHUNK_VARINTS 1
#define JFR_CHUNK_FINAL 2

/* The start of a chunk. It is big-endian, and its offsets count from its own start. */
struct jfr_header {
	char magic[4];
	u16 major;
	u16 minor;
	u64 size;
	u64 checkpoint_offset;
	u64 metadata_offset;
	u64 wall_time;
	u64 duration;
	u64 start_ticks;
	u64 ticks_per_second;
	u32 flags; /* the top byte is a state, 0 when finished */
} __attribute__((packed));

#endif
