/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_SURVEY_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_SURVEY_H

#include "format/jitdump/repair/dumpfile.h"

/* Some writers round a record up to a multiple of 8. */
#define PADDING_MAX 7

/* Notes in @item what later passes want of its record, so that they need not read it. */
u64 survey_item(const struct dumpfile *file, struct item *item);

#endif /* JITPROF_FORMAT_JITDUMP_REPAIR_SURVEY_H */
