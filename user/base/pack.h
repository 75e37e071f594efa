/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_PACK_H
#define JITPROF_BASE_PACK_H

#include <glib.h>

#include "base/types.h"

/* Compact encodings that several output formats use: variable-length numbers and gzip. */

/* LEB128: seven bits a byte, low bits first. */
static inline void pack_number(GString *out, u64 value)
{
	for (; value >= 0x80; value >>= 7)
		g_string_append_c(out, (char)(value | 0x80));
	g_string_append_c(out, (char)value);
}

/* The lowest bit is the sign. */
static inline void pack_signed(GString *out, s64 value)
{
	pack_number(out, (u64)value << 1 ^ (u64)(value >> 63));
}

/* Returns @bytes as a gzip file. */
GString *pack_gzip(const GString *bytes);

#endif
