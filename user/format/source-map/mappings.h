/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_SOURCE_MAP_MAPPINGS_H
#define JITPROF_FORMAT_SOURCE_MAP_MAPPINGS_H

#include "format/source-map/text.h"

/* Decodes the field "mappings" of a source map, which has its segments as numbers in base64. */

#define SEGMENT_NONE UINT32_MAX
#define SEGMENTS_MAX (1U << 24)

/* From @generated up to the next segment on its line, the script was made from @original. */
struct segment {
	struct text_place generated;
	struct text_place original;
	u32 source; /* an index, or SEGMENT_NONE for code that has no source */
	u32 name; /* an index, or SEGMENT_NONE */
};

/* Where the mappings belong. Only the sections of an index map begin anywhere but at 0. */
struct section {
	struct text_place offset;
	u32 first_source;
	u32 nr_sources;
	u32 first_name;
	u32 nr_names;
};

/* Appends to @segments. Returns NULL, or a constant text that says what is wrong. */
const char *mappings_decode(const char *text, size_t size,
			    const struct section *section, GArray *segments);

#endif
