// SPDX-License-Identifier: MIT

#include <linux/jitprof.h>
#include <pthread.h>
#include <stdlib.h>

#include "format/jitdump/lines.h"
#include "format/jitdump/mend.h"
#include "preload/assembler.h"

/* More than this without a load is not a jitdump that the module would take. */
#define BYTES_MAX ((size_t)2 * JITPROF_CODE_MAX)
#define CAPACITY_MIN 4096

void assembler_reset(struct assembler *assembler)
{
	free(assembler->bytes);
	unwind_queue_clear(&assembler->unwinds);
	*assembler = (struct assembler){ 0 };
}

/* Invalidates earlier results. Returns false if the bytes cannot be kept. */
bool assembler_add(struct assembler *assembler, const void *bytes, size_t size)
{
	if (assembler->done) {
		assembler->size -= assembler->done;
		assembler->parsed -= assembler->done;
		memmove(assembler->bytes, assembler->bytes + assembler->done,
			assembler->size);
		assembler->done = 0;
	}

	if (size > BYTES_MAX - assembler->size)
		return false;
	if (assembler->size + size >= assembler->capacity) {
		size_t capacity = 2 * (assembler->size + size) + CAPACITY_MIN;
		u8 *grown = realloc(assembler->bytes, capacity);

		if (!grown)
			return false;
		assembler->bytes = grown;
		assembler->capacity = capacity;
	}
	memcpy(assembler->bytes + assembler->size, bytes, size);
	assembler->size += size;
	return true;
}

static struct cursor unparsed(const struct assembler *assembler)
{
	return (struct cursor){ assembler->bytes + assembler->parsed,
				assembler->size - assembler->parsed };
}

bool assembler_is_midway(const struct assembler *assembler)
{
	return assembler->parsed < assembler->size;
}

/* Reads the first record that has not been parsed, and gives the @rest after it. */
static enum jitdump_status peek(const struct assembler *assembler,
				struct jitdump_record *ret, struct cursor *rest)
{
	*rest = unparsed(assembler);
	return jitdump_read_mending(rest, &assembler->header, ret);
}

/* Whether assembler_next() would get past what was midway. */
bool assembler_has_record(const struct assembler *assembler)
{
	struct cursor rest = unparsed(assembler);
	struct jitdump_header header;
	struct jitdump_record record;

	if (!assembler->has_header)
		return jitdump_read_header(&rest, &header) != JITDUMP_PARTIAL;
	return peek(assembler, &record, &rest) != JITDUMP_PARTIAL;
}

/*
 * The thread that writes a record is the one that calls the assembler. A thread
 * writes the loads of its own unwind records, which tells rival records apart.
 */
static u64 writer(void)
{
	return (uintptr_t)pthread_self();
}

static void queue_unwind(struct assembler *assembler,
			 const struct jitdump_record *record)
{
	struct unwind_record unwind = unwind_record_read(*record);

	unwind.writer = writer();
	unwind_queue_add(&assembler->unwinds, &unwind);
}

static void take_unwind(struct assembler *assembler, u64 time,
			struct code *code)
{
	struct unwind_load load = { time, writer(), .code_size = code->size };
	const struct unwind_record *unwind;

	/* The earlier holder has been announced, which cannot be undone. */
	while (unwind_queue_recall(&assembler->unwinds, &load))
		continue;
	unwind = unwind_queue_take(&assembler->unwinds, &load);
	if (unwind)
		code->unwind = unwind->table;
}

static bool has_lines_of(struct jitdump_record record, const struct code *code)
{
	struct jitdump_debug debug;

	return record.prefix.type == JITDUMP_DEBUG &&
	       jitdump_take(&record, &debug) &&
	       debug.addr - code->addr < code->size;
}

/* The reader finds a debug record that stands before an earlier load. */
static bool assemble_load(struct assembler *assembler,
			  const struct jitdump_record *load_record,
			  struct code *code)
{
	struct cursor group = { assembler->bytes + assembler->done,
				assembler->parsed - assembler->done };
	const struct jitdump_header *header = &assembler->header;
	struct jitdump_record record, debug = { 0 };
	struct jitdump_load load;

	assembler->done = assembler->parsed;
	if (!jitdump_read_load(*load_record, &load, code))
		return false;
	code->twin = (struct code_twin){ true, load_record->prefix.time,
					 load.index };

	while (jitdump_read_record(&group, header, &record) == JITDUMP_WHOLE) {
		if (has_lines_of(record, code))
			debug = record;
	}
	take_unwind(assembler, load_record->prefix.time, code);
	return !jitdump_read_lines(&debug, header,
				   jitdump_line_bias(header, &load), code);
}

static enum jitdump_status take_header(struct assembler *assembler)
{
	struct cursor rest = unparsed(assembler);
	enum jitdump_status status =
		jitdump_read_header(&rest, &assembler->header);

	assembler->has_header = status == JITDUMP_WHOLE;
	assembler->parsed = assembler->size - rest.left;
	assembler->done = assembler->parsed;
	return status;
}

/* Gives the next load or move, if it is whole. */
enum jitdump_status assembler_next(struct assembler *assembler,
				   struct assembled *ret)
{
	enum jitdump_status status =
		assembler->has_header ? JITDUMP_WHOLE : take_header(assembler);
	struct jitdump_record record;
	struct cursor rest;

	while (status == JITDUMP_WHOLE &&
	       (status = peek(assembler, &record, &rest)) == JITDUMP_WHOLE) {
		bool sound;

		assembler->parsed = assembler->size - rest.left;
		ret->type = record.prefix.type;
		ret->time = record.prefix.time;
		ret->more_follows = rest.left;

		/* V8's code keeps frame pointers, and is unwound by those. */
		if (ret->type == JITDUMP_UNWIND &&
		    !jitdump_is_from_v8(&assembler->header))
			queue_unwind(assembler, &record);
		if (ret->type == JITDUMP_LOAD)
			sound = assemble_load(assembler, &record, &ret->code);
		else if (ret->type == JITDUMP_MOVE)
			sound = jitdump_take(&record, &ret->move);
		else
			continue;
		return sound ? JITDUMP_WHOLE : JITDUMP_BROKEN;
	}
	return status;
}
