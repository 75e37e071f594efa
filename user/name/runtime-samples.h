/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_RUNTIME_SAMPLES_H
#define JITPROF_NAME_RUNTIME_SAMPLES_H

#include "name/recording.h"

/* A sample that a runtime has taken, in the form in which any sample is named. */
struct made_sample {
	struct jitprof_sample_record *record;
	const struct lock_wait *lock; /* or NULL */
	u32 owner_tid; /* of the lock, or 0 */
	bool lacks_end; /* the runtime has not told the end of the wait for the lock */
};

/*
 * Turns the gathered samples into the recording's made samples, for each event among @tags that they belong
 * to. Their methods and classes go onto the code map, which must have all other code by then.
 */
void runtime_samples_make(struct recording *recording, const GPtrArray *tags);

#endif
