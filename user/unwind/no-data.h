/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_NO_DATA_H
#define JITPROF_UNWIND_NO_DATA_H

#include "unwind/walk.h"

/* x86-64's frames that have no unwind data, and whose frame pointer would lead astray. */

enum no_data_step {
	NO_DATA_FRAME_POINTER, /* that leads to the caller */
	NO_DATA_STEPPED,
	NO_DATA_REPLACED, /* the frame is that of its callee again, and is not to be shown */
	NO_DATA_LOST,
	NO_DATA_UNREAD, /* the frame pointer is in doubt, and the code cannot be read */
};

/* For the second and third result, it has made @frame its caller. */
enum no_data_step no_data_step(const struct walk_space *space,
			       struct unwind_stack *stack,
			       struct unwind_frame *frame);

#endif
