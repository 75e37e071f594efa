/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_SURVEY_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_SURVEY_H

#include "format/jitdump/repair/dumpfile.h"

/* Reads a record once during the scan, and notes the facts that later passes need. */

/* Some writers round a record up to a multiple of 8. */
#define PADDING_MAX 7

/* Fills in @item from its record, so that later passes need not read the record. */
u64 survey_item(const struct dumpfile *file, struct item *item);

#endif /* JITPROF_FORMAT_JITDUMP_REPAIR_SURVEY_H */
