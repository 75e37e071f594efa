// SPDX-License-Identifier: GPL-2.0-only

#include "format/source-map/words.h"

static bool is_space(u16 unit)
{
	return unit < 0x80 ? g_ascii_isspace(unit) :
			     g_unichar_isspace(unit) || unit == TEXT_BOM;
}

/* A private member's name begins with "#", and a backslash begins an escaped letter. */
bool unit_is_in_word(u16 unit)
{
	if (unit >= 0x80)
		return !is_space(unit);
	return g_ascii_isalnum(unit) || (unit && strchr("_$#\\", unit));
}

/* Returns the first offset from @offset on, in the direction of @step, that @matches refuses. */
static u32 skip(const struct script_text *text, u32 offset, int step,
		bool (*matches)(u16 unit))
{
	for (int i = 0;
	     i < WORDS_REACH && matches(script_text_at(text, offset)); i++)
		offset += step;
	return offset;
}

u32 sign_before(const struct script_text *text, u32 offset)
{
	return skip(text, offset - 1, -1, is_space);
}

u32 sign_from(const struct script_text *text, u32 offset)
{
	return skip(text, offset, 1, is_space);
}

struct word word_before(const struct script_text *text, u32 offset)
{
	u32 last = sign_before(text, offset);

	return (struct word){ text, skip(text, last, -1, unit_is_in_word) + 1,
			      last + 1 };
}

struct word word_from(const struct script_text *text, u32 offset)
{
	u32 start = sign_from(text, offset);

	return (struct word){ text, start,
			      skip(text, start, 1, unit_is_in_word) };
}

bool word_is(struct word word, const char *choices)
{
	for (size_t length; *choices; choices += length + !!choices[length]) {
		size_t same = 0;

		length = strcspn(choices, " ");
		if (length != word.end - word.start)
			continue;
		while (same < length &&
		       word.text->units[word.start + same] == choices[same])
			same++;
		if (same == length)
			return true;
	}
	return false;
}

char *word_text(struct word word)
{
	return word_is_empty(word) ?
		       g_strdup("") :
		       script_text_slice(word.text, word.start, word.end);
}
