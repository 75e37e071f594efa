/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_FRAMES_ISOLATES_H
#define JITPROF_RUNTIME_V8_FRAMES_ISOLATES_H

#include "runtime/v8/frames/isolate.h"

/* Keeps the isolates of one process, and tells which of them a sample was taken in. */

struct v8_isolates {
	struct v8_process *process;
	GPtrArray *all;
	u64 bad_root; /* a value that was no isolate's root in this batch */
	u32 ended_tid; /* a thread that was found to have ended in this batch */
};

void v8_isolates_init(struct v8_isolates *isolates, struct v8_process *process);
void v8_isolates_exit(struct v8_isolates *isolates);
/*
 * Begins to follow the main thread's collections, in a process that is already running. Otherwise
 * that begins at the first sample, and the samples until then stay unknown.
 */
void v8_isolates_find_main_thread(struct v8_isolates *isolates);
/*
 * @root is the last known value of the root register, or 0. Returns NULL if the isolate is not
 * known. The result is valid until the next batch.
 */
struct v8_isolate *v8_isolates_find(struct v8_isolates *isolates, u64 root,
				    const struct jitprof_sample_record *sample);
/* Returns how many milliseconds the next batch may wait. */
int v8_isolates_begin_batch(struct v8_isolates *isolates, u64 now);

#endif /* JITPROF_RUNTIME_V8_FRAMES_ISOLATES_H */
