/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_LOSSES_H
#define JITPROF_SOURCE_LOSSES_H

#include "process/proc.h"

/*
 * Counts the records that rings have lost. A ring reports its losses before its next record. Losses
 * that no record followed show only in the kernel's total, which is read after sampling stops.
 */
struct losses {
	u32 record_type;
	u64 told;
	u64 total;
};

void losses_emit(struct losses *losses, u64 time, u64 count, record_fn *emit,
		 void *context);
void losses_emit_rest(struct losses *losses, record_fn *emit, void *context);

#endif /* JITPROF_SOURCE_LOSSES_H */
