// SPDX-License-Identifier: GPL-2.0-only

#include "journal/record.h"
#include "process/timens.h"
#include "source/losses.h"

void losses_emit(struct losses *losses, u64 time, u64 count, record_fn *emit,
		 void *context)
{
	struct jitprof_lost_record lost = {
		.record = RECORD_HEAD(lost, losses->record_type, time),
		.count = count,
	};

	losses->told += count;
	emit(context, &lost.record);
}

void losses_emit_rest(struct losses *losses, record_fn *emit, void *context)
{
	if (losses->total > losses->told)
		losses_emit(losses, kernel_time_ns(),
			    losses->total - losses->told, emit, context);
}
