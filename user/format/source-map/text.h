/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_SOURCE_MAP_TEXT_H
#define JITPROF_FORMAT_SOURCE_MAP_TEXT_H

#include <glib.h>

#include "base/types.h"

/*
 * The text of a script or of one of its sources, as JavaScript counts it: in UTF-16, and with lines
 * that end at LF, CR, CRLF, U+2028 or U+2029. An offset counts units from the start of the text.
 */

#define TEXT_NOWHERE UINT32_MAX
#define TEXT_BOM 0xfeff

/* A line and a column. Both count from 0, as they do in a source map. */
struct text_place {
	u32 line;
	u32 column;
};

struct script_text {
	u16 *units; /* without a byte order mark */
	u32 length;
	bool had_bom;
	GArray *line_starts; /* of u32; never empty */
};

/* @size must be below 2 GiB. A byte that is not UTF-8 becomes U+FFFD. */
void script_text_init(struct script_text *text, const char *utf8, size_t size);
/* Accepts a text that is all zeros. */
void script_text_exit(struct script_text *text);

/* Returns the offset of the terminator of @line, or the length of the text for the last line. */
u32 script_text_line_end(const struct script_text *text, u32 line);
/* Returns TEXT_NOWHERE if @place is beyond the end of its line, or of the text. */
u32 script_text_offset(const struct script_text *text, struct text_place place);
struct text_place script_text_place(const struct script_text *text, u32 offset);
/* Returns the units from @start up to @end in UTF-8. Free the result with g_free(). */
char *script_text_slice(const struct script_text *text, u32 start, u32 end);

/* Continues @checksum, which is 0 at first, with the next @count units of a text. */
u32 script_text_checksum(u32 checksum, const u16 *units, u32 count);

/* Returns 0 for an offset outside the text. */
static inline u16 script_text_at(const struct script_text *text, u32 offset)
{
	return offset < text->length ? text->units[offset] : 0;
}

static inline bool text_unit_ends_line(u16 unit)
{
	return unit == '\n' || unit == '\r' || (unit | 1) == 0x2029;
}

static inline u64 text_place_order(struct text_place place)
{
	return (u64)place.line << 32 | place.column;
}

#endif
