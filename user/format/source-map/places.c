// SPDX-License-Identifier: GPL-2.0-only

#include "format/source-map/places.h"
#include "format/source-map/words.h"

/* A map does not fit if so many of any 32 segments in a row are misplaced. Sound maps have a stray one. */
#define MISPLACED_MIN 4
/* A line with more segments is minified, and is not searched again for each of its functions. */
#define LINE_SEGMENTS_MAX 1024

/* Some tools begin a segment at any other character, even within an identifier. */
static bool is_letter_or_digit(u16 unit)
{
	return unit < 0x80 && g_ascii_isalnum(unit);
}

static bool is_within_word(const struct script_text *text, u32 offset)
{
	return is_letter_or_digit(script_text_at(text, offset - 1)) &&
	       is_letter_or_digit(script_text_at(text, offset));
}

/*
 * A segment begins where a token begins or ends. Where the text has shifted, about half of the
 * segments begin within a word or outside their line. A map may also have a segment for each character.
 */
static bool is_misplaced(const struct mapped_text *script,
			 const struct segment *segment)
{
	const struct segment *before =
		source_map_step(script->map, segment, -1);
	u32 offset = script_text_offset(&script->text, segment->generated);

	if (offset == TEXT_NOWHERE)
		return true;
	if (before && text_place_order(before->generated) + 1 >=
			      text_place_order(segment->generated))
		return false;
	return is_within_word(&script->text, offset);
}

const struct segment *places_find_misfit(const struct mapped_text *script)
{
	const GArray *segments = script->map->segments;
	u32 recent = 0; /* a bit for each of the last segments */

	for (guint i = 0; i < segments->len; i++) {
		const struct segment *segment =
			&g_array_index(segments, struct segment, i);

		recent = recent << 1 | is_misplaced(script, segment);
		if (recent & 1 && __builtin_popcount(recent) >= MISPLACED_MIN)
			return segment - (31 - __builtin_clz(recent));
	}
	return NULL;
}

/* The function that sets the fields of a class is placed at another token in each version of V8. */
bool places_may_have_function(const struct script_text *text,
			      struct text_place place)
{
	u32 offset = script_text_offset(text, place);

	return offset < text->length &&
	       !text_unit_ends_line(text->units[offset]) &&
	       !is_within_word(text, offset);
}

static bool is_on_line(const struct segment *segment, u32 line)
{
	return segment && segment->generated.line == line;
}

/*
 * A bundler puts code of its own between the modules, often without a segment that ends the last
 * module's. So a segment is not trusted beyond the end of its statement, unless it stands for a whole line.
 */
static bool reaches(const struct mapped_text *script,
		    const struct segment *segment, struct text_place place)
{
	u32 from = script_text_offset(&script->text, segment->generated);
	u32 to = script_text_offset(&script->text, place);

	if (to == TEXT_NOWHERE || to - from > WORDS_REACH)
		return false;
	if (!is_on_line(source_map_step(script->map, segment, -1),
			place.line) &&
	    !is_on_line(source_map_step(script->map, segment, 1), place.line))
		return true;
	for (u32 i = from; i < to; i++) {
		if (script->text.units[i] == ';' ||
		    script->text.units[i] == '}')
			return false;
	}
	return true;
}

const struct segment *places_of_code(const struct mapped_text *script,
				     struct text_place place)
{
	const struct segment *segment = source_map_find(script->map, place);

	return source_map_file(script->map, segment) &&
			       reaches(script, segment, place) ?
		       segment :
		       NULL;
}

const struct segment *places_of_line(const struct mapped_text *script, u32 line)
{
	const struct segment *last =
		source_map_find(script->map,
				(struct text_place){ line, UINT32_MAX });

	for (const struct segment *each = last; is_on_line(each, line);
	     each = source_map_step(script->map, each, -1)) {
		if (last - each >= LINE_SEGMENTS_MAX ||
		    each->source != last->source ||
		    each->original.line != last->original.line)
			return NULL;
	}
	return source_map_file(script->map, last) ? last : NULL;
}

/* If the function's head has no segment, its first parameter may have one. */
const struct segment *places_of_function(const struct mapped_text *script,
					 struct text_place place)
{
	const struct segment *segment = places_of_code(script, place);

	place.column++;
	return segment ?: places_of_code(script, place);
}
