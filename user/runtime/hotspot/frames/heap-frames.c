// SPDX-License-Identifier: GPL-2.0-only
/*
 * The heap is read a moment after the sample. By then the virtual thread may have returned from
 * frames, or have been parked with other ones. The frames count only if none of that has happened:
 *
 *   - The carrier's frames are the same as in the sample, byte for byte. The JDK's scheduler makes a
 *     new task for each turn of a virtual thread, and those frames point to the task.
 *   - No collection has begun, so that no new task can have the old one's address.
 *   - The frame that returns to the barrier is the same too, so it has not returned.
 */

#include "base/clock.h"
#include "process/timens.h"
#include "runtime/hotspot/frames/classes.h"
#include "runtime/hotspot/frames/description.h"
#include "runtime/hotspot/frames/heap-frames.h"

#define ENTER "Ljdk/internal/vm/Continuation;enterSpecial("
#define CARRIER_ROOT "Ljava/util/concurrent/ForkJoinWorkerThread;run("

#define ARGUMENT_WORDS_MAX 256
#define CARRIER_FRAMES_MAX 32
#define CHUNKS_MAX 64
#define CHUNK_SIZE_MAX (1U << 20)
/* A frame's return address and its caller's frame pointer lie just below the caller's frame. */
#define LINK_SIZE (2 * sizeof(u64))

#define FRAME_ALIGNMENT 16ULL

/* The frame of the method ENTER begins with this struct, in some builds after one other word. */
struct entry {
	u64 outer_entry;
	u64 continuation;
	u64 chunk;
	u32 is_virtual_thread;
	u32 argument_words;
};

static bool is_entry_pc(void *context, u64 value)
{
	struct jvm_frames *jvm = context;
	const struct blob *blob = blobs_at(&jvm->blobs, value - 1);
	g_autofree char *name = NULL;
	struct description method;

	if (!blob || blob->kind != BLOB_METHOD ||
	    !description_read(&jvm->vm,
			      hotspot_field(&jvm->vm, blob->addr,
					    HS_NMETHOD_METHOD),
			      &method))
		return false;
	name = method.name;
	return g_str_has_prefix(name, ENTER);
}

/* The concurrent collectors move objects, and change the frames in them, at any time. */
static void begin(struct jvm_frames *jvm)
{
	struct virtual_threads *threads = &jvm->virtual_threads;
	const struct hotspot *vm = &jvm->vm;
	u64 chunk = class_find(vm, "jdk/internal/vm/StackChunk");
	u64 time = jvm->blobs.time;
	struct chunk_layout layout = {
		.newest = class_field(
			vm, class_find(vm, "jdk/internal/vm/Continuation"),
			"tail"),
		.older = class_field(vm, chunk, "parent"),
		.top = class_field(vm, chunk, "sp"),
		.bottom = class_field(vm, chunk, "bottom"),
		.frames = class_object_size(vm, chunk),
	};

	threads->layout = layout;
	threads->objects = hotspot_objects_of(vm);
	/* The method is never freed, so the time of the sample at hand must not rule it out. */
	jvm->blobs.time = TIME_NEVER;
	threads->entry_pc = hotspot_number(vm,
					   variables_find(vm, &jvm->variables,
							  is_entry_pc, jvm),
					   sizeof(u64));
	jvm->blobs.time = time;
	threads->can_follow =
		layout.newest && layout.older && layout.top && layout.bottom &&
		layout.frames && threads->entry_pc &&
		jvm_count_of_collections(vm) && !hotspot_flag(vm, "UseZGC");
}

void heap_frames_look(struct jvm_frames *jvm)
{
	struct virtual_threads *threads = &jvm->virtual_threads;
	u64 collections;

	if (!threads->can_follow)
		return;
	collections = hotspot_field(&jvm->vm,
				    hotspot_field(&jvm->vm, 0, HS_HEAP),
				    HS_HEAP_COLLECTIONS);
	if (collections != threads->collections)
		threads->quiet_since = kernel_time_ns();
	threads->collections = collections;
}

/*
 * Steps through the carrier's frames from @frame, and returns the address just above them.
 * Returns 0 unless they are those of the JDK's scheduler.
 */
static u64 find_carriers_end(struct jvm_walk *walk, struct unwind_frame frame)
{
	struct unwind_stack stack = { walk->stack->copy };
	struct jvm_walk trial = { walk->jvm, &stack, true };

	for (int i = 0; i < CARRIER_FRAMES_MAX; i++) {
		const struct blob *blob = frame_settle(&trial, &frame);
		const struct method *method =
			blob && blob->kind == BLOB_INTERPRETER ?
				frame_method(&trial, &frame) :
				NULL;

		if (method && method->name &&
		    g_str_has_prefix(method->name, CARRIER_ROOT))
			return frame.regs[UNWIND_SP];
		if (!blob || !blob_is_java(blob) ||
		    !frame_step(&trial, blob, &frame))
			break;
	}
	return 0;
}

static const void *in_copy(const struct jitprof_stack *copy, u64 addr, u64 size)
{
	u64 offset = addr - copy->regs[UNWIND_SP];

	return offset <= copy->size && size <= copy->size - offset ?
		       copy->data + offset :
		       NULL;
}

/*
 * Returns the stack pointer of the frame of ENTER, or 0. The arguments of the last frame may lie
 * between @sp and there.
 */
static u64 find_entry(const struct jvm_walk *walk, u64 sp, struct entry *ret)
{
	for (u64 words = 0; words <= ARGUMENT_WORDS_MAX; words++) {
		const void *found = in_copy(walk->stack->copy, sp + words * 8,
					    sizeof(*ret));

		if (!found)
			break;
		memcpy(ret, found, sizeof(*ret));
		if (!ret->outer_entry && ret->continuation &&
		    ret->is_virtual_thread == 1 &&
		    words <= ret->argument_words + 2ULL &&
		    ret->argument_words <= ARGUMENT_WORDS_MAX)
			return (sp + words * 8) & -FRAME_ALIGNMENT;
	}
	return 0;
}

static bool is_unchanged(const struct jvm_walk *walk, u64 start, u64 end)
{
	const void *then = in_copy(walk->stack->copy, start, end - start);
	g_autofree u8 *now = then ? g_malloc(end - start) : NULL;

	return now && hotspot_read(&walk->jvm->vm, start, now, end - start) &&
	       !memcmp(now, then, end - start);
}

static u64 follow_reference(const struct jvm_frames *jvm, u64 field)
{
	return hotspot_reference(&jvm->virtual_threads.objects, field);
}

static void add_address(struct jvm_frames *jvm, const struct blob *blob,
			u64 addr)
{
	u64 marked = sightings_mark(&jvm->sightings, blob, addr);

	g_array_append_val(jvm->virtual_threads.addresses, marked);
}

/*
 * On the heap, the pointers to and within an interpreted frame count words from their own place
 * or from the frame pointer. This function makes the two that a step needs into addresses. @link
 * is where the frame's callee has saved the frame pointer.
 */
static bool make_absolute(const struct hotspot *vm, struct jitprof_stack *copy,
			  struct unwind_frame *frame, u64 link)
{
	u64 bp = link + frame->regs[UNWIND_BP] * 8, sender_sp;
	void *slot =
		(void *)in_copy(copy,
				bp + hotspot_value(vm, HS_SLOT_SENDER_SP) * 8,
				sizeof(u64));

	if (!slot)
		return false;
	memcpy(&sender_sp, slot, sizeof(sender_sp));
	sender_sp = bp + sender_sp * 8;
	memcpy(slot, &sender_sp, sizeof(sender_sp));
	frame->regs[UNWIND_BP] = bp;
	frame->regs[UNWIND_SP] = link + LINK_SIZE;
	return true;
}

/* @copy has a chunk's frames up to @bottom, after the link of their last callee. */
static bool add_frames(struct jvm_frames *jvm, struct jitprof_stack *copy,
		       u64 bottom)
{
	struct unwind_stack stack = { copy };
	struct jvm_walk walk = { jvm, &stack, true };
	struct unwind_frame frame = { .regs[UNWIND_SP] =
					      copy->regs[UNWIND_SP] };
	u64 link = copy->regs[UNWIND_SP];

	frame_pop(&walk, &frame, 2, true);
	while (jvm->virtual_threads.addresses->len < JITPROF_FRAMES_MAX) {
		const struct blob *blob =
			blobs_at(&jvm->blobs, frame.regs[UNWIND_PC] - 1);
		bool is_interpreted = blob && blob->kind == BLOB_INTERPRETER;
		const struct method *method;
		u64 end;

		if (!blob || !blob_is_java(blob) ||
		    (is_interpreted &&
		     !make_absolute(&jvm->vm, copy, &frame, link)) ||
		    !frame_settle(&walk, &frame))
			return false;
		if (is_interpreted) {
			method = frame_method(&walk, &frame);
			if (!method)
				return false;
			add_address(jvm, blob,
				    frame_bytecode(&walk, &frame, method));
			end = frame_locals_end(&walk, &frame);
			link = frame.regs[UNWIND_BP];
		} else {
			add_address(jvm, blob, frame.regs[UNWIND_PC] - 1);
			link = frame.regs[UNWIND_SP] +
			       blob->header.frame_size * 8 - LINK_SIZE;
			end = link + 2 * LINK_SIZE;
		}
		if (end >= bottom)
			return true;
		if (!frame_step(&walk, blob, &frame))
			return false;
	}
	return false;
}

static bool add_chunk(struct jvm_frames *jvm, u64 chunk)
{
	const struct chunk_layout *layout = &jvm->virtual_threads.layout;
	u64 frames = chunk + layout->frames;
	u64 top =
		frames +
		hotspot_number(&jvm->vm, chunk + layout->top, sizeof(u32)) * 8;
	u64 bottom = frames + hotspot_number(&jvm->vm, chunk + layout->bottom,
					     sizeof(u32)) *
				      8;
	u64 size = bottom - top + LINK_SIZE;
	g_autofree struct jitprof_stack *copy = NULL;

	if (top >= bottom)
		return true;
	if (size > CHUNK_SIZE_MAX)
		return false;
	copy = g_malloc0(sizeof(*copy) + size);
	copy->regs[UNWIND_SP] = top - LINK_SIZE;
	copy->size = size;
	return hotspot_read(&jvm->vm, top - LINK_SIZE, copy->data, size) &&
	       add_frames(jvm, copy, bottom);
}

static bool add_chunks(struct jvm_frames *jvm, u64 continuation)
{
	const struct chunk_layout *layout = &jvm->virtual_threads.layout;
	u64 chunk = follow_reference(jvm, continuation + layout->newest);

	g_array_set_size(jvm->virtual_threads.addresses, 0);
	for (int i = 0; chunk; i++) {
		if (i == CHUNKS_MAX || !add_chunk(jvm, chunk))
			return false;
		chunk = follow_reference(jvm, chunk + layout->older);
	}
	return jvm->virtual_threads.addresses->len;
}

const GArray *heap_frames_read(struct jvm_walk *walk,
			       struct unwind_frame *frame, u64 callee_sp)
{
	struct jvm_frames *jvm = walk->jvm;
	struct virtual_threads *threads = &jvm->virtual_threads;
	struct unwind_stack stack = { walk->stack->copy };
	struct unwind_frame carrier = { 0 };
	const struct blob *blob;
	struct entry entry;
	u64 end;

	if (!threads->last_seen)
		begin(jvm);
	threads->last_seen = jvm->blobs.time;
	blob = threads->can_follow ?
		       blobs_at(&jvm->blobs, threads->entry_pc - 1) :
		       NULL;
	carrier.regs[UNWIND_SP] =
		find_entry(walk, frame->regs[UNWIND_SP], &entry);
	if (!blob || !carrier.regs[UNWIND_SP] ||
	    !frame_pop(&(struct jvm_walk){ jvm, &stack }, &carrier,
		       blob->header.frame_size, true))
		return NULL;

	end = find_carriers_end(walk, carrier);
	if (!end || !is_unchanged(walk, callee_sp, end) ||
	    !add_chunks(jvm, entry.continuation) ||
	    !is_unchanged(walk, callee_sp, end))
		return NULL;
	heap_frames_look(jvm);
	if (threads->quiet_since > jvm->blobs.time)
		return NULL;

	add_address(jvm, blob, threads->entry_pc - 1);
	*frame = carrier;
	return threads->addresses;
}
