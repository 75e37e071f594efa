/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_ORDER_CAUSES_H
#define JITPROF_CAPTURE_ORDER_CAUSES_H

#include "process/proc.h"

/* Makes process events, which have no ordered stamps, safe against skew. */
struct causes;

struct causes *causes_create(void);
void causes_destroy(struct causes *causes);

void causes_add(struct causes *causes, const struct jitprof_record *record);
u64 causes_release(struct causes *causes, u64 horizon, u64 skew,
		   record_fn *emit, void *context);

#endif /* JITPROF_CAPTURE_ORDER_CAUSES_H */
