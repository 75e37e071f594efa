/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_PAIR_CLUES_H
#define JITPROF_FORMAT_JITDUMP_PAIR_CLUES_H

#include "base/types.h"

/* The facts about a load that can show which debug and unwind records are its own. */
struct load_clues {
	u64 time;
	u64 addr;
	u64 code_size;
	u64 writer; /* the thread that wrote the load, or 0 throughout */
};

#endif /* JITPROF_FORMAT_JITDUMP_PAIR_CLUES_H */
