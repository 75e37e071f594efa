// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>

#include "base/search.h"
#include "journal/sighting.h"
#include "process/timens.h"
#include "runtime/v8/frames/reader.h"
#include "runtime/v8/heap/tables.h"

/* V8's use of x86-64's registers, by their numbers in DWARF */
enum {
	REG_CLOSURE = 5, /* rdi, at a function's entry */
	REG_BYTECODE_OFFSET = 9,
	REG_BYTECODE = 12,
	REG_ROOT = 13,
};

/* The words of a JavaScript frame, counted from its frame pointer */
enum {
	SLOT_ARGUMENTS = 2,
	SLOT_CONTEXT = -1,
	SLOT_CLOSURE = -2,
	SLOT_BYTECODE = -4,
	/* In Node 20, Sparkplug has the feedback vector here. */
	SLOT_BYTECODE_OFFSET = -5,
	SLOT_FEEDBACK_VECTOR = -6,
};

static struct v8_reader *v8_of(struct frame_reader *reader)
{
	return container_of(reader, struct v8_reader, reader);
}

/* Returns V8_UNREAD for a word that the sample does not have. */
static u64 slot(const struct frame_query *query, int index)
{
	struct unwind_stack stack = { query->stack->copy };
	u64 bp = query->frame ? unwind_value(query->frame, UNWIND_BP) : 0, word;

	return bp && unwind_read(&stack, bp + (u64)index * 8, &word) ?
		       word :
		       V8_UNREAD;
}

static const struct v8_sighted *ask(struct v8_reader *reader,
				    const struct frame_query *query,
				    struct v8_question question)
{
	struct v8_walk *walk = &reader->walk;
	const struct v8_sighted *sighted = NULL;

	if (!walk->isolate)
		walk->isolate = v8_isolates_find(&reader->isolates, walk->root,
						 query->sample);
	question.time = query->sample->record.time;
	question.clues = (struct v8_clues){
		{ slot(query, SLOT_CLOSURE),
		  query->frame ? unwind_value(query->frame, REG_CLOSURE) : 0 },
		{ slot(query, SLOT_FEEDBACK_VECTOR),
		  slot(query, SLOT_BYTECODE_OFFSET) },
	};
	for (int i = 0; i < (int)ARRAY_SIZE(question.clues.arguments); i++)
		question.clues.arguments[i] = slot(query, SLOT_ARGUMENTS + i);

	if (walk->isolate)
		sighted = v8_isolate_ask(walk->isolate, &question);
	if (!sighted && !question.needs_clue)
		reader->ended_too_soon |= reader->process.heap.memory.error ==
					  ESRCH;
	return sighted;
}

/* A frame that is not JavaScript's has twice the number of its type in place of a context. */
static bool is_wasm(const struct v8_reader *reader,
		    const struct frame_query *query)
{
	return query->has_frame_pointer &&
	       slot(query, SLOT_CONTEXT) ==
		       2ULL * reader->image->layout.of[V8_FRAME_WASM];
}

/*
 * When V8 discards optimized code, it changes the return addresses into that code to exits at the
 * code's end. The original address tells which inlined function made the call.
 */
static u64 name_machine_code(struct v8_reader *reader,
			     const struct frame_query *query)
{
	struct v8_question question = { .addr = query->addr };
	const struct v8_sighted *sighted =
		is_wasm(reader, query) ? NULL : ask(reader, query, question);
	u64 returns_to;

	if (!sighted || sighted->tier == V8_OTHER_CODE)
		return query->addr;
	returns_to = query->addr + 1 - sighted->addr;
	if (returns_to < sighted->exits ||
	    (query->frame && query->frame->interrupted))
		return query->addr + JOURNAL_SIGHTED;

	for (guint i = 0; sighted->calls && i < sighted->calls->len; i++) {
		const struct v8_call *call =
			&g_array_index(sighted->calls, struct v8_call, i);

		if (call->exit == returns_to)
			return sighted->addr + call->returns_to - 1 +
			       JOURNAL_SIGHTED;
	}
	return query->addr + JOURNAL_SIGHTED;
}

/*
 * A handler stores the bytecode's offset in the frame only before it calls. If the handler is the
 * leaf, a register has the offset, unless the handler has used the register for something else. So
 * the register counts only if the bytecode there is the handler's own.
 */
static u64 bytecode_index(const struct v8_reader *reader,
			  const struct frame_query *query, GBytes *bytecode)
{
	const struct v8_walk *walk = &reader->walk;
	u64 first = reader->image->layout.of[V8_BYTECODE_DATA] - 1;
	const u8 *opcodes = g_bytes_get_data(bytecode, NULL);
	u64 size = g_bytes_get_size(bytecode);
	u64 index = walk->bytecode_offset - first;

	if (!walk->callee_is_leaf ||
	    (!walk->handler && reader->image->first_handler))
		return MIN(v8_smi(slot(query, SLOT_BYTECODE_OFFSET)) - first,
			   size);
	if (walk->handler && walk->bytecode == slot(query, SLOT_BYTECODE) &&
	    index < size &&
	    opcodes[index] == walk->handler - reader->image->first_handler)
		return index;
	return size;
}

/* Returns 0 if the frame's function is not known. */
static u64 name_interpreted(struct v8_reader *reader,
			    const struct frame_query *query, bool needs_clue)
{
	struct v8_question question = { .addr = slot(query, SLOT_BYTECODE),
					.is_bytecode = true,
					.needs_clue = needs_clue };
	const struct v8_sighted *sighted =
		v8_is_pointer(question.addr) ? ask(reader, query, question) :
					       NULL;

	return sighted ? sighted->addr + bytecode_index(reader, query,
							sighted->bytecode) :
			 0;
}

/* An interrupted builtin may not have built its frame yet. Other frames may lie beyond the copy. */
static bool may_be_interpreted(const struct frame_query *query)
{
	u64 context = slot(query, SLOT_CONTEXT);
	u64 offset = slot(query, SLOT_BYTECODE_OFFSET);

	if (query->frame && query->frame->interrupted)
		return query->has_frame_pointer && v8_is_pointer(context) &&
		       v8_is_smi(offset);
	return (context == V8_UNREAD || v8_is_pointer(context)) &&
	       (offset == V8_UNREAD || v8_is_smi(offset));
}

/* Whether an interpreted function's frame may have its return address in @builtin. */
static bool enters_interpreter(const struct symbol *builtin)
{
	return g_str_has_prefix(builtin->name, "Builtin:InterpreterEnt") ||
	       g_str_has_prefix(builtin->name,
				"Builtin:BaselineOrInterpreterEnterAt");
}

static u64 name_builtin(struct v8_reader *reader,
			const struct frame_query *query,
			const struct symbol *builtin, u64 start)
{
	void *written = g_hash_table_lookup(reader->builtins, hash_key(start));
	g_autofree u8 *bytes = NULL;

	if (written && GPOINTER_TO_SIZE(written) <= query->sample->record.time)
		return query->addr + JOURNAL_SIGHTED;

	bytes = g_malloc(builtin->size);
	if (!v8_read(&reader->process.heap, start, bytes, builtin->size))
		g_clear_pointer(&bytes, g_free);
	if (reader->process.heap.memory.error == EPERM)
		return query->addr;
	sighting_write(reader->process.journal, reader->process.heap.memory.pid,
		       query->sample->record.time,
		       &(struct code){ start, builtin->size,
				       strlen(builtin->name), builtin->name,
				       bytes });
	g_hash_table_insert(reader->builtins, hash_key(start),
			    GSIZE_TO_POINTER(query->sample->record.time));
	return query->addr + JOURNAL_SIGHTED;
}

/* A stripped file does not show where the interpreter is, so any frame may be an interpreted one. */
static u64 name_in_image(struct v8_reader *reader,
			 const struct frame_query *query,
			 const struct mapping *map)
{
	const struct v8_image *image = reader->image;
	u64 offset = query->addr - map->start + map->offset;
	const struct symbol *builtin = symtab_find(image->builtins, offset);

	if (!image->first_handler && may_be_interpreted(query))
		return name_interpreted(reader, query, true) ?: query->addr;
	if (!builtin)
		return query->addr;
	if (enters_interpreter(builtin) && may_be_interpreted(query))
		return name_interpreted(reader, query, false) ?:
			       JOURNAL_BYTECODE_GONE;

	if (query->is_leaf && image->first_handler &&
	    builtin >= image->first_handler) {
		reader->walk.handler = builtin;
		reader->walk.bytecode =
			unwind_value(query->frame, REG_BYTECODE);
		reader->walk.bytecode_offset =
			unwind_value(query->frame, REG_BYTECODE_OFFSET);
	}
	return name_builtin(reader, query, builtin,
			    query->addr - (offset - builtin->start));
}

/*
 * V8's code never changes the root register, and C++ functions restore it. So its last known value
 * is right for a JavaScript frame.
 */
static void follow_root(struct v8_walk *walk, const struct frame_query *query)
{
	u64 root = query->frame ? unwind_value(query->frame, REG_ROOT) : 0;

	if (root && root != walk->root) {
		walk->root = root;
		walk->isolate = NULL;
	}
}

static u64 name_frame(struct frame_reader *base,
		      const struct frame_query *query)
{
	const struct mapping *map =
		process_mapping_at(query->process, query->addr);
	struct v8_reader *reader = v8_of(base);
	u64 addr = query->addr;

	if (query->is_leaf)
		reader->walk = (struct v8_walk){ 0 };
	reader->process.journal = query->journal;
	follow_root(&reader->walk, query);

	if (map && (map->image == reader->image_id ||
		    map->image == JOURNAL_IMAGE_NONE)) {
		reader->was_sampled = true;
		v8_image_read(reader->image);
		if (UNWIND_MACHINE == EM_X86_64 && !reader->image->refusal)
			addr = map->image == JOURNAL_IMAGE_NONE ?
				       name_machine_code(reader, query) :
				       name_in_image(reader, query, map);
	}
	reader->walk.callee_is_leaf = query->is_leaf;
	return addr;
}

static int begin_batch(struct frame_reader *base)
{
	struct v8_reader *reader = v8_of(base);
	u64 now = kernel_time_ns();

	v8_heap_refill(&reader->process.heap, now);
	reader->walk = (struct v8_walk){ 0 };
	return v8_isolates_begin_batch(&reader->isolates, now);
}

static void begin_journal(struct frame_reader *base)
{
	struct v8_reader *reader = v8_of(base);

	reader->process.journals++;
	reader->process.heap.was_exhausted = false;
	g_hash_table_remove_all(reader->builtins);
}

struct v8_reader *v8_reader_create(u32 pid, struct v8_image *image,
				   u32 image_id)
{
	static const struct frame_reader_ops ops = {
		.name_frame = name_frame,
		.begin_batch = begin_batch,
		.begin_journal = begin_journal,
	};
	struct v8_reader *reader = g_new(struct v8_reader, 1);

	*reader = (struct v8_reader){
		{ &ops }, { .image = image, .journals = 1 }, image,
		image_id, g_hash_table_new(NULL, NULL),
	};
	v8_isolates_init(&reader->isolates, &reader->process);
	v8_heap_init(&reader->process.heap, pid);
	reader->process.heap.layout = &image->layout;
	return reader;
}

void v8_reader_destroy(struct v8_reader *reader)
{
	v8_isolates_exit(&reader->isolates);
	g_hash_table_unref(reader->builtins);
	v8_heap_exit(&reader->process.heap);
	v8_image_put(reader->image);
	g_free(reader);
}

const char *v8_reader_refusal(const struct v8_reader *reader)
{
	if (!reader->was_sampled)
		return NULL;
	if (UNWIND_MACHINE != EM_X86_64)
		return "jitprof reads V8 only on x86-64";
	if (reader->image->refusal)
		return reader->image->refusal;
	if (reader->process.heap.memory.error == EPERM)
		return "we may not read its memory; use sudo";
	return NULL;
}
