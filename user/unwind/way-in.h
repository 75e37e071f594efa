/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_WAY_IN_H
#define JITPROF_UNWIND_WAY_IN_H

#include "unwind/way-out.h"

/*
 * Works out the frame pointer of a function whose registers are unknown, by following the function's
 * instructions from its start. Only x86-64 is supported.
 *
 * Returns how many bytes the frame pointer lies above the stack pointer at @pc, in the function of @size bytes
 * at @start. Returns -1 unless that distance is the same on every path, as after alloca().
 */
s64 way_in_frame_pointer(read_code_fn *read, void *context, u64 start, u64 size,
			 u64 pc);

#endif
