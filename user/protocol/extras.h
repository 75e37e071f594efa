/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_EXTRAS_H
#define JITPROF_PROTOCOL_EXTRAS_H

#include <linux/jitprof.h>

#include "base/types.h"

/*
 * jit-PID.extras: what libjitprof knows and a jitdump has no place for. Strict readers
 * refuse private records, so these are in a file of their own, of 8-aligned records.
 * Readers skip the types that they do not know.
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
