/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_ORDER_MERGE_H
#define JITPROF_CAPTURE_ORDER_MERGE_H

#include "process/proc.h"

/* Holds the records of all streams until they can be passed on in order. */
struct merge;

struct merge *merge_create(void);
void merge_destroy(struct merge *merge);

void merge_add(struct merge *merge, const struct jitprof_record *record);
void merge_release(struct merge *merge, u64 horizon, record_fn *emit,
		   void *context);

#endif /* JITPROF_CAPTURE_ORDER_MERGE_H */
