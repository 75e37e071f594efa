/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_FORMAT_JITDUMP_SWAP_H
#define JITPROF_FORMAT_JITDUMP_SWAP_H

#include <string.h>

#include "format/jitdump/format.h"

/* Swaps the byte order of the structures in format.h, given the widths of their fields. */
/* clang-format off */
#define JITDUMP_WIDTHS(fields) _Generic(*(fields),	\
	struct jitdump_header: "44444488",		\
	struct jitdump_prefix: "448",			\
	struct jitdump_load: "448888",			\
	struct jitdump_move: "4488888",			\
	struct jitdump_debug: "88",			\
	struct jitdump_debug_entry: "844",		\
	struct jitdump_unwind: "888")
/* clang-format on */

static inline void jitdump_swap(void *fields, const char *widths)
{
	u8 *field = fields;

	/* Unrolled, this leaves a caller's fields in registers. */
#pragma GCC unroll 8
	for (size_t i = 0; widths[i]; field += widths[i++] - '0') {
		u32 narrow;
		u64 wide;

		if (widths[i] != '8') {
			memcpy(&narrow, field, sizeof(narrow));
			narrow = __builtin_bswap32(narrow);
			memcpy(field, &narrow, sizeof(narrow));
		} else {
			memcpy(&wide, field, sizeof(wide));
			wide = __builtin_bswap64(wide);
			memcpy(field, &wide, sizeof(wide));
		}
	}
}

#endif
