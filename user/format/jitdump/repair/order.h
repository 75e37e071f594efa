/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_JITDUMP_REPAIR_ORDER_H
#define JITPROF_FORMAT_JITDUMP_REPAIR_ORDER_H

#include "format/jitdump/repair/dumpfile.h"

/* Decides the order and the times of the records in a sorted jitdump. */

/* A record's position and time in the sorted file. */
struct slot {
	u64 time;
	u32 item;
};

struct slot *order_records(const struct dumpfile *file);
bool order_settle_times(const struct dumpfile *file, struct slot *slots,
			bool strict);

#endif
