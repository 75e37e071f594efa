/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SOURCE_MAPS_SCRIPTS_H
#define JITPROF_NAME_SOURCE_MAPS_SCRIPTS_H

#include "capture/scripts/files.h"
#include "journal/reader.h"
#include "name/codemap/codemap.h"

/*
 * The scripts of a recording's processes, and which source map each has. While a recording is closed,
 * a map is read from its file when a sample first needs it. Later, the journal has the maps' answers.
 */

/* One source map, which several processes may share. */
struct script_map {
	u32 id; /* counts from 1 */
	GHashTable *answers; /* see answers.c; or NULL */
	const struct mapped_text
		*mapped; /* NULL unless the files are being read */
};

/* One script in one address space. */
struct script {
	const char *name;
	struct space_scripts *home;
	/* What the process's memory has shown of the scripts of this name; or NULL */
	const struct journal_script *seen;
	bool has_versions; /* their texts differ */
	bool names_map; /* one of them does */
	GArray *functions; /* the struct text_place of each, once @home->has_functions; or NULL */

	bool is_settled; /* the next two are final */
	struct script_map *map; /* or NULL */
	const char *
		fault; /* why its map, or a part of @map, is not used; or NULL */
};

struct space_scripts {
	struct source_maps *all;
	const struct space *space;
	const struct script_owner *owner; /* NULL unless the files can be read */
	GHashTable *by_name;
	bool has_functions;
};

struct source_maps {
	struct codemap *codemap;
	struct script_owners
		*owners; /* NULL unless the recording is being closed */
	GHashTable *spaces; /* of struct space_scripts, by struct space */
	GHashTable *maps; /* by id */
	GHashTable *maps_by_file; /* the same, by struct script_file */
	GPtrArray *
		settled; /* the scripts, in the order in which they were settled */
	GStringChunk *texts;
	/* Once the samples are named, no more files are read, so a script without samples keeps its places. */
	bool has_named_samples;
	bool saves_answers; /* those that are given from now on */
};

/* Also gives each piece of code in @codemap its process's scripts, if those may have maps. */
struct source_maps *source_maps_create(struct codemap *codemap,
				       const struct journal *journal);
void source_maps_destroy(struct source_maps *all);
/* Call this when the samples have been named, and before any other code is. */
void source_maps_end_samples(struct source_maps *all);

/* Returns NULL unless the script called @name has a map that can be used. */
struct script_map *source_maps_find(struct space_scripts *home,
				    const char *name);
/* Appends a JOURNAL_SCRIPT_MAP for each script that has a map or a fault. Free each with g_free(). */
void source_maps_save_scripts(const struct source_maps *all,
			      GPtrArray *records);

#endif
