/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_SCRATCH_H
#define JITPROF_LAUNCH_SCRATCH_H

#include "launch/spool.h"

/*
 * A directory in /tmp that lasts for one run of the reader. It has the spare spool
 * and the ledger. If the reader is killed, the same user's next run clears it.
 */
struct scratch {
	struct folder folder;
	int lock;
	struct folder ledger; /* see process/ledger.h */
	struct spool spool;
};

#define SCRATCH_NONE                        \
	((struct scratch){ .folder.fd = -1, \
			   .lock = -1,      \
			   .ledger.fd = -1, \
			   .spool = SPOOL_NONE })

/* Whatever cannot be made is left out, and the recording goes on without it. */
void scratch_create(struct scratch *scratch, bool for_command);
void scratch_remove(struct scratch *scratch);

void scratch_clear_abandoned(void);

#endif
