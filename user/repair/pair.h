/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_REPAIR_PAIR_H
#define JITPROF_REPAIR_PAIR_H

#include "repair/dumpfile.h"

void pair_records(struct dumpfile *file);

#endif
