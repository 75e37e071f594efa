/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_WAY_OUT_H
#define JITPROF_UNWIND_WAY_OUT_H

#include "unwind/frame.h"

/*
 * Finds where a function without unwind data has its return address, by following the
 * function's instructions until they leave the function. Only x86-64 is supported.
 */

/* Where a value is while the instruction that was asked about is the next to run. */
struct whereabouts {
	enum {
		VALUE_LOST,
		VALUE_IN_REGISTER,
		VALUE_ON_STACK
	} kind;
	s32 at; /* DWARF's number of the register, or an offset from the stack pointer */
};

struct way_out {
	bool is_known; /* the next three are set */
	struct whereabouts return_address;
	struct whereabouts frame_pointer; /* the caller's */
	s32 frame_size; /* from the stack pointer to the caller's, at least */

	/* These two apply if @is_known is false. */
	/* The function will restore its stack pointer from its own frame pointer. */
	bool has_frame_pointer;
	s32 pushed; /* the most bytes that the function was seen to pop off the stack */
};

/* The most bytes that way_out_find() asks for at once */
#define WAY_OUT_READ_MAX 256

/* Returns how many bytes of the code at @addr it has read. */
typedef size_t read_code_fn(void *context, u64 addr, void *ret, size_t size);

/* @pc is a return address, unless the function was @interrupted there. */
struct way_out way_out_find(read_code_fn *read, void *context, u64 pc,
			    bool interrupted);
/*
 * Replaces @frame with its caller, by a known @way. Returns false if the stack's copy ends
 * first.
 */
bool way_out_take(const struct way_out *way, struct unwind_stack *stack,
		  struct unwind_frame *frame);

#endif
