/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_JITDUMP_SWAP_H
#define JITPROF_JITDUMP_SWAP_H

#include "jitdump/format.h"

/* The widths of each structure's fields, which is all that byte order needs. */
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
	for (u8 *field = fields; *widths; field += *widths++ - '0') {
		for (u8 *a = field, *b = a + *widths - '1'; a < b; a++, b--) {
			u8 first = *a;

			*a = *b;
			*b = first;
		}
	}
}

#endif
