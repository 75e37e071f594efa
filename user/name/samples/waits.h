/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SAMPLES_WAITS_H
#define JITPROF_NAME_SAMPLES_WAITS_H

#include "journal/reader.h"
#include "profile/event.h"

/* Finds the times that threads spent off their CPUs, for the wall and off-cpu events. */

/* A time for which a thread was off its CPU. */
struct wait {
	u32 pid;
	u32 tid;
	u64 from;
	u64 until;
	enum thread_state state;
	const struct jitprof_sample_record
		*sample; /* NULL if it began before the recording */
};

/* Returns an array of the waits that begin with samples of @tag. Unfinished waits end at @end. */
GArray *waits_find(const struct journal *journal, u32 tag, u64 skew, u64 end);

#endif
