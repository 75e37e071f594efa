// SPDX-License-Identifier: GPL-2.0-only
/*
 * A JVM with a compiled method that has inlined itself, a list of stubs, and a virtual thread that
 * has the compiled method's frame on the heap. The input is laid over all of it by exclusive or.
 * The JVM's memory is a file, so its addresses are offsets in the world.
 */

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "journal/record.h"
#include "journal/sighting.h"
#include "lib/harness.h"
#include "runtime/hotspot/frames/classes.h"
#include "runtime/hotspot/frames/heap-frames.h"

#define SEGMENT_SHIFT 8
#define RETURN_OFFSET 16
/* No variable is taken for a pointer to memory below this address. */
#define BASE 0x10000

enum {
	COMPILED,
	INTERPRETER,
	STUBS,
	BLOBS
};

struct fake_blob {
	u64 used;
	u64 name;
	u64 frame_size;
	u64 code_start;
	u64 size; /* without the first word, which is the heap's */
	u64 zero; /* every further field */
	u64 method;
	u64 places;
	u64 scopes;
	u64 scopes_end;
	u64 tables;
	u64 metadata;
	u8 code[160];
};

struct fake_symbol {
	u64 length;
	char text[48];
};

/* It is also its own ConstMethod, constant pool and class. */
struct fake_method {
	u64 self;
	u64 zero;
	u64 one;
	u64 two;
	u64 words;
	u64 size;
	u64 class_name;
	u64 fields;
	u8 bytecode[8];
	u8 lines[8];
	u64 pool[3];
};

struct world {
	u64 stack[24];
	struct {
		u64 places[2][2];
		u8 scopes[16];
	} tables;
	u64 metadata;
	struct fake_method method;
	struct fake_symbol symbols[3];
	u8 fields[16];
	u64 continuation[2];
	u64 chunk[20];
	u64 variables[2];
	u64 stub[6];
	char names[BLOBS + 1][16];
	u8 segmap[8];
	struct fake_blob blobs[BLOBS];
	u64 slack[64];
};

#define AT(member) (BASE + offsetof(struct world, member))
#define BLOB(member) (offsetof(struct fake_blob, member) - sizeof(u64))
#define METHOD(member) offsetof(struct fake_method, member)
#define RETURN_INTO(nth) (AT(blobs[nth].code) + RETURN_OFFSET)

static void describe_jvm(struct hotspot *vm)
{
	static const u64 values[HS_ITEMS] = {
		[HS_SIZEOF_BLOCK] = sizeof(u64),
		[HS_BLOB_NAME] = BLOB(name),
		[HS_BLOB_SIZE] = BLOB(size),
		[HS_BLOB_DATA] = BLOB(size),
		[HS_BLOB_FRAME_SIZE] = BLOB(frame_size),
		[HS_BLOB_CODE] = BLOB(code_start),
		[HS_BLOB_MUTABLE] = BLOB(metadata),
		[HS_BLOB_RELOCATION_SIZE] = BLOB(zero),
		[HS_NMETHOD_LEVEL] = BLOB(frame_size),
		[HS_NMETHOD_METHOD] = BLOB(method),
		[HS_NMETHOD_PLACES] = BLOB(places),
		[HS_NMETHOD_SCOPES] = BLOB(scopes),
		[HS_NMETHOD_IMMUTABLE] = BLOB(tables),
		[HS_NMETHOD_IMMUTABLE_SIZE] = BLOB(scopes_end),
		[HS_SIZEOF_PLACE] = 2 * sizeof(u64),
		[HS_PLACE_SCOPE] = sizeof(u64),
		[HS_CALL_STUB_RETURN] = AT(variables[1]),
		[HS_SIZEOF_CONST] = METHOD(bytecode),
		[HS_SIZEOF_POOL] = METHOD(pool),
		[HS_CONST_SIZE] = METHOD(words),
		[HS_CONST_CODE_SIZE] = METHOD(size),
		[HS_CONST_FLAGS] = METHOD(one),
		[HS_CONST_NAME] = METHOD(one),
		[HS_CONST_SIGNATURE] = METHOD(two),
		[HS_CONST_HAS_LINES] = 1,
		[HS_POOL_CACHE] = METHOD(zero),
		[HS_POOL_SOURCE_FILE] = METHOD(one),
		[HS_CLASS_NAME] = METHOD(class_name),
		[HS_CLASS_FIELDS] = METHOD(fields),
		[HS_CLASS_OLD_FIELDS] = METHOD(fields),
		[HS_CLASS_OLD_FIELD_COUNT] = METHOD(zero),
		[HS_SYMBOL_BODY] = sizeof(u64),
		[HS_SLOT_SENDER_SP] = -1ULL,
		[HS_SLOT_LAST_SP] = -2ULL,
	};

	for (int i = 0; i < HS_ITEMS; i++)
		vm->items[i] =
			(typeof(vm->items[i])){ true, sizeof(u64), values[i] };
	vm->release = 17;
	vm->nr_heaps = 1;
	vm->heaps[0] = (struct hotspot_heap){ AT(blobs), AT(slack), AT(segmap),
					      SEGMENT_SHIFT };
}

/* The stack has the entry into the virtual thread, and then the carrier's interpreted root. */
static void build(struct world *world)
{
	*world = (struct world){
		.stack = { [1] = AT(continuation),
			   [3] = 1,
			   [4] = AT(stack[16]),
			   [5] = RETURN_INTO(INTERPRETER),
			   [13] = AT(method),
			   [15] = AT(stack[18]) },
		.tables = { { { RETURN_OFFSET, 1 }, { 2 * RETURN_OFFSET, 4 } },
			    { 0, 0, 1, 2, 1, 1, 3 } },
		.metadata = AT(method),
		.method = { AT(method),
			    0,
			    1,
			    2,
			    10,
			    8,
			    AT(symbols[0]),
			    AT(fields),
			    {},
			    { 9, 0xff, 3, 5 },
			    { 0, AT(symbols[1]), AT(symbols[2]) } },
		.symbols = { { 41,
			       "java/util/concurrent/ForkJoinWorkerThread" },
			     { 3, "run" },
			     { 3, "()V" } },
		.fields = { 7, 0, 0, 0, 1, 0, 1, 2, 24 },
		.continuation = { 0, AT(chunk) },
		.chunk = { [2] = 2, [3] = 8, [5] = RETURN_INTO(COMPILED) },
		.variables = { AT(stub), RETURN_INTO(STUBS) },
		.stub = { 0, 0, AT(names[BLOBS]), AT(blobs[STUBS].code),
			  RETURN_INTO(STUBS) + 8 },
		.names = { "nmethod", "Interpreter", "StubRoutines",
			   "call_stub" },
	};
	for (u64 i = 0; i < BLOBS; i++)
		world->blobs[i] = (struct fake_blob){
			1,
			AT(names[0]) + i * sizeof(*world->names),
			6,
			AT(blobs[0].code) + (i << SEGMENT_SHIFT),
			sizeof(struct fake_blob) - sizeof(u64),
			0,
			AT(method),
			0,
			sizeof(world->tables.places),
			sizeof(world->tables),
			AT(tables),
			AT(metadata),
			{ [RETURN_OFFSET - 5] = 0xe8 }
		};
}

static struct jvm_frames *create_jvm(const struct world *world,
				     struct journal_writer *journal)
{
	struct jvm_frames *jvm =
		jvm_frames_create(&(struct journal_mmap){ 0 }, -1, journal);

	jvm->vm.memory = memfd_create("jvm", 0);
	if (pwrite(jvm->vm.memory, world, sizeof(*world), BASE) !=
	    sizeof(*world))
		abort();
	describe_jvm(&jvm->vm);
	jvm->variables =
		(struct variables){ AT(variables), sizeof(world->variables) };
	jvm->unloading =
		(struct unloading){ &jvm->vm, AT(slack), sizeof(u64), true };
	jvm->freeing = (struct freeing){
		&jvm->vm, { AT(slack) }, .width = sizeof(u64), .sweeper = -1
	};
	jvm->virtual_threads.last_seen = 1;
	jvm->virtual_threads.can_follow = true;
	jvm->virtual_threads.layout = (struct chunk_layout){ 8, 8, 16, 24, 32 };
	jvm->virtual_threads.objects =
		(struct hotspot_objects){ .vm = &jvm->vm,
					  .reference_size = sizeof(u64) };
	jvm->virtual_threads.entry_pc = RETURN_INTO(COMPILED);
	return jvm;
}

static u32 read_heap_frames(struct jvm_frames *jvm, const struct world *world)
{
	g_autofree struct jitprof_stack *copy =
		g_malloc0(sizeof(*copy) + sizeof(world->stack));
	struct unwind_frame frame = { .regs[UNWIND_SP] = AT(stack) };
	struct unwind_stack stack = { copy };
	const GArray *addresses;

	copy->regs[UNWIND_SP] = AT(stack);
	copy->size = sizeof(world->stack);
	memcpy(copy->data, world->stack, sizeof(world->stack));
	addresses = heap_frames_read(&(struct jvm_walk){ jvm, &stack }, &frame,
				     AT(stack));
	return addresses ? addresses->len : 0;
}

/* Counts the described sightings and their frames. Naming must accept each method's tree. */
static u32 count_described(GBytes *journal)
{
	const struct jitprof_record *record;
	struct cursor rest;
	u32 count = 0;

	rest.pos = g_bytes_get_data(journal, &rest.left);
	cursor_take(&rest, sizeof(struct journal_header));
	while ((record = record_take(&rest))) {
		struct code code;

		if (record->type != JOURNAL_SIGHTING ||
		    !sighting_read((const void *)record, &code))
			continue;
		if (code.tier && !code.tree)
			abort();
		count += 1 + (code.tree ? code.tree->nr_frames : 0);
		free((void *)code.lines);
		free((void *)code.tree);
	}
	return count;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct journal_writer *journal = journal_memory_create();
	g_autoptr(GBytes) written = NULL;
	struct jvm_frames *jvm;
	u32 on_heap, offset, described;
	struct world world;

	build(&world);
	for (size_t i = 0; i < MIN(size, sizeof(world)); i++)
		((u8 *)&world)[i] ^= data[i];
	jvm = create_jvm(&world, journal);

	for (u64 i = 0; i < BLOBS; i++) {
		u64 addr = RETURN_INTO(0) + (i << SEGMENT_SHIFT);
		const struct blob *blob = blobs_at(&jvm->blobs, addr);

		if (blob)
			sightings_mark(&jvm->sightings, blob, addr);
	}
	on_heap = read_heap_frames(jvm, &world);
	class_field(&jvm->vm, AT(method), "run");
	/* From JDK 21 on, a class's fields are in another kind of table. */
	jvm->vm.items[HS_CLASS_OLD_FIELDS] = (typeof(*jvm->vm.items)){ 0 };
	offset = class_field(&jvm->vm, AT(method), "run");
	jvm_frames_destroy(jvm);
	written = journal_memory_close(journal);
	described = count_described(written);

	/* There are the three blobs, one stub, and the compiled method's two frames. */
	if (!size &&
	    (described != BLOBS + 1 + 2 || on_heap != 2 || offset != 24))
		abort();
	return 0;
}
