// SPDX-License-Identifier: GPL-2.0-only

#include "format/source-map/origins.h"

/* A source is judged by at least so many names. */
#define NAMES_MIN 16
/* Of a source's names, the first so many are looked for, and then one in so many. */
#define STRIDE 32
/* A longer line is minified, and is taken to have any name. */
#define LINE_LENGTH_MAX 1024

struct tally {
	u32 names;
	u32 sought;
	u32 found;
};

/* Some tools map whole lines only, so the name may be anywhere on the line. */
static bool line_has(const struct script_text *text, u32 line, const char *name)
{
	u32 start = script_text_offset(text, (struct text_place){ line, 0 });
	g_autofree char *slice = NULL;

	if (start == TEXT_NOWHERE)
		return false;
	if (script_text_line_end(text, line) - start > LINE_LENGTH_MAX)
		return true;
	slice = script_text_slice(text, start,
				  script_text_line_end(text, line));
	return strstr(slice, name);
}

static void add(struct tally *tally, struct source_map *map,
		const struct segment *segment, const char *name)
{
	const struct script_text *text;

	if (++tally->names > STRIDE && tally->names % STRIDE)
		return;
	text = source_map_content(map, segment);
	if (!text || !text->length)
		return;
	tally->sought++;
	tally->found += line_has(text, segment->original.line, name);
}

bool origins_check(struct source_map *map)
{
	struct tally *tallies = g_new0(struct tally, map->sources->len + 1);
	u64 all = 0, misplaced = 0;

	for (guint i = 0; i < map->segments->len; i++) {
		const struct segment *segment =
			&g_array_index(map->segments, struct segment, i);
		const char *name = source_map_name(map, segment);

		if (name && segment->source != SEGMENT_NONE)
			add(&tallies[segment->source], map, segment, name);
	}
	for (guint i = 0; i < map->sources->len; i++) {
		all += tallies[i].names;
		if (tallies[i].sought < NAMES_MIN ||
		    tallies[i].found * 2 >= tallies[i].sought)
			continue;
		misplaced += tallies[i].names;
		source_map_disown(map, i);
	}
	g_free(tallies);
	return misplaced * 2 <= all;
}
