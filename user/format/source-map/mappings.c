// SPDX-License-Identifier: GPL-2.0-only

#include "format/source-map/mappings.h"

#define DIGIT_BITS 5
#define CONTINUES (1 << DIGIT_BITS)

/* A segment has the first of these fields, the first four, or all. */
enum field {
	COLUMN,
	SOURCE,
	ORIGINAL_LINE,
	ORIGINAL_COLUMN,
	NAME,
	FIELDS
};

struct decoding {
	const char *pos;
	const char *end;
	s64 line;
	s64 fields[FIELDS]; /* each number is added to its field's last value */
};

static int value_of_digit(char digit)
{
	if (g_ascii_isupper(digit))
		return digit - 'A';
	if (g_ascii_islower(digit))
		return digit - 'a' + 26;
	if (g_ascii_isdigit(digit))
		return digit - '0' + 52;
	if (digit == '+')
		return 62;
	return digit == '/' ? 63 : -1;
}

/* A number has its lowest digit first, and its sign in the lowest bit. It must fit in 32 bits. */
static bool add_number(struct decoding *decoding, s64 *field)
{
	int digit = CONTINUES;
	u64 value = 0;

	for (int shift = 0; digit & CONTINUES; shift += DIGIT_BITS) {
		if (decoding->pos == decoding->end || shift > 32)
			return false;
		digit = value_of_digit(*decoding->pos++);
		if (digit < 0)
			return false;
		value |= (u64)(digit & (CONTINUES - 1)) << shift;
	}
	*field += value & 1 ? -(s64)(value >> 1) : (s64)(value >> 1);
	return value <= UINT32_MAX && ABS(*field) <= INT32_MAX;
}

static bool is_at_separator(const struct decoding *decoding)
{
	return decoding->pos == decoding->end || *decoding->pos == ',' ||
	       *decoding->pos == ';';
}

static const char *take_segment(struct decoding *decoding,
				const struct section *section,
				struct segment *ret)
{
	s64 *fields = decoding->fields, line, column;
	int count = 0;

	while (!is_at_separator(decoding)) {
		if (count == FIELDS || !add_number(decoding, &fields[count++]))
			return "its mappings are malformed";
	}
	line = decoding->line + section->offset.line;
	column = fields[COLUMN] + (decoding->line ? 0 : section->offset.column);
	if ((count > SOURCE && count < NAME) || fields[COLUMN] < 0 ||
	    MAX(line, column) > INT32_MAX)
		return "its mappings are malformed";
	if (count > SOURCE && (u64)fields[SOURCE] >= section->nr_sources)
		return "its mappings use a source that it does not list";

	*ret = (struct segment){ { line, column },
				 .source = SEGMENT_NONE,
				 .name = SEGMENT_NONE };
	if (count == SOURCE || fields[ORIGINAL_LINE] < 0 ||
	    fields[ORIGINAL_COLUMN] < 0)
		return NULL;
	ret->source = section->first_source + fields[SOURCE];
	ret->original = (struct text_place){ fields[ORIGINAL_LINE],
					     fields[ORIGINAL_COLUMN] };
	if (count == FIELDS && (u64)fields[NAME] < section->nr_names)
		ret->name = section->first_name + fields[NAME];
	return NULL;
}

const char *mappings_decode(const char *text, size_t size,
			    const struct section *section, GArray *segments)
{
	struct decoding decoding = { text, text + size };

	while (decoding.pos < decoding.end) {
		struct segment segment;
		const char *fault;

		if (*decoding.pos == ';') {
			decoding.line++;
			decoding.fields[COLUMN] = 0;
		}
		if (is_at_separator(&decoding)) {
			decoding.pos++;
			continue;
		}
		if (segments->len >= SEGMENTS_MAX)
			return "it has more than 16 million mappings";
		fault = take_segment(&decoding, section, &segment);
		if (fault)
			return fault;
		g_array_append_val(segments, segment);
	}
	return NULL;
}
