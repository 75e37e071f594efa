/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_REPAIR_INSPECT_H
#define JITPROF_REPAIR_INSPECT_H

#include "repair/dumpfile.h"

void inspect_records(struct dumpfile *file, bool strict);

#endif
