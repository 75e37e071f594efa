/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_PAIR_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_PAIR_H

#include "format/jitdump/repair/dumpfile.h"

/* Finds the load that each debug, unwind and move record of a whole jitdump belongs to. */

void pair_records(struct dumpfile *file);

#endif
