/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_LINE_BIAS_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_LINE_BIAS_H

#include "format/jitdump/repair/dumpfile.h"

/*
 * Some builds of LLVM, such as Julia's, add JITDUMP_LINE_BIAS to the addresses in line tables, and
 * show that in neither the header nor a load. Each of their tables begins exactly that far into
 * its code, and most tables then end beyond the code. If one table of @file does both, this function
 * marks all loads as biased. Call it once the records are paired.
 */
void find_line_bias(struct dumpfile *file);

#endif /* JITPROF_FORMAT_JITDUMP_REPAIR_LINE_BIAS_H */
