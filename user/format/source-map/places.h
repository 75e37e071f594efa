/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_SOURCE_MAP_PLACES_H
#define JITPROF_FORMAT_SOURCE_MAP_PLACES_H

#include "format/source-map/map.h"

/*
 * Judges a map by the text of its script: whether the map is that script's at all, and which segment
 * describes a place.
 */

struct mapped_text {
	struct script_text text;
	struct source_map *map;
};

/* Returns a segment from which on the map is seen to describe some other text, or NULL. */
const struct segment *places_find_misfit(const struct mapped_text *script);
/* Whether the script's text allows that a runtime has a function at @place. */
bool places_may_have_function(const struct script_text *text,
			      struct text_place place);

/* These three return a segment that has a file, or NULL. */
const struct segment *places_of_code(const struct mapped_text *script,
				     struct text_place place);
/* For code whose column is not known. All of the line must come from one line of one source. */
const struct segment *places_of_line(const struct mapped_text *script,
				     u32 line);
/* @place is that of the function's parameters. */
const struct segment *places_of_function(const struct mapped_text *script,
					 struct text_place place);

#endif
