/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_SOURCE_MAP_MAP_H
#define JITPROF_FORMAT_SOURCE_MAP_MAP_H

#include "format/source-map/mappings.h"

/*
 * Parses a source map as ECMA-426 defines it. An index map, which is made of sections, gives the same
 * struct as a plain map.
 */

/* The most bytes that a map, or a script that has one, may have */
#define SOURCE_MAP_SIZE_MAX (128U << 20)

struct source_map {
	GArray *segments; /* sorted by their generated places */
	GArray *sources;
	GPtrArray *names; /* strings; one that is unusable is NULL */
	const char *debug_id; /* or NULL */
	char *path;
	u32 nr_disowned; /* see source_map_disown() */
	/* Of those sources, the file with the most names; or NULL */
	const char *most_disowned;
	size_t footprint; /* about how much memory it takes, in bytes */
	struct json_t *json; /* has the strings */
};

/*
 * @path is absolute, and is that of the map's file or, for an inline map, of its script. Returns
 * NULL if the map is unusable, and sets *@fault to a constant text that says why.
 */
struct source_map *source_map_parse(GBytes *bytes, const char *path,
				    const char **fault);
void source_map_free(struct source_map *map);

/* Returns the last segment at or before @place on the same line, or NULL. */
const struct segment *source_map_find(const struct source_map *map,
				      struct text_place place);
/* Returns the segment @step places after @segment, or NULL. */
const struct segment *source_map_step(const struct source_map *map,
				      const struct segment *segment, int step);

/* From now on, the map does not say which file the segments of @source are from. */
void source_map_disown(struct source_map *map, u32 source);

/* These three return NULL where the map does not say. The results last as long as the map. */
const char *source_map_file(struct source_map *map,
			    const struct segment *segment);
const struct script_text *source_map_content(struct source_map *map,
					     const struct segment *segment);
const char *source_map_name(const struct source_map *map,
			    const struct segment *segment);

#endif
