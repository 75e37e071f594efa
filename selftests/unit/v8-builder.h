/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNIT_V8_BUILDER_H
#define JITPROF_UNIT_V8_BUILDER_H

#include "runtime/v8/frames/isolate.h"

/* Builds a small sound heap of V8's, with code of each kind. An address is an offset in the struct. */

struct built_heap {
	u64 version; /* chooses one of the known versions */
	struct v8_clues clues;
	/* In the code of Turbofan, Maglev, Sparkplug and a regular expression, and of the bytecode */
	u64 addresses[5];
	u64 counters[8];
	u8 objects[4096];
	u64 size; /* how much of the struct is in use */
	u64 inlined_name; /* the address of the one letter of the inlined function's name */
};

/* A process whose memory is a file, which stands for /proc/PID/mem. */
struct built_process {
	struct v8_image image;
	struct v8_process process;
	struct v8_isolate *isolate;
};

const struct built_heap *built_heap(void);
void built_process_init(struct built_process *built,
			const struct built_heap *heap);
/* Replaces the process's memory. */
void built_process_write(struct built_process *built,
			 const struct built_heap *heap);
/* Returns the journal. */
GBytes *built_process_exit(struct built_process *built);

#endif /* JITPROF_UNIT_V8_BUILDER_H */
