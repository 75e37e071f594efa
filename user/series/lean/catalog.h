/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_LEAN_CATALOG_H
#define JITPROF_SERIES_LEAN_CATALOG_H

#include "name/recording.h"

/*
 * Chooses the announced code that a lean recording keeps:
 *
 * - Code that has ever been at an address of a sample. Code that names no sample may still hide
 *   older code, or leave in doubt which code ran.
 * - Code that was loaded or moved during the recording.
 * - The first code of each origin in each process, which shows how that announces its code.
 * - Other code of the same functions, or of those in the samples' stacks. That code shows that a
 *   load is a recompilation, and that a function needs a longer label than its name.
 *
 * A catalog has no pointers inside its arrays, so those can be kept in a file.
 */

/* There is an entry for each piece of code on the map, in the same order. */
struct catalog_entry {
	u32 family; /* a hash of its function's name and module, or 0 if it has no function */
	u32 is_needed; /* whatever the samples are */
};

struct catalog_range {
	u64 start;
	u32 size;
	u32 entry;
};

struct catalog {
	struct catalog_entry *entries;
	struct catalog_range *ranges;
	u32 nr_entries;
	u32 nr_ranges;
};

void catalog_init(struct catalog *catalog, const struct recording *recording);
void catalog_exit(struct catalog *catalog);

/*
 * Sets the flags in @chosen, which has one for each entry, that the samples of @recording call
 * for. @recording is NULL for no samples. Returns whether any of those was not yet set.
 */
bool catalog_choose(const struct catalog *catalog,
		    const struct recording *recording, bool *chosen);

#endif
