/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_SOURCE_FRAME_H
#define JITPROF_SYMBOLS_SOURCE_FRAME_H

#include "base/types.h"

/* Compilers inline far less deeply than this. */
#define SOURCE_FRAMES_MAX 256

/*
 * One of the functions that an instruction belongs to. An instruction has one frame for its compiled
 * function, and then one for each inlined call, from the outermost on.
 */
struct source_frame {
	u64 key; /* the same for each instruction of that function, or of that inlined call */
	const char *name;
	const char *file;
	u32 line; /* of the instruction, or of the next frame's call; or 0 */
};

#endif
