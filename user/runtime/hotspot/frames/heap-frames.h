/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_HEAP_FRAMES_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_HEAP_FRAMES_H

#include "runtime/hotspot/frames/frames.h"

/* Reads the frames that a virtual thread has on the heap; see virtual-threads.h. */

/*
 * @frame is at the return barrier, and its callee had the stack pointer @callee_sp. If the frames
 * on the heap are shown to be the sample's, this function returns their addresses, innermost
 * first, and replaces @frame with the carrier's next frame. Otherwise it returns NULL.
 */
const GArray *heap_frames_read(struct jvm_walk *walk,
			       struct unwind_frame *frame, u64 callee_sp);

/* Notes whether a collection has begun. Call this function for each batch of samples. */
void heap_frames_look(struct jvm_frames *jvm);

#endif
