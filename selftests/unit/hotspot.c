// SPDX-License-Identifier: GPL-2.0-only
/* A made-up code cache, in a file that stands for a JVM's memory. */

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/hotspot/frames/step.h"
#include "unit.h"

#define SEGMENT_SHIFT 7
#define SEGMENTS 4

struct segment {
	u64 is_used;
	u64 name;
	u64 frame_size;
	u64 code_start;
	u64 end;
	u8 code[(1 << SEGMENT_SHIFT) - 5 * sizeof(u64)];
};

struct memory {
	char name[64];
	u8 segmap[64];
	struct segment heap[SEGMENTS];
	u8 slack[512];
};

#define AT(member) offsetof(struct memory, member)
#define IN_BLOB(member) (offsetof(struct segment, member) - sizeof(u64))

static struct memory *create_jvm(struct hotspot *vm)
{
	static const u64 offsets[HS_ITEMS] = {
		[HS_SIZEOF_BLOCK] = sizeof(u64),
		[HS_BLOB_FRAME_SIZE] = IN_BLOB(frame_size),
		[HS_BLOB_CODE] = IN_BLOB(code_start),
		[HS_BLOB_SIZE] = IN_BLOB(end),
		[HS_BLOB_DATA] = IN_BLOB(end),
	};
	struct memory *memory;

	*vm = (struct hotspot){ memfd_create("jvm", 0), .nr_heaps = 1,
				.heaps = { { AT(heap), AT(slack), AT(segmap),
					     SEGMENT_SHIFT } } };
	for (int i = 0; i < HS_ITEMS; i++)
		vm->items[i] =
			(typeof(vm->items[i])){ true, sizeof(u64), offsets[i] };
	ck_assert(!ftruncate(vm->memory, sizeof(*memory)));
	memory = mmap(NULL, sizeof(*memory), PROT_READ | PROT_WRITE, MAP_SHARED,
		      vm->memory, 0);
	strcpy(memory->name, "nmethod");
	return memory;
}

/* The method reaches from segment @first to the end of the heap. */
static void install(struct memory *memory, u8 first, u64 frame_size)
{
	memory->heap[first] =
		(struct segment){ true, AT(name), frame_size,
				  AT(heap) + (first << SEGMENT_SHIFT) +
					  offsetof(struct segment, code),
				  AT(slack) };
	for (u8 i = first; i < SEGMENTS; i++)
		memory->segmap[i] = i - first;
}

static void check_new_method_in_freed_one(bool seems_used)
{
	u64 pc = AT(heap[SEGMENTS - 1].code);
	struct unloading unloading;
	struct freeing freeing;
	struct blobs blobs;
	struct hotspot vm;
	struct memory *memory = create_jvm(&vm);

	unloading_init(&unloading, &vm);
	freeing_init(&freeing, &vm);
	blobs_init(&blobs, &unloading, &freeing);
	install(memory, 0, 10);
	ck_assert_uint_eq(blobs_at(&blobs, pc)->header.frame_size, 10);

	/* Freeing leaves all of the header but this, which other data may then overwrite. */
	memory->heap[0].is_used = seems_used;
	install(memory, 2, 4);
	blobs_next_round(&blobs);
	ck_assert_msg(!blobs_at(&blobs, pc),
		      "a sample from before we looked may be of either");
	blobs.time = UINT64_MAX;
	ck_assert_uint_eq(blobs_at(&blobs, pc)->header.frame_size, 4);

	blobs_exit(&blobs);
	munmap(memory, sizeof(*memory));
	close(vm.memory);
}

UNIT_TEST(a_method_in_the_end_of_a_freed_one_has_its_own_frame_size)
{
	check_new_method_in_freed_one(false);
}

UNIT_TEST(a_freed_method_that_seems_in_use_gives_way_to_the_new_one)
{
	check_new_method_in_freed_one(true);
}

/* Steps from a method that has @word where its return address belongs, and a true one above. */
static bool finds_caller_above(u64 word)
{
	struct jvm_frames jvm = { .call_stub_return = AT(heap[2].code[5]) };
	struct memory *memory = create_jvm(&jvm.vm);
	const u64 words[] = { 0, word, 0, jvm.call_stub_return };
	g_autofree struct jitprof_stack *copy =
		g_malloc0(sizeof(*copy) + sizeof(words));
	struct unwind_stack stack = { copy };
	struct jvm_walk walk = { &jvm, &stack };
	struct unwind_frame frame = { .interrupted = true };
	u64 shown;
	bool found;

	unloading_init(&jvm.unloading, &jvm.vm);
	freeing_init(&jvm.freeing, &jvm.vm);
	blobs_init(&jvm.blobs, &jvm.unloading, &jvm.freeing);
	install(memory, 2, 2);
	memory->heap[2].code[0] = 0xe8; /* a call, of 5 bytes */
	copy->size = sizeof(words);
	memcpy(copy->data, words, sizeof(words));
	frame.regs[UNWIND_PC] = AT(heap[2].code[40]);

	found = jvm_step(&walk, blobs_at(&jvm.blobs, frame.regs[UNWIND_PC]),
			 &frame, &shown) &&
		frame.regs[UNWIND_PC] == jvm.call_stub_return;

	blobs_exit(&jvm.blobs);
	munmap(memory, sizeof(*memory));
	close(jvm.vm.memory);
	return found;
}

UNIT_TEST(a_caller_that_has_been_freed_is_not_passed_over)
{
	ck_assert_msg(finds_caller_above(1), "a saved register is passed over");
	ck_assert(!finds_caller_above(AT(heap[0].code[5])));
}
