// SPDX-License-Identifier: MIT

#include <linux/jitprof.h>
#include <stdlib.h>

#include "jitdump/lines.h"
#include "preload/assembler.h"

/* More than this without a load is not a jitdump that the module would take. */
#define BYTES_MAX ((size_t)2 * JITPROF_CODE_MAX)
#define CAPACITY_MIN 4096

void assembler_reset(struct assembler *assembler)
{
	free(assembler->bytes);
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

/* Whether assembler_next() would get past what was midway. */
bool assembler_has_record(const struct assembler *assembler)
{
	struct cursor rest = unparsed(assembler);
	struct jitdump_header header;
	struct jitdump_record record;

	if (!assembler->has_header)
		return jitdump_read_header(&rest, &header) != JITDUMP_PARTIAL;
	return jitdump_read_record(&rest, &assembler->header, &record) !=
	       JITDUMP_PARTIAL;
}

/* The debug and unwind records since the last load are this one's. */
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
		if (record.prefix.type == JITDUMP_DEBUG)
			debug = record;
		else if (record.prefix.type == JITDUMP_UNWIND)
			jitdump_read_unwind(record, code);
	}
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
	struct cursor rest = unparsed(assembler);
	struct jitdump_record record;

	while (status == JITDUMP_WHOLE &&
	       (status = jitdump_read_record(&rest, &assembler->header,
					     &record)) == JITDUMP_WHOLE) {
		bool sound;

		assembler->parsed = assembler->size - rest.left;
		ret->type = record.prefix.type;
		ret->time = record.prefix.time;
		ret->more_follows = rest.left;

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
