/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_JITDUMP_H
#define JITPROF_NAME_LOADS_JITDUMP_H

#include "name/codemap/codemap.h"
#include "name/loads/files.h"
#include "name/quality/quality.h"

/* Adds the loads and moves in a runtime's jitdump to the code map, after repairing their order. */

/* The first and last readings of the CPU's counter; NULL if there are none. */
struct counter_rate {
	const struct journal_counter *first;
	const struct journal_counter *last;
};

void jitdump_loads_add(struct codemap *map, const struct code_file *file,
		       const struct counter_rate *rate,
		       struct quality *quality);

#endif
