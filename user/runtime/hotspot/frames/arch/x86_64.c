// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frame that was interrupted, or that has called a stub or the JVM, may be half built or have
 * extra words pushed on it, and HotSpot keeps no tables for such frames. So the likely callers are
 * tried in turn, and a candidate is accepted only if the frames above it are plausible.
 */

#include "runtime/hotspot/frames/step.h"

#ifdef __x86_64__

enum {
	UNWIND_RAX = 0,
	UNWIND_RBX = 3,
	UNWIND_R13 = 13,
};

const struct jvm_processor jvm_processor = {
	.bytecode_register = UNWIND_R13,
	.words_since_jdk_8 = 1,
};

/* Intrinsics and the slow paths of barriers save registers below a frame. */
#define EXTRA_WORDS_MAX 40
/* The size of an interpreter frame once the slots up to the bytecode pointer are pushed. */
#define INTERPRETER_FRAME_MIN 64
/* The most bytes of code from the interpreter's entry point to where the frame is complete. */
#define ENTRY_SIZE_MAX 512
/* The call stub's code lies within this many bytes of its call to Java. */
#define CALL_STUB_REACH 256

#define IS_AT(code, bytes) (!memcmp(code, bytes, sizeof(bytes) - 1))
#define PUSH_BP "\x55"
#define POP_BP "\x5d"
#define RET "\xc3"
#define CALL_32 "\xe8"
#define MOV_BP_SP "\x48\x8b\xec"
#define SUB_SP_8 "\x48\x83\xec"
#define SUB_SP_32 "\x48\x81\xec"
#define ADD_SP_8 "\x48\x83\xc4"
#define STORE_BP_8 "\x48\x89\x6c\x24"
#define STORE_BP_32 "\x48\x89\xac\x24"
#define STORE_EAX_32 "\x89\x84\x24"
#define POLL_8 "\x49\x3b\x67" /* cmp rsp, [r15 + ...] */
#define POLL_32 "\x49\x3b\xa7"
#define JA_32 "\x0f\x87"
#define MOV_R13_SP "\x4c\x8b\xec"
#define LEA_R13_SP_8 "\x4c\x8d\x6c\x24\x08"
#define JMP_RCX "\xff\xe1"
#define JMP_R11 "\x41\xff\xe3"
#define LEAVE_POP_R13 "\xc9\x41\x5d"

static bool take(struct jvm_walk *walk, struct unwind_frame *frame,
		 struct unwind_frame caller)
{
	if (walk->met_lost_code || !frame_is_plausible(walk, caller))
		return false;
	*frame = caller;
	return true;
}

static bool try_pop(struct jvm_walk *walk, struct unwind_frame *frame,
		    u64 words, bool saved_bp)
{
	struct unwind_frame caller = *frame;

	return frame_pop(walk, &caller, words, saved_bp) &&
	       take(walk, frame, caller);
}

static bool try_jump(struct jvm_walk *walk, struct unwind_frame *frame, u64 pc,
		     u64 sp)
{
	struct unwind_frame caller = *frame;

	frame_jump(&caller, pc, sp, unwind_value(frame, UNWIND_BP));
	return sp - frame->regs[UNWIND_SP] < JITPROF_STACK_MAX &&
	       take(walk, frame, caller);
}

static bool try_step(struct jvm_walk *walk, const struct blob *blob,
		     struct unwind_frame *frame)
{
	struct unwind_frame caller = *frame;

	return frame_step(walk, blob, &caller) && take(walk, frame, caller);
}

static u64 word_at(struct jvm_walk *walk, u64 addr)
{
	struct unwind_stack stack = { walk->stack->copy };
	u64 value;

	return unwind_read(&stack, addr, &value) ? value : 0;
}

/*
 * An interpreted caller has saved the sp that it passes on, which distinguishes the caller from a
 * frame further up the stack.
 */
static bool try_sender(struct jvm_walk *walk, struct unwind_frame *frame,
		       u64 pc, u64 sender_sp)
{
	const struct blob *blob = blobs_at(&walk->jvm->blobs, pc - 1);

	return (!blob || blob->kind != BLOB_INTERPRETER ||
		frame_has_passed(walk, frame, sender_sp)) &&
	       try_jump(walk, frame, pc, sender_sp);
}

/* On the way into a method, r13 has the caller's sp, and rax may have the return address. */
static bool try_transit(struct jvm_walk *walk, struct unwind_frame *frame)
{
	u64 sp = frame->regs[UNWIND_SP],
	    sender_sp = unwind_value(frame, UNWIND_R13);

	return try_sender(walk, frame, word_at(walk, sp), sender_sp) ||
	       try_sender(walk, frame, unwind_value(frame, UNWIND_RAX),
			  sender_sp);
}

/*
 * Compiled code leaves r13 alone, so r13 may still have the sp of an interpreted caller far above.
 * The adapter to the interpreter sets r13 some way before its last jump.
 */
static bool will_set_sender_sp(const struct blob *blob, u64 pc)
{
	const u8 *code = blob_code_at(blob, pc),
		 *end = blob_code_at(blob, blob->header.end);

	for (; code < end && !IS_AT(code, JMP_RCX) && !IS_AT(code, JMP_R11);
	     code++) {
		if (IS_AT(code, MOV_R13_SP) || IS_AT(code, LEA_R13_SP_8))
			return true;
	}
	return false;
}

static bool step_adapter(struct jvm_walk *walk, const struct blob *blob,
			 struct unwind_frame *frame)
{
	u64 saved_sp = unwind_value(frame, UNWIND_R13);

	if (will_set_sender_sp(blob, frame->regs[UNWIND_PC]))
		return IS_AT(blob_code_at(blob, frame->regs[UNWIND_PC]),
			     MOV_R13_SP) ?
			       try_jump(walk, frame,
					unwind_value(frame, UNWIND_RAX),
					frame->regs[UNWIND_SP]) :
			       try_pop(walk, frame, 1, false);
	return try_transit(walk, frame) || try_pop(walk, frame, 1, false) ||
	       try_jump(walk, frame, unwind_value(frame, UNWIND_RAX),
			frame->regs[UNWIND_SP]) ||
	       try_jump(walk, frame, word_at(walk, saved_sp), saved_sp + 8);
}

/* rbx has the method until the frame is complete. The caller's sp is pushed first. */
static bool try_entry(struct jvm_walk *walk, struct unwind_frame *frame,
		      u64 *shown)
{
	u64 bp = unwind_value(frame, UNWIND_BP),
	    sender_sp = unwind_value(frame, UNWIND_R13);
	u64 pointer = unwind_value(frame, UNWIND_RBX);
	struct unwind_frame caller = *frame;
	const struct method *method;

	if (bp - frame->regs[UNWIND_SP] < INTERPRETER_FRAME_MIN) {
		sender_sp = word_at(walk, bp - 8) ?: sender_sp;
		if (!frame_leave(walk, &caller) ||
		    !try_jump(walk, &caller, caller.regs[UNWIND_PC], sender_sp))
			return false;
	} else if (!try_transit(walk, &caller)) {
		return false;
	}
	method = methods_at(&walk->jvm->methods, pointer, 0);
	/* After a call has returned, the registers and the stack may look just the same. */
	if (method && frame->regs[UNWIND_PC] - method->entry < ENTRY_SIZE_MAX)
		*shown = method->addr;
	*frame = caller;
	return true;
}

/* On the way out, rbx has the caller's sp, and then r13 the return address. */
static bool try_exit(struct jvm_walk *walk, const struct blob *blob,
		     struct unwind_frame *frame)
{
	u64 pc = unwind_value(frame, UNWIND_R13);

	if (IS_AT(blob_code_at(blob, frame->regs[UNWIND_PC]) - 1,
		  LEAVE_POP_R13))
		pc = word_at(walk, frame->regs[UNWIND_SP]);
	/* Back in the interpreter, rbp is right and nothing else is needed. */
	return (pc < blob->header.start || pc >= blob->header.end) &&
	       try_jump(walk, frame, pc, unwind_value(frame, UNWIND_RBX));
}

static bool step_interpreter(struct jvm_walk *walk, const struct blob *blob,
			     struct unwind_frame *frame, u64 *shown)
{
	const struct method *method;

	if (frame->interrupted &&
	    (try_entry(walk, frame, shown) || try_exit(walk, blob, frame)))
		return true;
	if (walk->met_lost_code)
		return false;
	method = frame_method(walk, frame);
	if (method)
		*shown = frame_bytecode(walk, frame, method);
	return frame_step(walk, blob, frame);
}

/* How many words a frame has at an instruction of a prologue or an epilogue, or 0. */
static u64 words_at(const struct blob *blob, u64 pc)
{
	const u8 *code = blob_code_at(blob, pc);
	const u8 *start = blob_code_at(blob, blob->header.start);

	if (IS_AT(code, POP_BP) || IS_AT(code - 4, PUSH_BP MOV_BP_SP) ||
	    (IS_AT(code - 1, PUSH_BP) &&
	     (IS_AT(code, SUB_SP_8) || IS_AT(code, SUB_SP_32) ||
	      IS_AT(code, MOV_BP_SP))))
		return 2;
	/* A store below sp is the test for room on the stack. */
	if (IS_AT(code, RET) || IS_AT(code, PUSH_BP) ||
	    (IS_AT(code, STORE_EAX_32) && code[6] == 0xff) ||
	    IS_AT(code, POLL_8) || IS_AT(code, POLL_32) ||
	    (IS_AT(code, JA_32) && IS_AT(code + 6, RET)) ||
	    (IS_AT(code - 5, ADD_SP_8) && IS_AT(code - 1, POP_BP)))
		return 1;
	return pc < blob->header.frame_complete &&
	       !memmem(start, code - start, SUB_SP_8, 3) &&
	       !memmem(start, code - start, SUB_SP_32, 3);
}

static bool try_edges(struct jvm_walk *walk, const struct blob *blob,
		      struct unwind_frame *frame)
{
	u64 pc = frame->regs[UNWIND_PC], words = words_at(blob, pc);
	const u8 *code = blob_code_at(blob, pc);

	if (pc < blob->header.frame_complete &&
	    (IS_AT(code, STORE_BP_8) || IS_AT(code, STORE_BP_32)))
		return try_pop(walk, frame, blob->header.frame_size, false);
	return try_pop(walk, frame, words, words == 2);
}

/* The stub for a method's entry barrier pushes a word of -1 before it builds its frame. */
static bool leave_stub(struct jvm_walk *walk, struct unwind_frame *frame)
{
	return frame_leave(walk, frame) &&
	       (frame->regs[UNWIND_PC] != UINT64_MAX ||
		frame_pop(walk, frame, 1, false));
}

/* In a stub that has not set rbp, rbp may still point to an interpreted frame far above. */
static bool try_leave(struct jvm_walk *walk, struct unwind_frame *frame)
{
	struct unwind_frame caller = *frame;

	return !frame_method(walk, frame) && leave_stub(walk, &caller) &&
	       take(walk, frame, caller);
}

/* What the code's own instructions say is better than a guess. The JVM's own code calls stubs too. */
static bool try_way_out(struct jvm_walk *walk, const struct blob *blob,
			struct unwind_frame *frame)
{
	const struct way_out *way =
		blob_way_out(&walk->jvm->blobs, blob, frame);
	struct unwind_frame caller = *frame;

	if (!way->is_known && blob->kind == BLOB_METHOD)
		return way->pushed &&
		       try_pop(walk, frame,
			       blob->header.frame_size + way->pushed / 8, true);
	if (way->is_known ?
		    !way_out_take(way, walk->stack, &caller) :
		    !way->has_frame_pointer || frame_method(walk, frame) ||
			    !leave_stub(walk, &caller))
		return false;

	if (blob->kind == BLOB_METHOD ||
	    !jvm_frames_is_own_code(walk->jvm, caller.regs[UNWIND_PC]))
		return take(walk, frame, caller);
	*frame = caller;
	return true;
}

/* Returns the target of the call that @frame returns from, or 0 if that is not direct. */
static u64 called_by(const struct blob *blob, const struct unwind_frame *frame)
{
	const u8 *code = blob_code_at(blob, frame->regs[UNWIND_PC]);
	s32 distance;

	memcpy(&distance, code - sizeof(distance), sizeof(distance));
	return IS_AT(code - 5, CALL_32) ? frame->regs[UNWIND_PC] + distance : 0;
}

/*
 * Searches the stack for the return address. A direct call of this stub needs no further check, and
 * a direct call of other code is stale.
 */
static bool search_for_call(struct jvm_walk *walk, const struct blob *blob,
			    struct unwind_frame *frame)
{
	for (u64 words = 1; words <= EXTRA_WORDS_MAX && !walk->met_lost_code;
	     words++) {
		struct unwind_frame caller = *frame;
		const struct blob *its =
			frame_pop(walk, &caller, words, false) ?
				frame_settle(walk, &caller) :
				NULL;
		u64 target = its ? called_by(its, &caller) : 0;

		if (target >= blob->header.start && target < blob->header.end) {
			*frame = caller;
			return true;
		}
		if (!its && caller.regs[UNWIND_SP] != frame->regs[UNWIND_SP])
			frame_note_refusal(walk, caller.regs[UNWIND_PC]);
		if (its && !target && take(walk, frame, caller))
			return true;
	}
	return false;
}

static bool search(struct jvm_walk *walk, const struct blob *blob,
		   struct unwind_frame *frame)
{
	u64 size = blob->header.frame_size,
	    top = word_at(walk, frame->regs[UNWIND_SP]);

	/*
	 * Stack space that a method reserves below its frame still holds the return address of the
	 * method's last call.
	 */
	if (frame->interrupted &&
	    (top < blob->header.start || top > blob->header.end) &&
	    try_pop(walk, frame, 1, false))
		return true;
	for (u64 extra = 1; extra <= EXTRA_WORDS_MAX; extra++) {
		if (try_pop(walk, frame, size + extra, true))
			return true;
	}
	return false;
}

static bool guess(struct jvm_walk *walk, const struct blob *blob,
		  struct unwind_frame *frame)
{
	/*
	 * Decoding a method's way out from each instruction that is ever sampled would take too
	 * long.
	 */
	bool follows = blob->kind == BLOB_METHOD ?
			       !frame->interrupted :
			       blob->kind == BLOB_STUB &&
				       (frame->interrupted ||
					!blob->header.frame_size);

	if (blob->kind == BLOB_DISPATCH || blob->kind == BLOB_ADAPTER)
		return (blob->kind == BLOB_ADAPTER ?
				step_adapter(walk, blob, frame) :
				try_pop(walk, frame, 1, false)) ||
		       try_pop(walk, frame, 2, false);
	if (frame->interrupted && try_edges(walk, blob, frame))
		return true;
	if ((follows && try_way_out(walk, blob, frame)) ||
	    try_step(walk, blob, frame))
		return true;
	/* The real caller may be in code that can no longer be read. */
	if (jvm_frames_are_gone(walk->jvm) ||
	    blobs_have_changed(&walk->jvm->blobs))
		return false;
	if (blob->kind == BLOB_METHOD)
		return search(walk, blob, frame);
	return try_leave(walk, frame) || search_for_call(walk, blob, frame);
}

/*
 * Checks a stub for which no Java caller was found. The call stub's frame has a method in the same
 * slot as an interpreter frame.
 */
static bool is_called_by_native(struct jvm_walk *walk, const struct blob *blob,
				const struct unwind_frame *frame)
{
	u64 distance = llabs(
		(s64)(frame->regs[UNWIND_PC] - walk->jvm->call_stub_return));

	return blob->kind == BLOB_STUB &&
	       (distance < CALL_STUB_REACH || !frame_method(walk, frame));
}

bool jvm_step(struct jvm_walk *walk, const struct blob *blob,
	      struct unwind_frame *frame, u64 *shown)
{
	struct unwind_stack stack = { walk->stack->copy };
	struct jvm_walk trial = { walk->jvm, &stack };
	bool is_complete = walk->called_java && blob->kind == BLOB_METHOD;

	walk->called_java = blob_is_java(blob) || blob->kind == BLOB_DISPATCH ||
			    blob->kind == BLOB_ADAPTER;
	if (blob->kind == BLOB_INTERPRETER)
		return step_interpreter(walk, blob, frame, shown);
	if (blob->kind == BLOB_REWRITER)
		return !frame->interrupted && try_step(walk, blob, frame);
	if (blob->kind == BLOB_UPCALL)
		return frame_leave(walk, frame);
	if (is_complete ||
	    frame->regs[UNWIND_PC] == walk->jvm->call_stub_return)
		return frame_step(walk, blob, frame);
	trial.called_java = walk->called_java;
	if (guess(&trial, blob, frame))
		return true;
	if (!trial.met_lost_code && is_called_by_native(walk, blob, frame))
		return frame_leave(walk, frame);
	walk->stack->ran_out |= stack.ran_out;
	return false;
}

#endif /* __x86_64__ */
