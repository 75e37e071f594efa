// SPDX-License-Identifier: GPL-2.0-only

#include "format/jfr/encode.h"

#define STRING_NULL 0
#define STRING_UTF8 3

/* async-profiler's reader fails on a negative int that takes nine bytes. */
void jfr_put_int(GString *out, int value)
{
	jfr_put(out, (u32)value);
}

/* Even the empty string is written as UTF-8, because async-profiler's reader requires that. */
void jfr_put_string(GString *out, const char *text)
{
	jfr_put(out, text ? STRING_UTF8 : STRING_NULL);
	if (text) {
		jfr_put(out, strlen(text));
		g_string_append(out, text);
	}
}

/* Returns where the event starts. Its size gets one byte for now. */
size_t jfr_begin_event(GString *out, u32 type)
{
	size_t start = out->len;

	jfr_put(out, 0);
	jfr_put(out, type);
	return start;
}

/* An event's size includes the size field, so a long event gets a field of a fixed five bytes. */
void jfr_end_event(GString *out, size_t start)
{
	u64 size = out->len - start;

	if (size >= 0x80) {
		g_string_insert_len(out, (gssize)start, "    ", 4);
		size += 4;
		for (int i = 0; i < 4; i++, size >>= 7)
			out->str[start++] = (char)(size | 0x80);
	}
	out->str[start] = (char)size;
}
