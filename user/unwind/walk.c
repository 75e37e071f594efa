// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frame is kept only if its address can be executed and, where we have the code, follows
 * a call. Each caller's frame lies above its callee's, so that every walk ends.
 */

#include "unwind/walk.h"
#include "journal/record.h"
#include "unwind/hotspot/step.h"

struct walk {
	const struct walk_space *space;
	const struct jitprof_sample_record *sample;
	struct jitprof_sample_record *out;
	struct unwind_stack stack;
	struct unwind_frame frame;
	bool called_java;
	bool by_file; /* a file's unwind data has led to the frame at hand */
	u32 unchecked; /* the last so many frames are guesses, in generated code */
};

/* So many frames in a row do not come about by chance. */
#define UNCHECKED_MAX 6

/* In a sample, all addresses but the first are one past what they stand for. */
static bool keep(struct walk *walk, u64 addr, bool is_guess)
{
	struct jitprof_sample_record *out = walk->out;

	if (out->nr_kernel + out->nr_user >= JITPROF_FRAMES_MAX) {
		out->flags |= JITPROF_SAMPLE_TRUNCATED;
		return false;
	}
	walk->unchecked = is_guess ? MIN(walk->unchecked + 1, UNCHECKED_MAX) :
				     0;
	out->ips[out->nr_kernel + out->nr_user] = addr + !!out->nr_user;
	out->nr_user++;
	return true;
}

/*
 * Past the end of the copy, the kernel's own walk may go on from the frame at hand. It
 * would skip a JVM's compiled frames.
 */
static void follow_kernels(struct walk *walk)
{
	const struct jitprof_sample_record *sample = walk->sample;
	const struct walk_space *space = walk->space;
	u64 bp = walk->stack.copy->regs[UNWIND_BP];
	u32 i = 1;

	for (; bp != unwind_value(&walk->frame, UNWIND_BP); i++) {
		if (i >= sample->nr_user || !unwind_read(&walk->stack, bp, &bp))
			return;
	}
	for (; i < sample->nr_user; i++) {
		u64 addr = sample_frame_addr(sample, sample->nr_kernel + i);
		const struct rule *rule = space->frame_pointer;
		enum memory memory = space->find(space->context, addr, &rule);

		if ((space->jvm && hotspot_heap_at(&space->jvm->vm, addr)) ||
		    !memory || !rule->may_be_call ||
		    !keep(walk, addr, memory == MEMORY_ANONYMOUS))
			return;
	}
}

static bool step_in_jvm(struct walk *walk)
{
	struct jvm_walk jvm = { walk->space->jvm, &walk->stack,
				walk->called_java };
	const struct blob *blob = frame_settle(&jvm, &walk->frame);
	u64 shown = walk->frame.regs[UNWIND_PC] - !walk->frame.interrupted;
	bool goes_on = false;

	if (blob && blob->kind == BLOB_CONTINUATION) {
		walk->out->flags |= JOURNAL_SAMPLE_PARKED;
		return false;
	}
	if (blob) {
		goes_on = jvm_step(&jvm, blob, &walk->frame, &shown);
		goes_on &= keep(walk, shown, false);
		walk->called_java = jvm.called_java;
	}
	if (!goes_on && jvm_frames_are_gone(jvm.jvm))
		walk->out->flags |= JOURNAL_SAMPLE_TOO_LATE;
	return goes_on;
}

static bool step_by_rule(struct walk *walk, const struct rule *rule, u64 addr,
			 bool is_guess)
{
	walk->called_java = false;
	/* A signal's handler returns to the start of a function. */
	if ((!walk->frame.interrupted && !rule->may_be_call) ||
	    !keep(walk, rule->is_signal ? walk->frame.regs[UNWIND_PC] : addr,
		  is_guess))
		return false;
	if (rule->is_root) {
		walk->out->flags |= JOURNAL_SAMPLE_WHOLE;
		return false;
	}
	if (rule_apply(rule, &walk->stack, &walk->frame))
		return true;
	if (walk->stack.ran_out && rule->by_frame_pointer)
		follow_kernels(walk);
	return false;
}

/* Keeps the frame at hand, and returns whether there is a next. */
static bool step(struct walk *walk)
{
	const struct walk_space *space = walk->space;
	u64 addr = walk->frame.regs[UNWIND_PC] - !walk->frame.interrupted;
	u64 time = walk->sample->record.time;
	const struct rule *rule = space->frame_pointer;
	enum memory memory = space->find(space->context, addr, &rule);
	bool is_guess = !walk->frame.interrupted && !walk->by_file;
	const struct rule *own;

	walk->by_file = memory == MEMORY_FILE && !rule->by_frame_pointer;

	if (memory == MEMORY_ANONYMOUS && space->jvm &&
	    jvm_frames_have(space->jvm, addr, time))
		return step_in_jvm(walk);
	own = memory ? generated_rule_at(space->generated, addr, time) : NULL;
	if (!own && memory == MEMORY_ANONYMOUS &&
	    generated_may_come(space->generated, addr, time))
		walk->out->flags |= JOURNAL_SAMPLE_AWAITS;
	return memory && step_by_rule(walk, own ?: rule, addr,
				      is_guess && memory == MEMORY_ANONYMOUS);
}

/* A walk that ends in such frames may have been misled. One that goes on vouches for them. */
static void check_last(struct walk *walk)
{
	const struct walk_space *space = walk->space;
	struct jitprof_sample_record *out = walk->out;

	while (walk->unchecked-- &&
	       !space->may_be_call(space->context,
				   sample_frame_addr(out, out->nr_kernel +
								  out->nr_user -
								  1)))
		out->nr_user--;
}

/* Code that was interrupted may have its return address in a register. */
static void walk_frames(struct walk *walk)
{
	struct unwind_frame *frame = &walk->frame;
	u64 least;

	memcpy(frame->regs, walk->stack.copy->regs, sizeof(frame->regs));
	frame->known = UNWIND_ALL;
	frame->interrupted = true;
	do {
		least = frame->regs[UNWIND_SP] + !!walk->out->nr_user;
		walk->stack.ran_out = false;
	} while (step(walk) && frame->regs[UNWIND_SP] >= least);

	check_last(walk);
	/* In the middle of an exec, the registers are those of a program that has gone. */
	if (!walk->out->nr_user &&
	    (walk->stack.copy->size || !walk->out->nr_kernel))
		keep(walk, walk->stack.copy->regs[UNWIND_PC], false);
	if (walk->stack.ran_out)
		walk->out->flags |= JOURNAL_SAMPLE_RAN_OUT;
}

void walk_sample(const struct walk_space *space,
		 const struct jitprof_sample_record *sample,
		 struct jitprof_sample_record *ret)
{
	struct walk walk = { space, sample, ret, { sample_stack(sample) } };
	const struct jitprof_raw *raw = sample_raw(sample);

	g_assert(walk.stack.copy);
	memcpy(ret, sample, sizeof(*ret) + sample->nr_kernel * sizeof(u64));
	ret->flags &= ~(JITPROF_SAMPLE_STACK | JITPROF_SAMPLE_TRUNCATED);
	ret->flags |= JOURNAL_SAMPLE_UNWOUND;
	ret->nr_user = 0;
	walk_frames(&walk);

	if (raw)
		memcpy(ret->ips + ret->nr_kernel + ret->nr_user, raw,
		       ALIGN8(sizeof(*raw) + raw->size));
	ret->record.size = sample_size_without_stack(ret);
}
