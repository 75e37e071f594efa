// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frame is added only if its address is executable and, where we have the code, follows a
 * call. Each caller's frame must lie above its callee's, so that every walk ends.
 */

#include "journal/record.h"
#include "unwind/no-data.h"
#include "unwind/walk.h"
#include "unwind/way-in.h"

struct walk {
	const struct walk_space *space;
	const struct jitprof_sample_record *sample;
	struct jitprof_sample_record *out;
	struct unwind_stack stack;
	struct unwind_frame frame;
	bool was_found; /* the sample has JOURNAL_SAMPLE_FOUND, and so only two registers */
	bool has_namer; /* the process's frame reader names frames */
	bool has_own_rules; /* some of its generated code has unwind data */
	bool callee_was_managed; /* see struct frame_step */
	bool by_file; /* a file's unwind data led to the current frame */
	u32 unchecked; /* how many of the last frames are guesses, in generated code */
	/* A bit for each frame from step_from_continuation(); the last frame has the lowest. */
	u32 continuations;
	bool chain_has_ended; /* the frame pointers led no further */
	bool is_frameless; /* the frame pointer is still, or again, the caller's */
	bool is_in_chain; /* @frame stays behind, while the kernel's frames are added */
	/* With a link register only; see settle_stack_pointer(). */
	bool sp_is_bound; /* the frame's stack pointer is only a lower bound */
	/* If not 0, later frames than this many assume that the bound was exact. */
	u32 certain;
};

/* This many plausible frames in a row do not come about by chance. */
#define UNCHECKED_MAX 6

/* Returns the address that stands for the current frame, whose instruction is at @addr. */
static __attribute__((noinline)) u64 name_frame(const struct walk *walk,
						u64 addr)
{
	struct frame_reader *reader = walk->space->reader;
	struct frame_query query = {
		.process = walk->space->process,
		.journal = walk->space->journal,
		.sample = walk->sample,
		.addr = addr,
		.is_leaf = !walk->out->nr_user,
		.has_frame_pointer = !walk->is_frameless,
		.stack = &walk->stack,
		.frame = walk->is_in_chain ? NULL : &walk->frame,
	};

	return reader->ops->name_frame(reader, &query);
}

/*
 * Adds a frame to the sample. All user addresses but the first are stored plus one, like return
 * addresses.
 */
static inline bool add_frame(struct walk *walk, u64 addr, bool is_guess)
{
	struct jitprof_sample_record *out = walk->out;
	u32 index = out->nr_kernel + out->nr_user;

	if (index >= JITPROF_FRAMES_MAX) {
		out->flags |= JITPROF_SAMPLE_TRUNCATED;
		return false;
	}
	walk->unchecked = is_guess ? MIN(walk->unchecked + 1, UNCHECKED_MAX) :
				     0;
	walk->continuations <<= 1;
	if (walk->has_namer)
		addr = name_frame(walk, addr);
	out->ips[index] = addr + !!out->nr_user++;
	return true;
}

/* Classifies the instruction that ends at @return_address. */
static enum memory find_call(const struct walk_space *space, u64 return_address,
			     const struct rule **rule)
{
	return return_address % UNWIND_CODE_ALIGNMENT ?
		       MEMORY_NONE :
		       space->find(space->context, return_address - 1, rule);
}

/* Returns the rule that generated code at @addr has announced, or NULL. */
static const struct rule *own_rule(const struct walk *walk, enum memory memory,
				   u64 addr)
{
	return walk->has_own_rules && memory &&
			       memory != MEMORY_FILE_OVER_CODE ?
		       generated_rule_at(walk->space->generated, addr,
					 walk->sample->record.time) :
		       NULL;
}

static inline bool is_for_reader(const struct walk *walk, enum memory memory,
				 u64 addr)
{
	struct frame_reader *reader = walk->space->reader;

	return memory == MEMORY_ANONYMOUS && frame_reader_steps(reader) &&
	       reader->ops->has_code(reader, addr, walk->sample->record.time);
}

/*
 * Continues with the frames that the kernel found by frame pointers, if the kernel's chain
 * passes through the current frame. That chain goes on past the end of the copy, and onto other
 * stacks. It would skip the frames that only a frame reader finds, so it is not followed into
 * such code.
 */
static void follow_kernel_chain(struct walk *walk)
{
	const struct jitprof_sample_record *sample = walk->sample;
	const struct walk_space *space = walk->space;
	u64 bp = walk->stack.copy->regs[UNWIND_BP];
	u32 i = sample->flags & JITPROF_SAMPLE_USER_LINK ? 2 : 1;

	for (; bp != unwind_value(&walk->frame, UNWIND_BP); i++) {
		if (i >= sample->nr_user || !unwind_read(&walk->stack, bp, &bp))
			return;
	}
	walk->is_in_chain = true;
	for (; i < sample->nr_user; i++) {
		u64 addr = sample_frame_addr(sample, sample->nr_kernel + i);
		const struct rule *rule = space->frame_pointer;
		enum memory memory = find_call(space, addr + 1, &rule);

		if (is_for_reader(walk, memory, addr) || !memory ||
		    !rule->may_be_call ||
		    !add_frame(walk, addr, memory == MEMORY_ANONYMOUS))
			return;
	}
	walk->chain_has_ended = true;
}

static bool step_by_reader(struct walk *walk)
{
	struct frame_reader *reader = walk->space->reader;
	struct frame_step step = { &walk->stack, &walk->frame,
				   walk->callee_was_managed };
	bool lacks_frame_pointer = !(walk->frame.known & UNWIND_BIT(UNWIND_BP));
	bool has_caller = reader->ops->step(reader, &step);

	walk->out->flags |= step.flags;
	if (!has_caller && !step.flags && walk->was_found &&
	    lacks_frame_pointer)
		walk->out->flags |= JOURNAL_SAMPLE_NO_REGISTER;
	walk->callee_was_managed = step.callee_was_managed;
	if (!step.has_frame || !add_frame(walk, step.addr, false))
		return false;
	for (u32 i = 0; i < step.nr_callers; i++) {
		if (!add_frame(walk, step.callers[i], false))
			return false;
	}
	return has_caller;
}

/*
 * arm64's frame record may be anywhere in its frame, so the record does not tell the caller's
 * stack pointer. If the caller has a record too, that record gives the stack pointer. For a
 * caller without a record, we assume the lowest possible stack pointer, and trust the later
 * frames only if the next record is then where it should be.
 */
static bool settle_stack_pointer(struct walk *walk, const struct rule *rule)
{
	u64 by_record = rule_stack_pointer(rule, &walk->frame);
	u64 *sp = &walk->frame.regs[UNWIND_SP];

	if (by_record && walk->certain && !walk->sp_is_bound &&
	    by_record != *sp)
		return false;
	if (by_record && walk->sp_is_bound)
		*sp = MAX(*sp, by_record);
	if (rule->record_depth)
		walk->certain = 0;
	else if (walk->sp_is_bound)
		walk->certain = walk->out->nr_user;
	walk->sp_is_bound = rule->is_default;
	return true;
}

/*
 * Code without unwind data may not have saved the link register. If the register points into
 * code with unwind data or a frame reader's code, it is not left over from a call that this
 * function made, so it gives the caller. Otherwise the address is added with
 * JITPROF_SAMPLE_USER_LINK, and the decision is made when frames are named. Returns whether the
 * frame has been replaced with its caller.
 */
static bool follow_link(struct walk *walk)
{
	const struct walk_space *space = walk->space;
	struct unwind_frame *frame = &walk->frame;
	u64 link = unwind_strip(unwind_value(frame, UNWIND_RETURN)), saved;
	const struct rule *rule = space->frame_pointer;
	enum memory memory = find_call(space, link, &rule);

	if (!memory ||
	    (unwind_read(&walk->stack, frame->regs[UNWIND_BP] + 8, &saved) &&
	     unwind_strip(saved) == link))
		return false;
	rule = own_rule(walk, memory, link - 1) ?: rule;
	if (!rule->may_be_call)
		return false;
	if (rule->is_default && !is_for_reader(walk, memory, link - 1)) {
		if (walk->out->nr_user == 1 &&
		    add_frame(walk, link - 1, memory == MEMORY_ANONYMOUS))
			walk->out->flags |= JITPROF_SAMPLE_USER_LINK;
		return false;
	}
	frame->regs[UNWIND_PC] = link;
	frame->known &= UNWIND_PRESERVED | UNWIND_BIT(UNWIND_SP) |
			UNWIND_BIT(UNWIND_PC);
	frame->interrupted = false;
	return true;
}

/*
 * In a thread that was found asleep, the frame pointer is unknown until a function that has saved it is
 * passed. The function at @addr has set the register itself, so its instructions tell the value.
 */
static bool recover_frame_pointer(struct walk *walk, u64 addr)
{
	const struct walk_space *space = walk->space;
	struct function_bounds function =
		space->find_function(space->context, addr);
	struct unwind_frame *frame = &walk->frame;
	s64 distance = way_in_frame_pointer(space->read_code, space->context,
					    function.start, function.size,
					    frame->regs[UNWIND_PC]);

	if (distance < 0)
		return false;
	frame->regs[UNWIND_BP] = frame->regs[UNWIND_SP] + distance;
	frame->known |= UNWIND_BIT(UNWIND_BP);
	return true;
}

/* Returns whether the frame has the registers that @rule needs. */
static __attribute__((noinline)) bool supply_registers(struct walk *walk,
						       const struct rule *rule,
						       u64 addr)
{
	unwind_set lacked = rule_needs(rule) & ~walk->frame.known;

	if (!lacked || (lacked == UNWIND_BIT(UNWIND_BP) && !rule->is_default &&
			recover_frame_pointer(walk, addr)))
		return true;
	walk->out->flags |= JOURNAL_SAMPLE_NO_REGISTER;
	return false;
}

static inline __attribute__((always_inline)) bool step_by_rule(
	struct walk *walk, const struct rule *rule, u64 addr, bool is_guess)
{
	walk->callee_was_managed = false;
	/* A signal's handler returns to the start of a function. */
	if ((!walk->frame.interrupted && !rule->may_be_call) ||
	    !add_frame(walk,
		       rule->is_signal ? walk->frame.regs[UNWIND_PC] : addr,
		       is_guess))
		return false;
	if (rule->is_root) {
		walk->out->flags |= JOURNAL_SAMPLE_WHOLE;
		return false;
	}
	if (walk->was_found && !supply_registers(walk, rule, addr))
		return false;
	if (UNWIND_HAS_LINK && !settle_stack_pointer(walk, rule))
		return false;
	if (UNWIND_HAS_LINK && rule->is_default && walk->frame.interrupted) {
		if (follow_link(walk))
			return true;
		rule = walk->space->frame_pointer;
	}
	if (rule_apply(rule, &walk->stack, &walk->frame))
		return true;
	if (rule->is_default && walk->frame.known & UNWIND_BIT(UNWIND_BP) &&
	    !walk->frame.regs[UNWIND_BP])
		walk->chain_has_ended = true;
	else if (rule->by_frame_pointer)
		follow_kernel_chain(walk);
	return false;
}

static bool step_without_data(struct walk *walk, u64 addr, bool is_guess)
{
	struct unwind_frame caller = walk->frame;
	enum no_data_step result =
		no_data_step(walk->space, &walk->stack, &caller);

	if (result == NO_DATA_FRAME_POINTER)
		return step_by_rule(walk, walk->space->frame_pointer, addr,
				    is_guess);
	walk->is_frameless = true;
	if (result == NO_DATA_UNREAD)
		walk->out->flags |= JOURNAL_SAMPLE_CODE_UNREAD;
	if (result != NO_DATA_REPLACED && !add_frame(walk, addr, is_guess))
		return false;
	walk->callee_was_managed = false;
	walk->frame = caller;
	return result == NO_DATA_STEPPED || result == NO_DATA_REPLACED;
}

/*
 * V8 deoptimizes a frame by making up a return address, at the start of a function that will
 * continue the frame. Such an address is trusted if the chain of frame pointers goes on from
 * there.
 */
static bool step_from_continuation(struct walk *walk)
{
	walk->callee_was_managed = false;
	if (!add_frame(walk, walk->frame.regs[UNWIND_PC], true))
		return false;
	walk->continuations |= 1;
	return rule_apply(walk->space->frame_pointer, &walk->stack,
			  &walk->frame);
}

/* Compiled code seldom keeps a frame pointer, so without its file nothing tells where its caller is. */
static bool is_in_missing_file(const struct walk_space *space,
			       enum memory memory, u64 addr)
{
	u8 byte;

	return space->is_imported && memory >= MEMORY_FILE &&
	       !space->read_code(space->context, addr, &byte, 1);
}

/* Adds the current frame to the sample, and returns whether its caller was found. */
static bool step(struct walk *walk)
{
	const struct walk_space *space = walk->space;
	u64 addr = walk->frame.regs[UNWIND_PC] - !walk->frame.interrupted;
	u64 time = walk->sample->record.time;
	const struct rule *rule = space->frame_pointer;
	enum memory memory = walk->frame.interrupted ?
				     space->find(space->context, addr, &rule) :
				     find_call(space, addr + 1, &rule);
	bool is_guess = !walk->frame.interrupted && !walk->by_file;
	const struct rule *own;

	walk->is_frameless = false;
	walk->by_file = memory >= MEMORY_FILE && !rule->by_frame_pointer;

	if (is_for_reader(walk, memory, addr))
		return step_by_reader(walk);
	own = own_rule(walk, memory, addr);
	if (!own && memory == MEMORY_ANONYMOUS &&
	    generated_may_come(space->generated, addr, time))
		walk->out->flags |= JOURNAL_SAMPLE_AWAITS;
	if (!memory)
		return false;

	rule = own ?: rule;
	if (rule->is_default && is_in_missing_file(space, memory, addr)) {
		add_frame(walk, addr, false);
		return false;
	}
	if (is_guess && rule->is_default && !rule->may_be_call)
		return !rule->is_in_data && step_from_continuation(walk);
	is_guess &= memory == MEMORY_ANONYMOUS;
	/* A JVM's interpreter calls within itself, which its instructions would show as frames. */
	if (!UNWIND_HAS_LINK && rule->is_default &&
	    (walk->frame.interrupted ||
	     (rule->may_be_call && !frame_reader_steps(space->reader))))
		return step_without_data(walk, addr, is_guess);
	return step_by_rule(walk, rule, addr, is_guess);
}

/* Whether a frame's address follows a call. @skipped counts back from the last frame added. */
static bool follows_call(const struct walk *walk, u32 skipped)
{
	const struct walk_space *space = walk->space;
	const struct jitprof_sample_record *out = walk->out;
	u64 addr = sample_frame_addr(out, out->nr_kernel + out->nr_user - 1 -
						  skipped);
	u8 code[UNWIND_CALL_MAX];

	return !(walk->continuations >> skipped & 1) &&
	       space->read_code(space->context, addr + 1 - sizeof(code), code,
				sizeof(code)) == sizeof(code) &&
	       unwind_call_ends_at(code + sizeof(code));
}

/*
 * Drops the last guessed frames if they follow no call, since a walk that ends in guesses may
 * have been misled. Guesses are trusted if the walk went on beyond them.
 */
static void check_last(struct walk *walk)
{
	/* Erlang's processes begin at an address that no call precedes. */
	if (walk->chain_has_ended && walk->unchecked > 1 &&
	    follows_call(walk, 1))
		return;
	while (walk->unchecked-- && !follows_call(walk, 0)) {
		walk->out->nr_user--;
		walk->continuations >>= 1;
	}
}

/* Code that was interrupted may have its return address in a register. */
static void walk_frames(struct walk *walk)
{
	struct unwind_frame *frame = &walk->frame;
	u64 least;

	memcpy(frame->regs, walk->stack.copy->regs, sizeof(frame->regs));
	frame->known = walk->was_found ?
			       UNWIND_BIT(UNWIND_PC) | UNWIND_BIT(UNWIND_SP) :
			       UNWIND_ALL;
	frame->interrupted = true;
	do {
		least = frame->regs[UNWIND_SP] + (UNWIND_HAS_LINK ?
							  !frame->interrupted :
							  !!walk->out->nr_user);
		walk->stack.ran_out = false;
	} while (step(walk) && frame->regs[UNWIND_SP] >= least);

	if (walk->certain) {
		walk->out->nr_user = walk->certain;
		walk->out->flags &= ~JOURNAL_SAMPLE_WHOLE;
		walk->unchecked = 0;
	}
	check_last(walk);
	/* In the middle of an exec, the registers are those of a program that has gone. */
	if (!walk->out->nr_user &&
	    (walk->stack.copy->size || !walk->out->nr_kernel))
		add_frame(walk, walk->stack.copy->regs[UNWIND_PC], false);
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
	walk.was_found = sample->flags & JOURNAL_SAMPLE_FOUND;
	walk.has_namer = space->reader && space->reader->ops->name_frame;
	walk.has_own_rules = generated_has_data(space->generated);
	memcpy(ret, sample, sizeof(*ret) + sample->nr_kernel * sizeof(u64));
	ret->flags &= ~(JITPROF_SAMPLE_STACK | JITPROF_SAMPLE_TRUNCATED |
			JITPROF_SAMPLE_USER_LINK);
	ret->flags |= JOURNAL_SAMPLE_UNWOUND;
	ret->nr_user = 0;
	walk_frames(&walk);

	if (raw)
		memcpy(ret->ips + ret->nr_kernel + ret->nr_user, raw,
		       ALIGN8(sizeof(*raw) + raw->size));
	ret->record.size = sample_size_without_stack(ret);
}
