/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_SITES_H
#define JITPROF_UNWIND_SITES_H

#include <glib.h>

#include "unwind/way-out.h"

/*
 * A cache, for one process, of what the instructions at an address reveal about a frame that is
 * stopped there. Code comes and goes, so each use checks that the bytes which were read for the
 * site are unchanged.
 */

/* So many bytes before a return address are looked at, to recognize a patchpoint. */
#define PATCHPOINT_SIZE_MAX 24
typedef bool is_patchpoint_fn(const u8 *end_of_call);

struct site {
	struct way_out way_out;
	bool is_patchpoint; /* this call may have moved its function to optimized code */
	GArray *ranges; /* the address ranges that were read */
	u32 checksum; /* of the bytes in those ranges */
	u64 checked; /* the period of the last check */
};

struct sites {
	GHashTable *by_address;
	is_patchpoint_fn *is_patchpoint; /* or NULL */
	/* If not 0, readings of code give the same bytes for as long as this number stays. */
	u64 period;
};

void sites_init(struct sites *sites, is_patchpoint_fn *is_patchpoint);
void sites_exit(struct sites *sites);
/*
 * Returns NULL if the code cannot be read. The site lasts until the next call.
 * @pc is a return address, unless the frame was @interrupted there.
 */
const struct site *sites_at(struct sites *sites, read_code_fn *read,
			    void *context, u64 pc, bool interrupted);

#endif
