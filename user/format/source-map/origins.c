// SPDX-License-Identifier: GPL-2.0-only

#include "format/source-map/origins.h"

/* A source is judged by at least so many names. */
#define NAMES_MIN 16
/* Of a source's names, the first so many are looked for, and then one in STRIDE. */
#define FIRST_NAMES 64
#define STRIDE 8
/* A stretch of a source is judged by so many names, with STRIDE between each two. */
#define STRETCH 64
/* A longer line is minified, and is taken to have any name. */
#define LINE_LENGTH_MAX 1024

struct tally {
	u32 names;
	/* Estimates of how many names could be looked for, and how many are on their lines */
	u32 sought;
	u32 found;
	u64 latest; /* a bit for each name of the latest stretch, set if the name was found */
	bool has_wrong_stretch;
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
	u32 stride = ++tally->names > FIRST_NAMES ? STRIDE : 1;
	const struct script_text *text;
	bool is_found;

	if (tally->names % stride)
		return;
	text = source_map_content(map, segment);
	if (!text || !text->length)
		return;
	is_found = line_has(text, segment->original.line, name);
	tally->sought += stride;
	tally->found += is_found * stride;
	if (tally->names % STRIDE)
		return;
	tally->latest = tally->latest << 1 | is_found;
	/* Babel names its own helpers, so a right map can miss half of a stretch. */
	if (tally->names >= STRETCH * STRIDE &&
	    __builtin_popcountll(tally->latest) < STRETCH / 3)
		tally->has_wrong_stretch = true;
}

static bool is_wrong(const struct tally *tally)
{
	return tally->has_wrong_stretch ||
	       (tally->sought >= NAMES_MIN && tally->found * 2 < tally->sought);
}

bool origins_check(struct source_map *map)
{
	struct tally *tallies = g_new0(struct tally, map->sources->len + 1);
	u64 all = 0, misplaced = 0;
	u32 most = 0;

	for (guint i = 0; i < map->segments->len; i++) {
		const struct segment *segment =
			&g_array_index(map->segments, struct segment, i);
		const char *name = source_map_name(map, segment);

		if (name && segment->source != SEGMENT_NONE)
			add(&tallies[segment->source], map, segment, name);
	}
	for (guint i = 0; i < map->sources->len; i++) {
		all += tallies[i].names;
		if (!is_wrong(&tallies[i]))
			continue;
		misplaced += tallies[i].names;
		if (tallies[i].names > most)
			map->most_disowned =
				source_map_file(map, &(struct segment){
							     .source = i });
		most = MAX(most, tallies[i].names);
		source_map_disown(map, i);
	}
	g_free(tallies);
	return misplaced * 2 <= all;
}
