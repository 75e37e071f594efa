/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_SCAN_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_SCAN_H

#include "format/jitdump/repair/dumpfile.h"

/* Finds a jitdump's records, even where sizes are wrong or bytes are damaged. */

bool scan_header_size_is_right(const struct dumpfile *file);
void scan_records(struct dumpfile *file);

#endif
