/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_EXTRAS_H
#define JITPROF_PROTOCOL_EXTRAS_H

#include <linux/jitprof.h>

#include "base/types.h"

/*
 * jit-PID.extras holds the facts that libjitprof knows and that a jitdump has no record for.
 * Strict jitdump readers refuse private records, so these records have a file of their own. The
 * records are 8-aligned, and readers skip unknown types.
 */

#define EXTRAS_SUFFIX ".extras"

enum extras_type {
	EXTRAS_BEGIN = 1,
	EXTRAS_NOTES,
	EXTRAS_UNLOAD,
};

struct extras_record {
	struct jitprof_record record;
	u64 load_time; /* these two are as in the jitdump */
	u64 load_index;
	u8 notes[];
};

#endif
