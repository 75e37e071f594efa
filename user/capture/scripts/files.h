/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_SCRIPTS_FILES_H
#define JITPROF_CAPTURE_SCRIPTS_FILES_H

#include "capture/scripts/owners.h"
#include "format/source-map/places.h"

/* Reads a script and its source map within a process's root, and checks that the two belong together. */

struct script_file {
	bool was_read;
	bool names_map;
	/* Why the script was not read, or why its map is unusable; or NULL */
	char *fault;
	/* These two are set if the script names a map. */
	u32 checksum; /* of its text */
	u64 changed; /* when its file last did, by CLOCK_REALTIME */
	/* It has a map only if the script names one and there is no fault. */
	struct mapped_text mapped;
};

/* @path is absolute. Each file is read once, and the result lasts as long as @root. */
const struct script_file *script_file_get(struct script_owners *owners,
					  struct script_root *root,
					  const char *path);

#endif
