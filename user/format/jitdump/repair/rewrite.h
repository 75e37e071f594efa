/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_REWRITE_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_REWRITE_H

#include "format/jitdump/out.h"
#include "format/jitdump/repair/dumpfile.h"

/* Writes a jitdump's records again: sorted, repaired, and in either byte order. */

int rewrite_sorted(const struct dumpfile *file, struct jitdump_out *out,
		   bool strict);

#endif
