/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_ORDER_CAUSAL_ORDER_H
#define JITPROF_CAPTURE_ORDER_CAUSAL_ORDER_H

#include "process/proc.h"

/*
 * Puts process events in causal order: a fork before the child's exec, and an exec before its
 * mappings. Their timestamps alone do not give that order when the CPUs' clocks are skewed.
 */
struct causal_order;

struct causal_order *causal_order_create(void);
void causal_order_destroy(struct causal_order *order);

void causal_order_add(struct causal_order *order,
		      const struct jitprof_record *record);
u64 causal_order_release(struct causal_order *order, u64 horizon, u64 skew,
			 record_fn *emit, void *context);

#endif /* JITPROF_CAPTURE_ORDER_CAUSAL_ORDER_H */
