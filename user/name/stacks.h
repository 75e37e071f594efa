/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_STACKS_H
#define JITPROF_NAME_STACKS_H

#include "name/frames.h"

void stack_name(struct stack *stack, struct namer *namer, struct space *space,
		const struct jitprof_sample_record *sample, u32 max_frames,
		struct quality *quality);

#endif /* JITPROF_NAME_STACKS_H */
