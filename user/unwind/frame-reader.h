/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_FRAME_READER_H
#define JITPROF_UNWIND_FRAME_READER_H

#include "journal/writer.h"
#include "process/processes.h"
#include "unwind/frame.h"

/*
 * Some runtimes generate code that has neither unwind data nor frame pointers, or interpret
 * functions that have no machine code at all. Such a runtime gives the walk a frame reader, which
 * finds the frames by the runtime's own structures in the process's memory. A runtime that keeps
 * frame pointers leaves the steps to the walk, and its reader only names the frames.
 */

/* One step from a frame of the runtime to its caller. */
struct frame_step {
	struct unwind_stack *stack;
	/* step() replaces the frame with its caller. */
	struct unwind_frame *frame;
	/* The value that step() set for the callee; false if the callee was not the runtime's. */
	bool callee_was_managed;

	/* The results */
	bool has_frame; /* the frame was a real one, and belongs in the sample */
	/*
	 * The address that stands for the frame. It is marked with JOURNAL_SIGHTED if the reader
	 * vouches for its sighting of the code; see journal/sighting.h. An interpreted function
	 * gets an address from JOURNAL_BYTECODE_BASE on, which a sighting or a JOURNAL_METHOD
	 * record describes.
	 */
	u64 addr;
	/* Further frames that follow that one, and are not on the stack; valid until the next step */
	const u64 *callers;
	u32 nr_callers;
	u32 flags; /* JOURNAL_SAMPLE_*, to say why the walk ends here */
};

/* A frame that the walk has found by itself. */
struct frame_query {
	const struct process *process;
	struct journal_writer
		*journal; /* for the sightings that the frame needs */
	const struct jitprof_sample_record *sample;
	u64 addr; /* in the frame's instruction */
	bool is_leaf; /* the frame is the first of its walk */
	bool has_frame_pointer; /* that register is the frame's own, and not still its caller's */
	const struct unwind_stack *stack;
	/* NULL for a frame that the kernel has found beyond the copy of the stack */
	const struct unwind_frame *frame;
};

struct frame_reader {
	const struct frame_reader_ops *ops;
	bool is_unreadable; /* reading has failed for good, so walks go by frame pointers */
	bool has_given_up; /* of a view: the walk's result is not to be used */
};

/*
 * A reader has either has_code() and step(), or name_frame(). The two members that begin something are
 * required. The readers of different processes may run at the same time.
 */
struct frame_reader_ops {
	/* Whether @addr, in anonymous memory, is code of the runtime. @time is the sample's. */
	bool (*has_code)(struct frame_reader *reader, u64 addr, u64 time);
	/* For a frame that has_code() has just accepted. Returns whether a caller was found. */
	bool (*step)(struct frame_reader *reader, struct frame_step *step);
	/* Returns the address that stands for any frame of the process; see struct frame_step. */
	u64 (*name_frame)(struct frame_reader *reader,
			  const struct frame_query *query);
	/*
	 * Returns a reader for one thread, to be freed with g_free() before @reader is used again.
	 * Many such views may be in use at once. A view finds the same frames as @reader, or gives up where
	 * that would take learning something new. Without this member, one thread walks all stacks of
	 * the process.
	 */
	struct frame_reader *(*create_view)(const struct frame_reader *reader);
	/*
	 * A batch of samples has been drained, and is about to be unwound. What the reader has
	 * cached may be out of date. Returns how many milliseconds the next batch may wait.
	 */
	int (*begin_batch)(struct frame_reader *reader);
	/* A new journal has begun, to which all functions must be described again. */
	void (*begin_journal)(struct frame_reader *reader);
};

static inline bool frame_reader_steps(const struct frame_reader *reader)
{
	return reader && reader->ops->step;
}

#endif /* JITPROF_UNWIND_FRAME_READER_H */
