/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_CODEMAP_SAVED_H
#define JITPROF_NAME_CODEMAP_SAVED_H

#include "name/codemap/codemap.h"

/*
 * Saves pieces of a complete code map as records, and puts them on another map. What a runtime has
 * announced of one piece often makes sense only beside the other pieces: an unload may be implied
 * by a later load, and the files of its lines may come from other tables. A saved piece has the
 * outcome of all that, so it names a sample in the same way whichever other pieces are left out.
 */
struct saver;

/* Whether the code was announced. Other code comes from records that are never left out. */
bool saved_takes(const struct jit_code *jit);
/* Whether saved code replaces @record, or @record is saved code itself. */
bool saved_replaces(const struct jitprof_record *record);

/* Returns NULL if the map has code in a space that no pid and time can tell from another. */
struct saver *saver_create(const struct codemap *map);
void saver_destroy(struct saver *saver);

/*
 * Returns the record of the code. Unless @is_whole, that has only what names the code as a whole.
 * Free the record with g_free().
 */
struct jitprof_record *saver_code(const struct saver *saver,
				  const struct jit_code *jit, bool is_whole);
/* Adds to @records what the announcements have shown of the spaces. Free each with g_free(). */
void saver_spaces(const struct saver *saver, GPtrArray *records);

/* These two take a sound record, which must outlive the map. */
void saved_add_code(struct codemap *map,
		    const struct journal_saved_code *saved);
void saved_add_space(struct codemap *map,
		     const struct journal_saved_space *saved);

#endif
