/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_ORDER_MERGE_H
#define JITPROF_CAPTURE_ORDER_MERGE_H

#include "process/proc.h"

/* Holds the records of all streams until they can be passed on in order. */
struct merge;

struct merge *merge_create(void);
void merge_destroy(struct merge *merge);

/* Takes a copy of @record. */
void merge_add(struct merge *merge, const struct jitprof_record *record);
/* @record must last until the next merge_release() has returned, which may change it. */
void merge_borrow(struct merge *merge, struct jitprof_record *record);

typedef void batch_fn(void *context, struct jitprof_record **records,
		      size_t count);
/* Emits the records older than @horizon by time; ties keep their order. */
void merge_release(struct merge *merge, u64 horizon, batch_fn *emit,
		   void *context);

#endif /* JITPROF_CAPTURE_ORDER_MERGE_H */
