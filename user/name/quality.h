/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_QUALITY_H
#define JITPROF_NAME_QUALITY_H

#include <glib.h>

#include "common/types.h"

/* How far a recording can be trusted, and what stands in the way. */

enum flaw {
	FLAW_NONE,
	/* Why a frame has no name */
	FLAW_UNANNOUNCED_CODE,
	FLAW_NO_SYMBOL,
	FLAW_NO_KERNEL_SYMBOL,
	FLAW_NO_MAPPING,
	FLAW_NO_STACK, /* this is also why one is cut */
	/* Why a stack is cut */
	FLAW_NO_FRAME_POINTER,
	FLAW_NO_UNWIND_DATA,
	FLAW_COPY_ENDED,
	FLAW_JVM_ENDED,
	FLAW_VIRTUAL_THREAD,
	FLAW_TOO_DEEP,
	FLAW_TOO_DEEP_TO_UNWIND,
};

struct cause {
	enum flaw flaw;
	const char *module; /* a string of the profile, or NULL */
	u64 count;
};

struct tally {
	u64 total;
	GHashTable *causes;
};

struct quality {
	u64 samples_lost;
	u64 code_events_lost;
	u64 process_events_lost;
	u64 throttles;
	u64 escaped_processes;
	u64 registered_loads;
	u64 dumped_loads;
	u64 listed_functions;
	u64 broken_dumps;
	u64 unreadable_dumps;
	u64 bad_map_lines;
	u64 listed_samples; /* that have a name from a perf map */
	u64 contested_samples;
	u64 unannounced_samples;
	u64 agents;
	GPtrArray *remarks; /* text that may be another program's */
	u64 sampled_threads;
	u64 frames;
	u64 unnamed_leaves;
	struct tally unnamed; /* frames */
	struct tally cut; /* stacks */
};

void quality_init(struct quality *quality);
void quality_exit(struct quality *quality);

void tally_add(struct tally *tally, enum flaw flaw, const char *module,
	       u64 count);
struct cause tally_main_cause(const struct tally *tally);

#endif /* JITPROF_NAME_QUALITY_H */
