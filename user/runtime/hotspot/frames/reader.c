// SPDX-License-Identifier: GPL-2.0-only

#include <assert.h>
#include <limits.h>

#include "base/clock.h"
#include "process/timens.h"
#include "runtime/hotspot/frames/heap-frames.h"
#include "runtime/hotspot/frames/reader.h"
#include "runtime/hotspot/frames/step.h"

/*
 * Each unloading of classes costs the names of one batch's samples, and a virtual thread's frames
 * on the heap hold only until it is parked again. So batches are short for a while after either.
 * They are also short after a method was read too late to name its sample, which is the only sign
 * of an unloading in a JVM without counters.
 */
#define AFTERMATH NSEC_PER_SEC
#define SHORT_BATCH_MS 4
#define INTERPRETED_FRAME_MIN (10 * sizeof(u64))

static struct jvm_frames *jvm_of(struct frame_reader *reader)
{
	return container_of(reader, struct jvm_frames, reader);
}

static bool has_code(struct frame_reader *reader, u64 addr, u64 time)
{
	return jvm_frames_have(jvm_of(reader), addr, time);
}

static bool is_view(const struct jvm_frames *jvm)
{
	return jvm->blobs.has_given_up != NULL;
}

static bool step_through_heap(struct jvm_walk *walk, struct frame_step *step)
{
	struct jvm_frames *jvm = walk->jvm;
	const GArray *addresses = NULL;

	if (is_view(jvm)) {
		jvm->reader.has_given_up = true;
		return false;
	}
	if (step->callee_was_managed && jvm->callee_sp)
		addresses = heap_frames_read(walk, step->frame, jvm->callee_sp);
	if (!addresses) {
		step->flags |= JOURNAL_SAMPLE_PARKED;
		return false;
	}
	step->has_frame = true;
	step->addr = g_array_index(addresses, u64, 0);
	step->callers = &g_array_index(addresses, u64, 1);
	step->nr_callers = addresses->len - 1;
	return true;
}

/* Whether a frame of @size bytes, for which @addr stands, was neither half built nor half removed. */
static bool was_complete(const struct blob *blob, u64 addr, u64 size)
{
	if (blob->kind == BLOB_INTERPRETER)
		return addr >= JOURNAL_BYTECODE_BASE &&
		       size >= INTERPRETED_FRAME_MIN;
	return blob->header.frame_size &&
	       size >= blob->header.frame_size * sizeof(u64);
}

static bool step_to_caller(struct frame_reader *reader, struct frame_step *step)
{
	struct jvm_walk walk = { jvm_of(reader), step->stack,
				 step->callee_was_managed };
	const struct blob *blob = frame_settle(&walk, step->frame);
	u64 sp = step->frame->regs[UNWIND_SP];
	bool has_caller;

	if (blob && blob->kind == BLOB_CONTINUATION)
		return step_through_heap(&walk, step);

	step->has_frame = blob;
	step->addr = step->frame->regs[UNWIND_PC] - !step->frame->interrupted;
	has_caller = blob && jvm_step(&walk, blob, step->frame, &step->addr);
	walk.jvm->callee_sp =
		has_caller && was_complete(blob, step->addr,
					   step->frame->regs[UNWIND_SP] - sp) ?
			sp :
			0;
	if (blob)
		step->addr =
			sightings_mark(&walk.jvm->sightings, blob, step->addr);
	step->callee_was_managed = walk.called_java;
	if (!has_caller && jvm_frames_are_gone(walk.jvm))
		step->flags |= JOURNAL_SAMPLE_TOO_LATE;
	return has_caller;
}

/*
 * A view has its own copy of the fields that belong to a walk, such as the sample's time, and
 * shares the JVM's tables of blobs and methods. It gives up where it would have to add to those, to
 * write to the journal, or to follow a virtual thread's frames on the heap.
 */
static struct frame_reader *create_view(const struct frame_reader *reader)
{
	struct jvm_frames *view = g_memdup2(reader, sizeof(*view));

	static_assert(!offsetof(struct jvm_frames, reader),
		      "a view is freed by its reader");
	view->reader.has_given_up =
		!view->tried || (view->is_usable && !view->call_stub_return);
	view->blobs.has_given_up = &view->reader.has_given_up;
	view->methods.has_given_up = &view->reader.has_given_up;
	view->sightings.blobs = &view->blobs;
	return &view->reader;
}

static int begin_batch(struct frame_reader *reader)
{
	struct jvm_frames *jvm = jvm_of(reader);
	u64 last;

	blobs_next_round(&jvm->blobs);
	unloading_look(&jvm->unloading);
	freeing_look(&jvm->freeing);
	heap_frames_look(jvm);
	last = MAX(jvm->unloading.last_seen, jvm->methods.last_late);
	if (jvm->virtual_threads.can_follow)
		last = MAX(last, jvm->virtual_threads.last_seen);
	return last && kernel_time_ns() < last + AFTERMATH ? SHORT_BATCH_MS :
							     INT_MAX;
}

static void begin_journal(struct frame_reader *reader)
{
	struct jvm_frames *jvm = jvm_of(reader);

	blobs_begin_journal(&jvm->blobs);
	methods_begin_journal(&jvm->methods);
	jvm->sightings.has_complained = false;
	jvm->tried = jvm->is_usable;
}

struct frame_reader *jvm_frame_reader(struct jvm_frames *jvm)
{
	static const struct frame_reader_ops ops = {
		.has_code = has_code,
		.step = step_to_caller,
		.create_view = create_view,
		.begin_batch = begin_batch,
		.begin_journal = begin_journal,
	};

	jvm->reader.ops = &ops;
	return &jvm->reader;
}
