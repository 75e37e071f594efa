/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_LINK_H
#define JITPROF_NAME_FRAMES_LINK_H

#include "name/frames/frames.h"

/*
 * Decides whether arm64's link register is a frame of a stack. The register holds the caller of a
 * function that has no frame record yet, or never has one. In any other function it repeats the
 * frame record, or is left over from a call that the function has made. Only the names of the
 * addresses tell these cases apart, so a sample includes the register, and naming may drop it.
 */

static inline bool link_is_at(const struct jitprof_sample_record *sample, u32 i)
{
	return sample->flags & (JITPROF_SAMPLE_KERNEL_LINK |
				JITPROF_SAMPLE_USER_LINK) &&
	       (i < sample->nr_kernel ?
			sample->flags & JITPROF_SAMPLE_KERNEL_LINK && i == 1 :
			sample->flags & JITPROF_SAMPLE_USER_LINK &&
				i == sample->nr_kernel + 1U);
}

/* Whether the link register, which is the sample's address @i, holds a caller. */
bool link_is_caller(struct namer *namer, struct space *space,
		    const struct jitprof_sample_record *sample, u32 i);

#endif
