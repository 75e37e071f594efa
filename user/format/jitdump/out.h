/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_OUT_H
#define JITPROF_FORMAT_JITDUMP_OUT_H

#include <stdio.h>

#include "format/jitdump/swap.h"

/*
 * Writes the fields of a jitdump, in either byte order, and checks that each record is as long
 * as its prefix says. A failed write shows in ferror(@file).
 */
struct jitdump_out {
	FILE *file;
	bool swapped;
	bool missized;
	u64 owed; /* bytes that the current record still lacks */
};

void jitdump_put_header(struct jitdump_out *out, struct jitdump_header header);
void jitdump_put_prefix(struct jitdump_out *out, u32 type, u64 body_size,
			u64 time);
void jitdump_put_bytes(struct jitdump_out *out, const void *bytes, size_t size);
void jitdump_put_fields(struct jitdump_out *out, void *fields, size_t size,
			const char *widths);

/* Writes one of format.h's structures. */
#define jitdump_put(out, fields)                               \
	({                                                     \
		typeof(fields) copy_ = (fields);               \
		jitdump_put_fields(out, &copy_, sizeof(copy_), \
				   JITDUMP_WIDTHS(&copy_));    \
	})

static inline bool jitdump_out_is_sound(const struct jitdump_out *out)
{
	return !out->missized && !out->owed;
}

#endif
