// SPDX-License-Identifier: GPL-2.0-only

#include <zlib.h>

#include "base/search.h"
#include "base/text.h"
#include "format/source-map/text.h"

#define REPLACEMENT 0xfffd

static gunichar take_character(const char **pos, const char *end)
{
	gunichar c = (u8)(**pos);

	if (c >= 0x80)
		c = g_utf8_get_char_validated(*pos, end - *pos);
	if (c > 0x10ffff) {
		++*pos;
		return REPLACEMENT;
	}
	*pos = g_utf8_next_char(*pos);
	return c;
}

static void find_lines(struct script_text *text)
{
	u32 start = 0;

	text->line_starts = g_array_new(FALSE, FALSE, sizeof(u32));
	g_array_append_val(text->line_starts, start);
	for (u32 i = 0; i < text->length; i++) {
		if (!text_unit_ends_line(text->units[i]) ||
		    (text->units[i] == '\r' &&
		     script_text_at(text, i + 1) == '\n'))
			continue;
		start = i + 1;
		g_array_append_val(text->line_starts, start);
	}
}

void script_text_init(struct script_text *text, const char *utf8, size_t size)
{
	const char *end = utf8 + size;

	*text = (struct script_text){
		g_new(u16, size + 1),
		.had_bom = size >= strlen(TEXT_BOM_IN_UTF8) &&
			   !memcmp(utf8, TEXT_BOM_IN_UTF8,
				   strlen(TEXT_BOM_IN_UTF8)),
	};
	utf8 += text->had_bom ? strlen(TEXT_BOM_IN_UTF8) : 0;
	while (utf8 < end) {
		gunichar c = take_character(&utf8, end);

		if (c > 0xffff) {
			text->units[text->length++] =
				0xd800 + ((c - 0x10000) >> 10);
			c = 0xdc00 + (c & 0x3ff);
		}
		text->units[text->length++] = c;
	}
	find_lines(text);
}

void script_text_exit(struct script_text *text)
{
	g_clear_pointer(&text->units, g_free);
	g_clear_pointer(&text->line_starts, g_array_unref);
}

u32 script_text_line_end(const struct script_text *text, u32 line)
{
	u32 end;

	if (line + 1 == text->line_starts->len)
		return text->length;
	end = g_array_index(text->line_starts, u32, line + 1) - 1;
	return end - (text->units[end] == '\n' &&
		      script_text_at(text, end - 1) == '\r');
}

u32 script_text_offset(const struct script_text *text, struct text_place place)
{
	u32 start;

	if (place.line >= text->line_starts->len)
		return TEXT_NOWHERE;
	start = g_array_index(text->line_starts, u32, place.line);
	return place.column <= script_text_line_end(text, place.line) - start ?
		       start + place.column :
		       TEXT_NOWHERE;
}

struct text_place script_text_place(const struct script_text *text, u32 offset)
{
	const u32 *starts = (const void *)text->line_starts->data;
	u32 line =
		COUNT_UP_TO(text->line_starts->len, i, starts[i], offset) - 1;

	return (struct text_place){ line, offset - starts[line] };
}

char *script_text_slice(const struct script_text *text, u32 start, u32 end)
{
	return g_utf16_to_utf8(text->units + start, end - start, NULL, NULL, NULL) ?:
		       g_strdup("");
}

u32 script_text_checksum(u32 checksum, const u16 *units, u32 count)
{
	return crc32_z(checksum, (const u8 *)units, count * sizeof(*units));
}
