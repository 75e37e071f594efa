/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_REPAIR_REWRITE_H
#define JITPROF_REPAIR_REWRITE_H

#include "jitdump/out.h"
#include "repair/dumpfile.h"

int rewrite_sorted(const struct dumpfile *file, struct jitdump_out *out,
		   bool strict);

#endif
