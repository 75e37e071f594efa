// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>
#include <unistd.h>

#include "v8-builder.h"

#define SMI(number) ((u64)(u32)(number) << 32)
#define BYTES(type, text) make_bytes(type, text, sizeof(text) - 1)
#define OBJECT(type, ...)                               \
	make_object(type, (const u64[]){ __VA_ARGS__ }, \
		    sizeof((const u64[]){ __VA_ARGS__ }))
#define ARRAY(...)                      \
	OBJECT(of[V8_TYPE_FIXED_ARRAY], \
	       SMI(sizeof((const u64[]){ __VA_ARGS__ }) / 8), __VA_ARGS__)

enum {
	ONE_BYTE = 8,
	CONS = 9,
	EXTERNAL = 10,
	SLICED = 11,
	THIN = 13
};
enum {
	KIND_REGEXP = 3,
	KIND_SPARKPLUG = 10,
	KIND_MAGLEV,
	KIND_TURBOFAN
};

/* Node 24's offsets. The types are made up. */
static u32 of[NR_V8_CONSTANTS] = {
	[V8_TAGGED_SIZE] = 8,	  [V8_KIND_BASELINE] = KIND_SPARKPLUG,
	[V8_MAP_TYPE] = 12,	  [V8_FUNCTION_SHARED] = 32,
	[V8_SHARED_NAME] = 24,	  [V8_SHARED_SCRIPT] = 40,
	[V8_SHARED_FLAGS] = 56,	  [V8_SCRIPT_SOURCE] = 8,
	[V8_SCRIPT_NAME] = 16,	  [V8_SCRIPT_LINE_ENDS] = 56,
	[V8_SCOPE_VARIABLES] = 5, [V8_BYTECODE_DATA] = 64,
	[V8_STREAM_START] = 32,	  [V8_CODE_START] = 40,
	[V8_CODE_FLAGS] = 52,	  [V8_CODE_SIZE] = 56,
	[V8_DEOPT_LITERALS] = 3,  [V8_DEOPT_ID] = 6,
	[V8_DEOPT_SHARED] = 7,	  [V8_DEOPT_INLININGS] = 8,
};

static struct built_heap sound;
static const s32 versions[][2] = { { 13, 6 }, { 11, 3 }, { 12, 4 }, { 14, 6 } };
static u64 top = offsetof(struct built_heap, objects);

static u64 put(const void *data, size_t size)
{
	u64 addr = top;

	top += ALIGN8(size);
	g_assert(top <= sizeof(sound));
	memcpy((u8 *)&sound + addr, data, size);
	return addr;
}

/* The first Map is that of Maps. */
static u64 map_of(u32 type)
{
	static u64 maps[256];
	u64 meta = offsetof(struct built_heap, objects) + 1;

	if (!maps[type])
		maps[type] = put((u64[]){ meta, SMI(type), 0 }, 24) + 1;
	return maps[type];
}

static u64 make_object(u32 type, const u64 *fields, size_t size)
{
	u64 object = put((u64[]){ map_of(type) }, 8) + 1;

	put(fields, size);
	return object;
}

/* A string has its length where an array of bytes has. */
static u64 make_bytes(u32 type, const char *bytes, size_t size)
{
	u64 object = OBJECT(type, SMI(size));

	put(bytes, size);
	return object;
}

static u64 make_script(void)
{
	u64 text = BYTES(ONE_BYTE, "one\ntwo\r\nthree\n");
	u64 sliced = OBJECT(SLICED, SMI(8), text, SMI(2));
	u64 external = OBJECT(EXTERNAL, SMI(9), 0, text + 15);
	u64 source = OBJECT(CONS, SMI(17), sliced, external);
	u64 name = OBJECT(THIN, SMI(5), BYTES(ONE_BYTE, "/a.js"), 0);

	return OBJECT(of[V8_TYPE_SCRIPT], source, name, 0, 0, 0, 0, 0, SMI(1));
}

static u64 make_function(u64 script, u64 bytecode, u32 number, u64 name)
{
	u64 scope = OBJECT(of[V8_TYPE_SCOPE], 0x5004, 0, 0, SMI(number), 0,
			   name, 0, name);

	return OBJECT(of[V8_TYPE_SHARED], bytecode, 0, scope, 0, script, 0,
		      SMI(number));
}

/* It has a check that jumps to the exit at 12, and a call that returns to 8 or to the exit at 14. */
static u64 make_code(u32 kind, u64 data, u64 positions, u64 *code)
{
	static const u8 instructions[16] = { 0x0f, 0x84, 6 };
	const u32 safepoints[] = { 0, 1, 0x91, 0 };
	u64 stream = map_of(of[V8_TYPE_STREAM]), start;

	map_of(of[V8_TYPE_CODE]);
	top = (top + 31) & ~31ULL;
	start = top + of[V8_STREAM_START];
	put((u64[]){ stream, start + 41, 0, 0 }, 32);
	put(instructions, sizeof(instructions));
	put(safepoints, sizeof(safepoints));
	put((u8[8]){ 0 }, 8);
	memcpy((u8 *)&sound + start + 28 + 4 * (kind == KIND_MAGLEV),
	       "\x08\x02\x0f", 3);
	*code = OBJECT(of[V8_TYPE_CODE], data, positions, 0, 0, start,
		       SMI(kind), sizeof(instructions));
	return start + 7;
}

static void make_heap(void)
{
	u32 bytes = of[V8_TYPE_BYTES];
	u64 script = make_script(), none = BYTES(bytes, ""), code;
	u64 positions = BYTES(bytes, "\x02\x04\x02\x18");
	u64 bytecode = OBJECT(of[V8_TYPE_BYTECODE], SMI(4), 0, positions, 0, 0,
			      0, 0, 0x02020002);
	u64 outer = make_function(script, bytecode, 1, BYTES(ONE_BYTE, "f"));
	u64 name = BYTES(ONE_BYTE, "g");
	u64 inner = make_function(script, bytecode, 9, name);
	/* Two frames, and then a translation that repeats the first one's instructions */
	u64 translations = BYTES(bytes, "\x0e\0\4\4\1\0\0\0\0\1\2\2\0\0"
					"\x0e\x0e\4\4\x2f");
	u64 inlinings = BYTES(bytes, "\4\0\0\0\0\0\0\0\1\0\0\0\0\0\0\0");
	u64 data = ARRAY(translations, 0, ARRAY(bytecode), ARRAY(outer, inner),
			 0, 0, SMI(1),
			 OBJECT(of[V8_TYPE_SHARED_WRAPPER], outer), inlinings,
			 SMI(12), 0, 0, 0, 0, SMI(12), 0, SMI(14), SMI(14));
	u64 *addr = sound.addresses;

	*addr++ = make_code(KIND_TURBOFAN, data,
			    BYTES(bytes, "\2\4\4\xa0\x80\x80\x80\x10"), &code);
	*addr++ = make_code(KIND_MAGLEV, data, none, &code);
	*addr++ = make_code(KIND_SPARKPLUG, bytecode, BYTES(bytes, "\4\4\4\4"),
			    &code);
	*addr++ = make_code(KIND_REGEXP, 0, 0, &code);
	*addr = bytecode;
	sound.clues.closures[0] = OBJECT(of[V8_TYPE_SCOPE], 0, 0, 0, outer);
	sound.clues.arguments[0] = OBJECT(of[V8_TYPE_REGEXP_DATA], 0,
					  BYTES(ONE_BYTE, "a+"), 0, 0, 0, 0,
					  code, 0);
	sound.counters[5] = SMI(1);
	sound.inlined_name = name + 15;
	sound.size = top;
}

static bool find_symbol(void *context, const char *name, s32 *ret)
{
	const s32 *version = context;

	*ret = !strcmp(name, V8_VERSION_SYMBOL("major")) ? version[0] :
	       !strcmp(name, V8_VERSION_SYMBOL("minor")) ? version[1] :
							   8;
	return true;
}

const struct built_heap *built_heap(void)
{
	if (!sound.size) {
		for (int i = V8_TYPE_BYTECODE; i < NR_V8_CONSTANTS; i++)
			of[i] = V8_FIRST_NONSTRING_TYPE + i;
		map_of(of[V8_TYPE_MAP]);
		make_heap();
	}
	return &sound;
}

void built_process_write(struct built_process *built,
			 const struct built_heap *heap)
{
	ssize_t written =
		pwrite(built->process.heap.memory.fd, heap, sizeof(*heap), 0);

	g_assert(written == sizeof(*heap));
}

void built_process_init(struct built_process *built,
			const struct built_heap *heap)
{
	const s32 *version = versions[heap->version % ARRAY_SIZE(versions)];
	struct v8_process *process = &built->process;

	*built = (struct built_process){
		{ .bytecode_sizes = g_bytes_new("\1\1\1\1\1\1\1\1\1", 9) },
		{ .image = &built->image,
		  .journal = journal_memory_create(),
		  .journals = 1 },
	};
	g_assert(!v8_layout_read(&built->image.layout, find_symbol,
				 (void *)version));
	memcpy(built->image.layout.of, of, sizeof(of));
	v8_heap_init(&process->heap, 0);
	process->heap.layout = &built->image.layout;
	process->heap.budget = 5000;
	process->heap.memory.fd = memfd_create("heap", 0);
	built_process_write(built, heap);
	built->isolate = v8_isolate_create(process, offsetof(struct built_heap,
							     counters));
}

GBytes *built_process_exit(struct built_process *built)
{
	v8_isolate_destroy(built->isolate);
	v8_heap_exit(&built->process.heap);
	g_bytes_unref(built->image.bytecode_sizes);
	return journal_memory_close(built->process.journal);
}
