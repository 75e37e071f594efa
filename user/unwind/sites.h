/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_SITES_H
#define JITPROF_UNWIND_SITES_H

#include <glib.h>

#include "unwind/way-out.h"

/*
 * What the instructions at an address say of a frame that stands there, kept for one process.
 * Code comes and goes, so all the bytes that told of a site are compared again at each use.
 */

struct site {
	struct way_out way_out;
	bool is_patchpoint; /* .NET may have moved the method to optimized code in this call */
	GArray *ranges; /* that were read */
	u32 checksum; /* of what they held */
};

struct sites {
	GHashTable *by_address;
};

void sites_init(struct sites *sites);
void sites_exit(struct sites *sites);
/*
 * Returns NULL if the code cannot be read. The site lasts until the next call.
 * @pc is a return address, unless the frame was @interrupted there.
 */
const struct site *sites_at(struct sites *sites, read_code_fn *read,
			    void *context, u64 pc, bool interrupted);

#endif
