// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/hotspot/frames/frames.h"

/*
 * The JVM's tables give two slots of an interpreter frame, sender_sp and last_sp. The other slots
 * are this many words below last_sp in JDK 8.
 */
#define METHOD_BELOW_LAST_SP 1
#define POOL_CACHE_BELOW_LAST_SP 3
#define LOCALS_BELOW_LAST_SP 4
#define BYTECODE_BELOW_LAST_SP 5
#define LOOKAHEAD 4

/* Compiled code uses the frame pointer like any register, but always saves it in the same slot. */
bool frame_pop(struct jvm_walk *walk, struct unwind_frame *frame, u64 words,
	       bool saved_bp)
{
	u64 sp = frame->regs[UNWIND_SP] + words * 8, pc;
	u64 bp = unwind_value(frame, UNWIND_BP);

	if (!words || !unwind_read(walk->stack, sp - 8, &pc) ||
	    (saved_bp && !unwind_read(walk->stack, sp - 16, &bp)))
		return false;
	frame_jump(frame, unwind_strip(pc), sp, bp);
	return true;
}

bool frame_leave(struct jvm_walk *walk, struct unwind_frame *frame)
{
	u64 bp = unwind_value(frame, UNWIND_BP), sp = frame->regs[UNWIND_SP];

	return bp >= sp && !((bp - sp) % 8) &&
	       frame_pop(walk, frame, (bp - sp) / 8 + 2, true);
}

/* Gives 0 for a slot that has not been pushed. */
static u64 slot(struct jvm_walk *walk, const struct unwind_frame *frame,
		enum hotspot_item item, u64 below)
{
	u64 addr = unwind_value(frame, UNWIND_BP) +
		   (hotspot_value(&walk->jvm->vm, item) - below) * 8;
	u64 value;

	return addr >= frame->regs[UNWIND_SP] &&
			       unwind_read(walk->stack, addr, &value) ?
		       value :
		       0;
}

/* For the slots that later versions have moved down. */
static u64 low_slot(struct jvm_walk *walk, const struct unwind_frame *frame,
		    u64 below)
{
	if (walk->jvm->vm.release > 8)
		below += jvm_processor.words_since_jdk_8;
	return slot(walk, frame, HS_SLOT_LAST_SP, below);
}

const struct method *frame_method(struct jvm_walk *walk,
				  const struct unwind_frame *frame)
{
	u64 above = slot(walk, frame, HS_SLOT_SENDER_SP, 0) -
		    unwind_value(frame, UNWIND_BP);
	bool overlaps = jvm_processor.callee_overlaps_caller &&
			-above < JITPROF_STACK_MAX;

	if (!overlaps && (!above || above > JITPROF_STACK_MAX))
		return NULL;
	return methods_at(&walk->jvm->methods,
			  slot(walk, frame, HS_SLOT_LAST_SP,
			       METHOD_BELOW_LAST_SP),
			  low_slot(walk, frame, POOL_CACHE_BELOW_LAST_SP));
}

u64 frame_locals_end(struct jvm_walk *walk, const struct unwind_frame *frame)
{
	return unwind_value(frame, UNWIND_BP) +
	       (low_slot(walk, frame, LOCALS_BELOW_LAST_SP) + 1) * 8;
}

/* From JDK 21 on, the slot counts words from the frame pointer. */
bool frame_has_passed(struct jvm_walk *walk, const struct unwind_frame *frame,
		      u64 sp)
{
	u64 last_sp = slot(walk, frame, HS_SLOT_LAST_SP, 0);

	return last_sp && (last_sp == sp ||
			   unwind_value(frame, UNWIND_BP) + last_sp * 8 == sp);
}

/*
 * The interpreter saves the bytecode pointer in its slot only before a call, so its register is
 * newer if the register is known.
 */
u64 frame_bytecode(struct jvm_walk *walk, const struct unwind_frame *frame,
		   const struct method *method)
{
	u64 index = unwind_value(frame, jvm_processor.bytecode_register) -
		    method->bytecode;

	if (index >= method->size)
		index = low_slot(walk, frame, BYTECODE_BELOW_LAST_SP) -
			method->bytecode;
	return method->addr + (index < method->size ? index : 0);
}

static bool restore_pc(struct jvm_walk *walk, const struct blob_header *header,
		       struct unwind_frame *frame)
{
	u64 *pc = &frame->regs[UNWIND_PC];

	return (*pc != header->deopt_handlers[0] &&
		*pc != header->deopt_handlers[1]) ||
	       (unwind_read(walk->stack,
			    frame->regs[UNWIND_SP] + header->original_pc, pc) &&
		*pc > header->start && *pc <= header->end);
}

static bool calls_java(const struct jvm_walk *walk, const struct blob *blob,
		       u64 pc)
{
	return blob_is_java(blob) || blob->kind == BLOB_UPCALL ||
	       pc == walk->jvm->call_stub_return;
}

/*
 * The interpreter pushes return addresses that follow no call, so an interpreted frame is checked
 * by its slots.
 */
const struct blob *frame_settle(struct jvm_walk *walk,
				struct unwind_frame *frame)
{
	const struct blob *blob =
		blobs_at(&walk->jvm->blobs,
			 frame->regs[UNWIND_PC] - !frame->interrupted);

	if (!blob || frame->interrupted || blob->kind == BLOB_CONTINUATION)
		return blob;
	if (walk->called_java &&
	    !calls_java(walk, blob, frame->regs[UNWIND_PC]))
		return NULL;
	if (blob->kind != BLOB_METHOD ||
	    restore_pc(walk, &blob->header, frame)) {
		if (unwind_call_ends_at(
			    blob_code_at(blob, frame->regs[UNWIND_PC])))
			return blob;
	}
	return blob->kind == BLOB_INTERPRETER && frame_method(walk, frame) ?
		       blob :
		       NULL;
}

/*
 * An interpreted method's locals extend its caller's frame, so the method saves the caller's
 * original sp.
 */
bool frame_step(struct jvm_walk *walk, const struct blob *blob,
		struct unwind_frame *frame)
{
	u64 sender_sp;

	if (blob->kind == BLOB_INTERPRETER) {
		sender_sp = slot(walk, frame, HS_SLOT_SENDER_SP, 0);
		if (!frame_method(walk, frame) || !frame_leave(walk, frame))
			return false;
		frame->regs[UNWIND_SP] =
			jvm_processor.callee_overlaps_caller ?
				MAX(sender_sp, frame->regs[UNWIND_SP]) :
				sender_sp;
		return true;
	}
	if (frame->regs[UNWIND_PC] == walk->jvm->call_stub_return)
		return frame_leave(walk, frame);
	if (!frame_pop(walk, frame, blob->header.frame_size, true))
		return false;
	frame->interrupted = blob->kind == BLOB_SAFEPOINT;
	return true;
}

/* The address of a method that has been freed has no code, or has another method. */
void frame_note_refusal(struct jvm_walk *walk, u64 pc)
{
	const struct blob *blob = blobs_at(&walk->jvm->blobs, pc - 1);

	if (hotspot_heap_at(&walk->jvm->vm, pc - 1) &&
	    (!blob || blob->kind == BLOB_METHOD))
		walk->met_lost_code = true;
}

/*
 * A frame passes if the check reaches the end of the stack's copy, or a frame that cannot be
 * stepped through for certain.
 */
bool frame_is_plausible(struct jvm_walk *walk, struct unwind_frame frame)
{
	struct unwind_stack stack = { walk->stack->copy };
	struct jvm_walk trial = { walk->jvm, &stack, walk->called_java };

	for (int i = 0; i < LOOKAHEAD; i++) {
		const struct blob *blob = frame_settle(&trial, &frame);

		if (!blob) {
			frame_note_refusal(walk, frame.regs[UNWIND_PC]);
			return i && stack.ran_out;
		}
		if (frame.interrupted ||
		    frame.regs[UNWIND_PC] == walk->jvm->call_stub_return ||
		    !blob_is_java(blob))
			return true;
		trial.called_java = true;
		if (!frame_step(&trial, blob, &frame))
			return stack.ran_out;
	}
	return true;
}
