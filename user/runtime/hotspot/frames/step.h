/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_STEP_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_STEP_H

#include "runtime/hotspot/frames/frames.h"

/*
 * Steps from a frame in the code cache, which frame_settle() has found in @blob, to its caller.
 * *@shown is the address that the profile shows for the frame. For an interpreted frame, *@shown is
 * replaced by the synthetic address of the bytecode. Each processor's file in arch/ defines this.
 */
bool jvm_step(struct jvm_walk *walk, const struct blob *blob,
	      struct unwind_frame *frame, u64 *shown);

#endif
