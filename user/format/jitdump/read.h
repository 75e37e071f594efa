/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_READ_H
#define JITPROF_FORMAT_JITDUMP_READ_H

#include "base/code.h"
#include "base/cursor.h"
#include "format/jitdump/swap.h"

/*
 * Parses a jitdump, one header or record at a time. Results are in our byte order, and point
 * into the input. A header's magic is left as it was in the file.
 */

struct jitdump_record {
	struct jitdump_prefix prefix;
	struct cursor body;
	bool swapped;
};

enum jitdump_status {
	JITDUMP_WHOLE,
	JITDUMP_PARTIAL, /* more bytes could complete the header or record */
	JITDUMP_BROKEN,
};

static inline bool jitdump_is_swapped(const struct jitdump_header *header)
{
	return header->magic == JITDUMP_MAGIC_SWAPPED;
}

static inline bool jitdump_read_fields(struct cursor *from, bool swapped,
				       void *ret, size_t size,
				       const char *widths)
{
	if (!cursor_read(from, ret, size))
		return false;
	if (swapped)
		jitdump_swap(ret, widths);
	return true;
}

/* Takes one of format.h's structures from the start of a record's body. */
#define jitdump_take(record, ret)                                    \
	jitdump_read_fields(&(record)->body, (record)->swapped, ret, \
			    sizeof(*(ret)), JITDUMP_WIDTHS(ret))

enum jitdump_status jitdump_read_header(struct cursor *file,
					struct jitdump_header *ret);
enum jitdump_status jitdump_read_record(struct cursor *file,
					const struct jitdump_header *header,
					struct jitdump_record *ret);

bool jitdump_read_load(struct jitdump_record record, struct jitdump_load *load,
		       struct code *code);
void jitdump_read_unwind(struct jitdump_record record, struct code *code);

#endif
