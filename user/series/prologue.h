/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_PROLOGUE_H
#define JITPROF_SERIES_PROLOGUE_H

#include "name/recording.h"
#include "process/processes.h"

/*
 * Writes into @dir the prologue of the journal that continues @ended. It has the ended one's
 * own records, less all that can no longer name a sample of @living. So it is read like any
 * journal, and its size follows what is loaded, and not how long that has been going on.
 */
int prologue_write(struct recording *ended, const struct processes *living,
		   const struct folder *dir);

#endif
