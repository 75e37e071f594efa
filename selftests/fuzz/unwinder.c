// SPDX-License-Identifier: GPL-2.0-only
/*
 * A small process whose stack can be unwound to its root: through a JIT with unwind data, a
 * compiled Java method, an interpreted one and the call stub. The input is laid over all of
 * it by exclusive or. The JVM's memory is a file, so its addresses are offsets in the world.
 */

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/frames.h"
#include "lib/harness.h"
#include "protocol/notes.h"
#include "runtime/hotspot/frames/reader.h"
#include "runtime/runtime.h"
#include "unwind/walk.h"

#define SEGMENT_SHIFT 7
#define STACK 0x10000
#define JIT 0x20000
#define ROOT 0x30000
#define FRAMES 5

struct fake_blob {
	u64 used;
	u64 name;
	u64 frame_size;
	u64 frame_complete;
	u64 code_start;
	u64 size; /* without the first word, which is the heap's */
	u64 other; /* every further field */
	u8 code[72];
};

struct fake_method {
	u64 constant;
	u64 pool;
	u64 words;
	u64 size;
	u64 one; /* its flags, its symbols' indexes, and any other field */
	u8 bytecode[8];
	u8 lines[8];
	u64 slots[2];
	u64 length;
	char text[8];
};

struct world {
	u64 regs[JITPROF_STACK_REGS];
	u64 stack[24];
	u8 instructions[64];
	u8 unwind[96];
	char names[3][24];
	u8 segmap[8];
	struct fake_method method;
	struct fake_blob blobs[3];
	u8 slack[512];
};

#define AT(member) offsetof(struct world, member)
#define BLOB(member) (offsetof(struct fake_blob, member) - sizeof(u64))
#define METHOD(member) offsetof(struct fake_method, member)
#define RETURN_INTO(nth) (AT(blobs[nth].code) + 16)

static void describe_jvm(struct hotspot *vm)
{
	static const u64 values[HS_ITEMS] = {
		[HS_SIZEOF_BLOCK] = sizeof(u64),
		[HS_BLOB_NAME] = BLOB(name),
		[HS_BLOB_SIZE] = BLOB(size),
		[HS_BLOB_DATA] = BLOB(size),
		[HS_BLOB_FRAME_SIZE] = BLOB(frame_size),
		[HS_BLOB_FRAME_COMPLETE] = BLOB(frame_complete),
		[HS_BLOB_CODE] = BLOB(code_start),
		[HS_NMETHOD_DEOPT] = BLOB(other),
		[HS_NMETHOD_ORIGINAL_PC] = BLOB(frame_size),
		[HS_SIZEOF_CONST] = METHOD(bytecode),
		[HS_CONST_POOL] = METHOD(pool),
		[HS_CONST_SIZE] = METHOD(words),
		[HS_CONST_CODE_SIZE] = METHOD(size),
		[HS_CONST_FLAGS] = METHOD(one),
		[HS_CONST_NAME] = METHOD(one),
		[HS_CONST_SIGNATURE] = METHOD(one),
		[HS_CONST_HAS_LINES] = 1,
		[HS_CLASS_NAME] = METHOD(slots[1]),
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

static void build(struct world *world, struct code *jit)
{
	static const u8 cfi[] = { 0x0e, 16 };

	*world = (struct world){
		.regs = { [UNWIND_SP] = STACK, [UNWIND_PC] = JIT + 4 },
		.stack = { [1] = RETURN_INTO(0),
			   [4] = STACK + 16 * 8,
			   [5] = RETURN_INTO(1),
			   [8] = AT(method.bytecode),
			   [13] = AT(method),
			   [15] = STACK + 18 * 8,
			   [16] = STACK + 20 * 8,
			   [17] = RETURN_INTO(2),
			   [21] = ROOT },
		.names = { "nmethod", "Interpreter", "StubRoutines" },
		.method = { AT(method),
			    AT(method.slots),
			    7,
			    8,
			    1,
			    {},
			    { 9, 0xff, 3, 5 },
			    { AT(method), AT(method.length) },
			    3,
			    "()V" },
	};
	for (u64 i = 0; i < ARRAY_SIZE(world->blobs); i++)
		world->blobs[i] = (struct fake_blob){
			1,
			AT(names[i]),
			i ? 0 : 4,
			5,
			AT(blobs[i].code),
			sizeof(struct fake_blob) - sizeof(u64),
			0,
			{ 0x55, 0x48, 0x83, 0xec, 16, [11] = 0xe8, [16] = 0x5d,
			  0xc3 }
		};

	frames_describe(jit, cfi, sizeof(cfi));
	memcpy(world->unwind, jit->unwind.data, jit->unwind.size);
	free((void *)jit->unwind.data);
	jit->unwind.data = world->unwind;
}

static enum memory find(void *context, u64 addr, const struct rule **rule)
{
	static const struct rule root = { .is_root = true,
					  .may_be_call = true };

	if (addr + 1 != ROOT)
		return addr < sizeof(struct world) || addr - JIT < 0x1000 ?
			       MEMORY_ANONYMOUS :
			       MEMORY_NONE;
	*rule = &root;
	return MEMORY_FILE;
}

static bool is_code(void *context, u64 addr)
{
	const struct rule *rule;

	return find(context, addr, &rule);
}

/* Past the code that has unwind data, the JIT has the world's instructions again and again. */
static size_t read_code(void *context, u64 addr, void *ret, size_t size)
{
	const struct world *world = context;

	for (size_t i = 0; i < size; i++)
		((u8 *)ret)[i] =
			world->instructions[(addr + i) %
					    sizeof(world->instructions)];
	return is_code(context, addr) ? size : 0;
}

static struct generated *announce(const struct code *jit)
{
	size_t size = notes_size(jit);
	g_autofree struct jitprof_code_record *record =
		g_malloc0(sizeof(*record) + size);
	struct generated *generated = generated_create();

	*record = (struct jitprof_code_record){ { JITPROF_RECORD_LOAD },
						.addr = jit->addr,
						.code_size = jit->size,
						.notes_size = size };
	notes_write(jit, record->data);
	generated_apply(generated, record);
	return generated;
}

static u32 walk(const struct world *world, const struct walk_space *space)
{
	g_autofree struct jitprof_sample_record *sample =
		g_malloc0(sizeof(*sample) + sizeof(struct jitprof_stack) +
			  sizeof(world->stack));
	struct jitprof_stack *copy = (void *)sample->ips;
	g_autofree struct jitprof_sample_record *out =
		g_malloc(SAMPLE_SIZE_MAX);

	sample->flags = JITPROF_SAMPLE_STACK;
	copy->size = sizeof(world->stack);
	memcpy(copy->regs, world->regs, sizeof(world->regs));
	memcpy(copy->data, world->stack, sizeof(world->stack));
	walk_sample(space, sample, out);
	/* Frames rise by a byte at the least, so more than this were a loop. */
	if (out->nr_user > sizeof(world->stack))
		abort();
	return out->flags & JOURNAL_SAMPLE_WHOLE ? out->nr_user : 0;
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct journal_writer *journal = journal_memory_create();
	struct jvm_frames *jvm =
		jvm_frames_create(&(struct journal_mmap){ 0 }, -1, journal);
	g_autofree struct rule *frame_pointer = rule_from_frame_pointer();
	struct code jit = { JIT, 32 };
	struct generated *generated;
	struct world world;
	struct sites sites;
	struct walk_space space = { find,
				    is_code,
				    read_code,
				    .context = &world,
				    .reader = jvm_frame_reader(jvm),
				    frame_pointer,
				    &sites };

	build(&world, &jit);
	for (size_t i = 0; i < MIN(size, sizeof(world)); i++)
		((u8 *)&world)[i] ^= data[i];
	jvm->vm.memory = memfd_create("jvm", 0);
	if (write(jvm->vm.memory, &world, sizeof(world)) != sizeof(world))
		abort();
	describe_jvm(&jvm->vm);
	jvm->tried = true;
	jvm->unloading =
		(struct unloading){ &jvm->vm, AT(slack), sizeof(u64), true };
	jvm->freeing.counters[0] = AT(slack);
	jvm->freeing.quiet_since = 0;
	sites_init(&sites, runtimes_is_patchpoint);
	jvm->call_stub_return = RETURN_INTO(2);
	generated = announce(&jit);
	space.generated = generated;

	if (walk(&world, &space) != FRAMES && !size)
		abort();
	sites_exit(&sites);
	generated_destroy(generated);
	jvm_frames_destroy(jvm);
	g_bytes_unref(journal_memory_close(journal));
	return 0;
}
