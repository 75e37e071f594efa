/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_STACKS_H
#define JITPROF_NAME_STACKS_H

#include "name/frames.h"

/* What @stack must have room for: half for addresses, and half for inlined frames. */
#define STACK_DEPTH_MAX (1U << 19)

u32 stack_name(struct stack *stack, struct namer *namer, struct space *space,
	       const struct jitprof_sample_record *sample, u32 max_frames,
	       struct quality *quality);

#endif /* JITPROF_NAME_STACKS_H */
