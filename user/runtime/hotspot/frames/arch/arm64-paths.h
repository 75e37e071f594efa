/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_ARCH_ARM64_PATHS_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_ARCH_ARM64_PATHS_H

#include "runtime/hotspot/frames/arch/arm64-machine.h"

/* Finds the caller of a frame that may be half built, by executing the code that comes next. */

struct arm64_code {
	const u8 *bytes;
	u64 start;
	u64 end;
	u64 frame_complete; /* where the prologue ends */
	u64 frame_size; /* of a complete frame, in bytes; or 0 */
	u32 budget; /* how many instructions may be executed */
	/* In an adapter, the register that passes the caller's stack pointer on; or 0 */
	u32 sender_register;
	/* In the interpreter, how many bytes below the frame pointer that slot is; or 0 */
	u32 pool_cache_slot;
};

struct arm64_outcome {
	/* A later kind is better evidence, and replaces an earlier kind. */
	enum arm64_evidence {
		ARM64_NOTHING,
		ARM64_FRAME_SIZE, /* the code stays in its frame, which has the size that is given */
		ARM64_TAIL_CALL,
		ARM64_RETURN,
		ARM64_ENTRY, /* the interpreter is building a frame for @method */
		ARM64_INTERPRETS, /* the interpreter works on the complete frame at @fp */
	} evidence;
	/* The caller's registers. @pc may be signed, and @sp may be made up. */
	u64 pc;
	u64 sp;
	u64 fp;
	u64 method;
	struct arm64_registers regs; /* at a tail call or a return */
};

/* @regs are those of the frame, which is about to execute the instruction at @pc. */
struct arm64_outcome arm64_follow(const struct arm64_code *code, u64 pc,
				  const struct arm64_registers *regs,
				  struct unwind_stack *stack);

#endif
