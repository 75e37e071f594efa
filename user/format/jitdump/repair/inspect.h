/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_INSPECT_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_INSPECT_H

#include "format/jitdump/repair/dumpfile.h"

/*
 * Adds the findings that scanning does not: faults in the records' contents, positions, times
 * and indexes.
 */

void inspect_records(struct dumpfile *file, bool strict);

#endif
