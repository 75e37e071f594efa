/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_PACK_H
#define JITPROF_BASE_PACK_H

#include <glib.h>

#include "base/cursor.h"

/* Compact encodings that several formats use: variable-length numbers and gzip. */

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

/* These two return false if @bytes do not begin with such a number. */
static inline bool unpack_number(struct cursor *bytes, u64 *ret)
{
	u64 value = 0;

	for (size_t i = 0; i < MIN(bytes->left, 10); i++) {
		value |= (u64)(bytes->pos[i] & 0x7f) << 7 * i;
		if (bytes->pos[i] < 0x80) {
			*ret = value;
			return cursor_take(bytes, i + 1);
		}
	}
	return false;
}

/* A negative number is given in two's complement. */
static inline bool unpack_signed(struct cursor *bytes, u64 *ret)
{
	if (!unpack_number(bytes, ret))
		return false;
	*ret = *ret >> 1 ^ -(*ret & 1);
	return true;
}

/* Returns @bytes as a gzip file. */
GString *pack_gzip(const GString *bytes);

#endif
