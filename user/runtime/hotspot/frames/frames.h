/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_FRAMES_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_FRAMES_H

#include "runtime/hotspot/frames/jvm.h"

/* HotSpot's frames where they are complete, as all are that have called a method. */

/* These are x86-64's, as all the rest is. No JVM is read on another processor. */
enum {
	UNWIND_RAX = 0,
	UNWIND_RBX = 3,
	UNWIND_R13 = 13,
};

struct jvm_walk {
	struct jvm_frames *jvm;
	struct unwind_stack *stack;
	bool called_java; /* the frame that is to be settled has */
	bool met_lost_code; /* the true caller may be in code that is gone, so no other will do */
};

/*
 * Returns the code that @frame is in, or NULL if it cannot be a frame of the JVM's. Where a
 * return address has been replaced, it puts the real one back.
 */
const struct blob *frame_settle(struct jvm_walk *walk,
				struct unwind_frame *frame);

/* Each of these makes @frame its caller, if it can. */
/* The return address is the last of @words; with @saved_bp, the caller's rbp is before it. */
bool frame_pop(struct jvm_walk *walk, struct unwind_frame *frame, u64 words,
	       bool saved_bp);
bool frame_leave(struct jvm_walk *walk, struct unwind_frame *frame);
bool frame_step(struct jvm_walk *walk, const struct blob *blob,
		struct unwind_frame *frame);

/* Returns the method if rbp points to a frame of the interpreter's, or else NULL. */
const struct method *frame_method(struct jvm_walk *walk,
				  const struct unwind_frame *frame);
/* Whether that frame is in a call to a method, which it made with the stack pointer @sp. */
bool frame_has_passed(struct jvm_walk *walk, const struct unwind_frame *frame,
		      u64 sp);
/* The address that stands for where in @method that frame is. */
u64 frame_bytecode(struct jvm_walk *walk, const struct unwind_frame *frame,
		   const struct method *method);

/* For a return address that frame_settle() has refused. It may set met_lost_code. */
void frame_note_refusal(struct jvm_walk *walk, u64 pc);
/* Whether @frame and its next few callers all can be frames. */
bool frame_is_plausible(struct jvm_walk *walk, struct unwind_frame frame);

#endif
