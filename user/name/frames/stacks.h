/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_STACKS_H
#define JITPROF_NAME_FRAMES_STACKS_H

#include "name/frames/frames.h"

/* Names all frames of a sample, judges whether the stack is whole, and counts its flaws. */

/* The most frames in a stack: half for addresses, and half for inlined frames. */
#define STACK_DEPTH_MAX (1U << 19)

struct stack_naming {
	struct namer *namer;
	struct space *space;
	struct quality *quality;
	u32 max_frames;
	bool is_imported; /* so nobody has looked whether a runtime keeps frame pointers */
	u64 count; /* how many samples this sample counts as in @quality */

	/* The results */
	struct stack *stack; /* with room for STACK_DEPTH_MAX frames */
	bool ends_in_jit; /* its outermost frame is in no file */
	bool ends_unread; /* see struct named */
	u32 addresses; /* how many of the sample's addresses were used */
	struct used_addresses used; /* the same, as the profile stores it */
	/* Before this time, a later sample with the same addresses gets the same stack */
	u64 until;
};

void stack_name(struct stack_naming *naming,
		const struct jitprof_sample_record *sample);

#endif /* JITPROF_NAME_FRAMES_STACKS_H */
