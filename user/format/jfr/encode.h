/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JFR_ENCODE_H
#define JITPROF_FORMAT_JFR_ENCODE_H

#include <glib.h>

#include "base/types.h"

/* JFR's numbers, strings and event framing, appended to a buffer. */

#define JFR_NUMBER_MAX 9 /* bytes */
#define JFR_TICK_MAX 1000
#define JFR_FIVE_BYTES (1ULL << 35)

/* Returns the shortest tick, in nanoseconds, with which an event's time fits in five bytes. */
static inline u64 jfr_tick_for(u64 duration)
{
	u64 tick = 1;

	while (tick < JFR_TICK_MAX && duration / tick >= JFR_FIVE_BYTES)
		tick *= 10;
	return tick;
}

/* Seven bits a byte, low bits first; a ninth byte holds eight. */
static inline void jfr_put(GString *out, u64 value)
{
	size_t len = out->len;
	char *next;

	if (out->allocated_len - len <= JFR_NUMBER_MAX)
		g_string_set_size(out, len + JFR_NUMBER_MAX);
	next = out->str + len;
	for (int i = 1; i < JFR_NUMBER_MAX && value >= 0x80; i++, value >>= 7)
		*next++ = (char)(value | 0x80);
	*next++ = (char)value;
	*next = '\0';
	out->len = next - out->str;
}

static inline void jfr_put_ticks(GString *out, u64 nanoseconds, u64 tick)
{
	jfr_put(out, nanoseconds / tick + (2 * (nanoseconds % tick) >= tick));
}

void jfr_put_int(GString *out, int value);
void jfr_put_string(GString *out, const char *text);

size_t jfr_begin_event(GString *out, u32 type);
void jfr_end_event(GString *out, size_t start);

#endif /* JITPROF_FORMAT_JFR_ENCODE_H */
