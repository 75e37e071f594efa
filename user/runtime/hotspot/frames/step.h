/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_STEP_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_STEP_H

#include "runtime/hotspot/frames/frames.h"

/*
 * From a frame in the code cache, which frame_settle() has found in @blob, to its caller.
 * *@shown is the frame's address, and is replaced if that is to be its bytecode's.
 */
bool jvm_step(struct jvm_walk *walk, const struct blob *blob,
	      struct unwind_frame *frame, u64 *shown);

#endif
