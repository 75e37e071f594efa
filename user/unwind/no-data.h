/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_NO_DATA_H
#define JITPROF_UNWIND_NO_DATA_H

#include "unwind/walk.h"

/* Unwinds x86-64 frames that have no unwind data, and whose frame pointer may skip a caller. */

enum no_data_step {
	NO_DATA_FRAME_POINTER, /* the frame pointer leads to the caller */
	NO_DATA_STEPPED,
	/* On-stack replacement left this frame, which repeats its callee and is not shown. */
	NO_DATA_REPLACED,
	NO_DATA_LOST,
	NO_DATA_UNREAD, /* the frame pointer is in doubt, and the code cannot be read */
};

/* With NO_DATA_STEPPED and NO_DATA_REPLACED, @frame has been replaced with its caller. */
enum no_data_step no_data_step(const struct walk_space *space,
			       struct unwind_stack *stack,
			       struct unwind_frame *frame);

#endif
