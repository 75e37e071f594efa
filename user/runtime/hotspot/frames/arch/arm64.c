// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frame that was interrupted, or that has called a stub or the JVM, may be half built or have
 * extra words pushed on it, and its return address may still be in the link register. The code that
 * the frame would execute next shows where the caller is. No other candidate is tried.
 */

#include "runtime/hotspot/frames/arch/arm64-paths.h"
#include "runtime/hotspot/frames/step.h"

#ifdef __aarch64__

/*
 * Most stubs have to be followed to the end. A method has the size of its frame to fall back on, as
 * soon as it comes to a branch.
 */
#define SHORT_BUDGET 256
#define LONG_BUDGET 4096

const struct jvm_processor jvm_processor = {
	.bytecode_register = 22,
	.words_since_jdk_8 = 2,
	.callee_overlaps_caller = true,
};

static struct arm64_outcome follow(struct jvm_walk *walk,
				   const struct blob *blob,
				   const struct unwind_frame *frame,
				   struct unwind_stack *stack)
{
	const struct blob_header *header = &blob->header;
	bool is_jdk_8 = walk->jvm->vm.release == 8;
	struct arm64_code code = {
		.bytes = blob_code_at(blob, header->start),
		.start = header->start,
		.end = header->end,
		.frame_complete = header->frame_complete,
		.frame_size = header->frame_size * 8,
		.budget = blob->kind == BLOB_METHOD ? SHORT_BUDGET :
						      LONG_BUDGET,
	};
	struct arm64_registers regs = { .known = (u32)frame->known };
	struct arm64_outcome outcome;

	if (blob->kind == BLOB_ADAPTER)
		code.sender_register = walk->jvm->vm.release < 20 ? 13 : 19;
	if (blob->kind == BLOB_INTERPRETER)
		code.pool_cache_slot = is_jdk_8 ? 40 : 56;
	memcpy(regs.x, frame->regs, sizeof(regs.x));
	outcome = arm64_follow(&code, frame->regs[UNWIND_PC], &regs, stack);
	if (outcome.evidence || code.budget == LONG_BUDGET)
		return outcome;
	code.budget = LONG_BUDGET;
	return arm64_follow(&code, frame->regs[UNWIND_PC], &regs, stack);
}

static bool is_in_interpreter(struct jvm_walk *walk, u64 return_address)
{
	const struct blob *blob =
		blobs_at(&walk->jvm->blobs, return_address - 1);

	return blob && blob->kind == BLOB_INTERPRETER;
}

/*
 * The interpreter and the call stub find their frames by the frame pointer, and let a callee move
 * their stack pointer either way. Any other caller needs its exact stack pointer.
 */
static bool jump_to_caller(struct jvm_walk *walk, struct unwind_frame *frame,
			   const struct arm64_outcome *outcome)
{
	u64 pc = unwind_strip(outcome->pc), sp = outcome->sp;

	if (sp - frame->regs[UNWIND_SP] >= JITPROF_STACK_MAX) {
		if (pc != walk->jvm->call_stub_return &&
		    !is_in_interpreter(walk, pc))
			return false;
		sp = frame->regs[UNWIND_SP];
	}
	frame_jump(frame, pc, sp, outcome->fp);
	return pc;
}

static bool take(struct jvm_walk *walk, struct unwind_frame *frame,
		 const struct arm64_outcome *outcome)
{
	struct unwind_frame caller = *frame;

	if (!jump_to_caller(walk, &caller, outcome) ||
	    !frame_is_plausible(walk, caller))
		return false;
	*frame = caller;
	return true;
}

static bool step_interpreted(struct jvm_walk *walk, const struct blob *blob,
			     struct unwind_frame *frame, u64 *shown)
{
	const struct method *method = frame_method(walk, frame);

	if (method)
		*shown = frame_bytecode(walk, frame, method);
	return frame_step(walk, blob, frame);
}

/* Where the interpreter has no frame of its own, the frame pointer may be of a frame far above. */
static bool step_interpreter(struct jvm_walk *walk, const struct blob *blob,
			     struct unwind_frame *frame,
			     const struct arm64_outcome *outcome, u64 *shown)
{
	const struct method *method;

	if (outcome->evidence == ARM64_INTERPRETS) {
		frame->regs[UNWIND_BP] = outcome->fp;
		return step_interpreted(walk, blob, frame, shown);
	}
	if (outcome->evidence == ARM64_ENTRY) {
		method = methods_at(&walk->jvm->methods, outcome->method, 0);
		if (method)
			*shown = method->addr;
		return take(walk, frame, outcome);
	}
	/* The frame is about to be removed, but is still there. */
	if (outcome->evidence &&
	    outcome->fp != unwind_value(frame, UNWIND_BP) &&
	    frame_method(walk, frame))
		return step_interpreted(walk, blob, frame, shown);
	/* The interpreter is on its way into or out of a call, which is the caller's work. */
	if (is_in_interpreter(walk, unwind_strip(outcome->pc)))
		return jump_to_caller(walk, frame, outcome) &&
		       step_interpreted(walk, blob, frame, shown);
	return take(walk, frame, outcome);
}

/*
 * A stub's caller may be native code, or may have pushed words that only its own code shows. So that
 * caller is checked in the next step.
 */
static bool leave_stub(struct jvm_walk *walk, struct unwind_frame *frame,
		       const struct arm64_outcome *outcome)
{
	u32 preserved = outcome->regs.known & ARM64_PRESERVED;

	if (!jump_to_caller(walk, frame, outcome))
		return false;
	for (u32 reg = 0; reg < ARM64_FP; reg++) {
		if (preserved & 1U << reg)
			frame->regs[reg] = outcome->regs.x[reg];
	}
	frame->known |= preserved;
	return true;
}

static bool step_by_code(struct jvm_walk *walk, const struct blob *blob,
			 struct unwind_frame *frame,
			 const struct arm64_outcome *outcome, u64 *shown)
{
	if (blob->kind == BLOB_INTERPRETER)
		return step_interpreter(walk, blob, frame, outcome, shown);
	if (!walk->called_java && outcome->evidence >= ARM64_TAIL_CALL)
		return leave_stub(walk, frame, outcome);
	return take(walk, frame, outcome);
}

static bool step_by_size(struct jvm_walk *walk, const struct blob *blob,
			 struct unwind_frame *frame)
{
	return !frame->interrupted && frame_step(walk, blob, frame) &&
	       frame_is_plausible(walk, *frame);
}

/* HotSpot keeps adding such stubs to a blob, so our copy may lack them. None of them has a frame. */
static bool step_dispatch(struct jvm_walk *walk, struct unwind_frame *frame)
{
	struct arm64_outcome outcome = { ARM64_TAIL_CALL,
					 unwind_value(frame, UNWIND_RETURN),
					 frame->regs[UNWIND_SP],
					 unwind_value(frame, UNWIND_BP) };

	return take(walk, frame, &outcome);
}

bool jvm_step(struct jvm_walk *walk, const struct blob *blob,
	      struct unwind_frame *frame, u64 *shown)
{
	struct unwind_stack stack = { walk->stack->copy };
	bool is_complete = walk->called_java;
	struct arm64_outcome outcome;

	walk->called_java = blob_is_java(blob) || blob->kind == BLOB_DISPATCH ||
			    blob->kind == BLOB_ADAPTER;
	if (is_complete && blob->kind == BLOB_INTERPRETER)
		return step_interpreted(walk, blob, frame, shown);
	if (is_complete)
		return blob->kind == BLOB_UPCALL ?
			       frame_leave(walk, frame) :
			       frame_step(walk, blob, frame);
	if (blob->kind == BLOB_REWRITER || blob->kind == BLOB_SAFEPOINT)
		return step_by_size(walk, blob, frame);
	if (blob->kind == BLOB_DISPATCH)
		return step_dispatch(walk, frame);

	outcome = follow(walk, blob, frame, &stack);
	if (step_by_code(walk, blob, frame, &outcome, shown))
		return true;
	walk->stack->ran_out |= stack.ran_out;
	return false;
}

#endif /* __aarch64__ */
