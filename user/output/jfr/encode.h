/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_ENCODE_H
#define JITPROF_OUTPUT_JFR_ENCODE_H

#include <glib.h>

#include "common/types.h"

/* JFR's numbers, strings and event framing, appended to a buffer. */

/* In nanoseconds. A finer one would make each event a byte longer. */
#define JFR_TICK 1000

static inline u64 jfr_ticks(u64 nanoseconds)
{
	return nanoseconds / JFR_TICK +
	       (nanoseconds % JFR_TICK >= JFR_TICK / 2);
}

/* Seven bits a byte, low bits first; a ninth byte holds eight. */
static inline void jfr_put(GString *out, u64 value)
{
	for (int i = 0; i < 8 && value >= 0x80; i++, value >>= 7)
		g_string_append_c(out, (char)(value | 0x80));
	g_string_append_c(out, (char)value);
}

void jfr_put_int(GString *out, int value);
void jfr_put_string(GString *out, const char *text);

size_t jfr_begin_event(GString *out, u32 type);
void jfr_end_event(GString *out, size_t start);

#endif /* JITPROF_OUTPUT_JFR_ENCODE_H */
