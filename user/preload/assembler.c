// SPDX-License-Identifier: MIT

#include <linux/jitprof.h>
#include <pthread.h>
#include <stdlib.h>

#include "format/jitdump/lines.h"
#include "format/jitdump/quirks.h"
#include "preload/assembler.h"

/* The module would not take a record that is larger than this. */
#define UNREAD_MAX ((size_t)2 * JITPROF_CODE_MAX)

void assembler_reset(struct assembler *assembler)
{
	jitdump_stream_clear(&assembler->dump);
	pairer_clear(&assembler->pairer);
}

bool assembler_add(struct assembler *assembler, const void *bytes, size_t size)
{
	return size <= UNREAD_MAX - jitdump_stream_unread(&assembler->dump) &&
	       jitdump_stream_add(&assembler->dump, bytes, size);
}

/*
 * The thread that writes a record is the thread that calls the assembler. An unwind record and its
 * load come from the same thread, which helps the pairer to choose among unwind records.
 */
static u64 writer(void)
{
	return (uintptr_t)pthread_self();
}

/*
 * Only the whole file can show whether a line table whose first offset equals the bias is biased.
 * Such a table is left for the reader to add.
 */
static bool read_lines(const struct jitdump_record *debug,
		       const struct jitdump_header *header,
		       const struct jitdump_load *load, struct code *code)
{
	u64 bias = jitdump_line_bias(header, load);

	if (jitdump_read_lines(debug, header, bias, code))
		return false;

	if (!bias && code->lines && code->lines->offset == JITDUMP_LINE_BIAS) {
		free((void *)code->lines);
		code->lines = NULL;
		code->nr_lines = 0;
	}
	return true;
}

/*
 * Lines that the pairer cannot match to their load for certain are left to the reader, which has
 * the whole file.
 */
static bool assemble_load(struct assembler *assembler,
			  const struct jitdump_record *record,
			  struct code *code)
{
	const struct jitdump_header *header = &assembler->dump.header;
	u64 time = record->prefix.time;
	struct jitdump_load load;
	struct load_clues clues;
	struct pairing own;

	if (!jitdump_read_load(*record, &load, code))
		return false;
	code->twin = (struct code_twin){ true, time, load.index };

	/* A table that has been announced cannot be recalled. */
	clues = (struct load_clues){ time, code->addr, code->size, writer() };
	own = pairer_take(&assembler->pairer, &clues, NULL, NULL);
	if (own.unwind)
		code->unwind = own.unwind->table;
	return !own.debug || read_lines(own.debug, header, &load, code);
}

enum jitdump_status assembler_next(struct assembler *assembler,
				   struct assembled *ret)
{
	struct jitdump_stream *dump = &assembler->dump;
	struct jitdump_record record;
	enum jitdump_status status;

	while ((status = jitdump_stream_next(dump, &record)) == JITDUMP_WHOLE) {
		ret->type = record.prefix.type;
		ret->time = record.prefix.time;
		ret->more_follows = jitdump_stream_unread(dump);

		if (ret->type == JITDUMP_LOAD)
			return assemble_load(assembler, &record, &ret->code) ?
				       JITDUMP_WHOLE :
				       JITDUMP_BROKEN;
		if (ret->type == JITDUMP_MOVE)
			return jitdump_take(&record, &ret->move) ?
				       JITDUMP_WHOLE :
				       JITDUMP_BROKEN;
		if (ret->type != JITDUMP_UNWIND ||
		    !jitdump_has_frame_pointers(&dump->header))
			pairer_add(&assembler->pairer, &record, writer(), 0);
	}
	return status;
}
