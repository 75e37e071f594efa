/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_FRAMES_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_FRAMES_H

#include "runtime/hotspot/frames/jvm.h"

/*
 * Steps through HotSpot's complete frames. Every frame that has called a method is complete. arch/
 * handles the other frames.
 */

/* How the interpreter's frames differ between processors. */
struct jvm_processor {
	u32 bytecode_register;
	/* How many slots later versions have added above the constant pool's cache */
	u32 words_since_jdk_8;
	/* A callee's frame may begin in the unused part of its caller's operand stack. */
	bool callee_overlaps_caller;
};

/* Each processor's file in arch/ defines this. */
extern const struct jvm_processor jvm_processor;

struct jvm_walk {
	struct jvm_frames *jvm;
	struct unwind_stack *stack;
	/* The frame that frame_settle() gets next has called a Java method */
	bool called_java;
	/* The true caller may be in freed code, so no other candidate is accepted */
	bool met_lost_code;
};

/*
 * Returns the blob that @frame is in, or NULL if @frame cannot be a frame of the JVM's. If
 * deoptimization has replaced the return address, the real address is put back.
 */
const struct blob *frame_settle(struct jvm_walk *walk,
				struct unwind_frame *frame);

/* The next three functions replace @frame by its caller, and return false if they cannot. */
/* The return address is the last of @words; with @saved_bp, the caller's frame pointer is before it. */
bool frame_pop(struct jvm_walk *walk, struct unwind_frame *frame, u64 words,
	       bool saved_bp);
bool frame_leave(struct jvm_walk *walk, struct unwind_frame *frame);
bool frame_step(struct jvm_walk *walk, const struct blob *blob,
		struct unwind_frame *frame);

/* Returns the method if the frame pointer points to a frame of the interpreter's, or else NULL. */
const struct method *frame_method(struct jvm_walk *walk,
				  const struct unwind_frame *frame);
/*
 * Whether the interpreted @frame is in a call to a method, and made the call with the stack pointer
 * @sp.
 */
bool frame_has_passed(struct jvm_walk *walk, const struct unwind_frame *frame,
		      u64 sp);
/* From JDK 21 on, returns the address just above the local variables of the interpreted @frame. */
u64 frame_locals_end(struct jvm_walk *walk, const struct unwind_frame *frame);
/* Returns the synthetic address of the bytecode of @method that the interpreted @frame is at. */
u64 frame_bytecode(struct jvm_walk *walk, const struct unwind_frame *frame,
		   const struct method *method);

/*
 * Call this function for a return address that frame_settle() has refused. It may set
 * met_lost_code.
 */
void frame_note_refusal(struct jvm_walk *walk, u64 pc);
/* Whether @frame and its next few callers all can be frames. */
bool frame_is_plausible(struct jvm_walk *walk, struct unwind_frame frame);

#endif
