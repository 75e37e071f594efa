/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SOURCE_MAPS_ANSWERS_H
#define JITPROF_NAME_SOURCE_MAPS_ANSWERS_H

#include "name/source-maps/scripts.h"

/*
 * What a source map says of the functions and places that naming asks about. The journal keeps just these
 * answers, so a recording is named in the same way with the files and without them.
 */

/* Lines and columns count from 1. The strings last as long as the recording. */
struct original {
	const char *file; /* NULL if the place has no source */
	u32 line;
	u32 column;
	const char *
		function; /* for a function; its generated name if no other is known */
};

/*
 * @script is the script's name. @column is 0 if it is not known. @function is the name of the function
 * that is defined at the place, or "" to ask about code. The result has no file if the script has no map.
 */
struct original answers_ask(struct space_scripts *home, const char *script,
			    const char *function, u32 line, u32 column);
/* Turns the line and the column that the runtime gives into a place in @text. */
struct text_place answers_place(const struct script_text *text,
				const char *script, u32 line, u32 column);

/* @place must outlive @map. */
void answers_add_saved(struct script_map *map,
		       const struct journal_mapped_place *place);

/* Appends a JOURNAL_MAPPED_PLACE for each answer that is to be saved. Free each with g_free(). */
void answers_save(const struct source_maps *all, GPtrArray *records);

#endif
