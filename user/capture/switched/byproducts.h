/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_SWITCHED_BYPRODUCTS_H
#define JITPROF_CAPTURE_SWITCHED_BYPRODUCTS_H

#include "capture/switched/switched.h"

/*
 * Byproducts are the files that a runtime writes, outside the spools, only because we have switched
 * the runtime on. They are removed when the process or the recording ends. The files that the user
 * has asked for stay.
 */

bool byproducts_include(const struct switched *switched,
			const struct process *process, const char *path);

/* Lists the byproducts of @process in the ledger. Call it whenever the process has a new file. */
void byproducts_list(const struct switched *switched,
		     const struct process *process);
void byproducts_remove(const struct switched *switched,
		       const struct process *process);

#endif /* JITPROF_CAPTURE_SWITCHED_BYPRODUCTS_H */
