/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_LINK_H
#define JITPROF_NAME_FRAMES_LINK_H

#include "name/frames/frames.h"

/*
 * arm64's link register holds the caller of a function that has no frame record yet, or
 * never has one. In any other function it repeats the record, or is left from a call that
 * the function has made. Only names tell these apart, so a sample has it on approval.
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

/* Whether the link register, which is the sample's address @i, stands for a frame. */
bool link_is_caller(struct namer *namer, struct space *space,
		    const struct jitprof_sample_record *sample, u32 i);

#endif
