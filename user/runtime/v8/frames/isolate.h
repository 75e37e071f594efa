/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_FRAMES_ISOLATE_H
#define JITPROF_RUNTIME_V8_FRAMES_ISOLATE_H

#include "base/range-map.h"
#include "journal/writer.h"
#include "runtime/v8/frames/image.h"
#include "runtime/v8/heap/code.h"
#include "runtime/v8/heap/collections.h"
#include "runtime/v8/heap/functions.h"

/*
 * The code that is known in one isolate. This module decides whether what it has read held at a
 * sample's time, and writes the sightings.
 */

/* What the isolates of a process share. */
struct v8_process {
	struct v8_heap heap;
	const struct v8_image *image;
	struct journal_writer *journal; /* of the current walk */
	u32 journals; /* counts from 1 */
	u64 bytecode_ranges; /* how many made-up ranges of addresses have been given out */
};

struct v8_isolate {
	struct v8_process *process;
	u64 root; /* the value of its root register, or 0 if no sample has shown that yet */
	u32 tid; /* of the thread that last ran it, or 0 */
	u64 sampled; /* the time of its latest sample */
	u64 last_new_code; /* the time of the latest sample that had code not seen before */
	struct v8_collections collections;
	struct v8_scripts scripts;
	struct range_map code;
	size_t bytes; /* that @code has taken since it was last empty */
	/* The frames that could not be named in this batch */
	GHashTable *failures;
};

/* A piece of code or of bytecode, as the journal has it. */
struct v8_sighted {
	enum v8_tier tier;
	u64 addr; /* which is made up for bytecode */
	GBytes *bytecode; /* for Ignition */
	GArray *calls; /* these two are as in struct v8_description */
	u32 exits;
};

struct v8_question {
	u64 time;
	u64 addr; /* in machine code, or of a BytecodeArray */
	bool is_bytecode;
	bool needs_clue; /* @addr may be left over from an earlier frame */
	struct v8_clues clues;
};

struct v8_isolate *v8_isolate_create(struct v8_process *process, u64 counters);
void v8_isolate_destroy(struct v8_isolate *isolate);
void v8_isolate_begin_batch(struct v8_isolate *isolate, u64 now);

/*
 * Returns the code that is shown to have been at the address at the time, or NULL. The result is
 * valid until the next call.
 */
const struct v8_sighted *v8_isolate_ask(struct v8_isolate *isolate,
					const struct v8_question *question);

#endif /* JITPROF_RUNTIME_V8_FRAMES_ISOLATE_H */
