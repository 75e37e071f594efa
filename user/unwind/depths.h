/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_DEPTHS_H
#define JITPROF_UNWIND_DEPTHS_H

#include <stdint.h>

#include "unwind/x86-decoder.h"

/*
 * Follows the stack pointer and the frame pointer through x86-64 instructions. A depth is in bytes below the
 * stack pointer at the function's start.
 */

#define DEPTH_UNKNOWN INT32_MIN

/* The depths before an instruction */
struct depths {
	s32 stack;
	s32 frame;
	/* Where a loop that touches each page of a large frame will leave the stack pointer */
	s32 probe;
};

#define DEPTHS_AT_START ((struct depths){ 0, DEPTH_UNKNOWN, DEPTH_UNKNOWN })

struct depths depths_after(const struct x86_instruction *instruction,
			   struct depths before);

/* For an instruction that two paths lead to. */
static inline s32 depth_join(s32 depth, s32 other)
{
	return depth == other ? depth : DEPTH_UNKNOWN;
}

#endif
