/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_NUMBERS_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_NUMBERS_H

#include "base/cursor.h"
#include "runtime/hotspot/vm/tables.h"

/* Reads HotSpot's numbers of varying length, as its tables of lines and of scopes have them. */

/* A number has up to five bytes, each worth six bits. From JDK 20 on, no byte is 0. */
static inline u32 number_take(const struct hotspot *vm, struct cursor *rest)
{
	u8 byte = UINT8_MAX, excluded = vm->release >= 20;
	u32 sum = 0;

	for (int i = 0; i < 5 && byte >= 192 && cursor_read(rest, &byte, 1);
	     i++)
		sum += (u32)(byte - excluded) << 6 * i;
	return sum;
}

/* The lowest bit of such a number is its sign. */
static inline u32 number_take_signed(const struct hotspot *vm,
				     struct cursor *rest)
{
	u32 number = number_take(vm, rest);

	return number >> 1 ^ -(number & 1);
}

#endif
