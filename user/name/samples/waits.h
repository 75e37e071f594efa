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
	/* NULL if it began before the recording */
	struct jitprof_sample_record *sample;
};

struct wait_search {
	u32 tag; /* of the samples with which waits begin */
	u64 skew;
	u64 end; /* unfinished waits end here */
	/* Gets each wait, which lasts only until the function returns. */
	void (*take)(void *context, const struct wait *wait);
	void *context;
};

/* Returns what journal_replay() does. */
bool waits_find(const struct journal *journal, struct wait_search options);

#endif
