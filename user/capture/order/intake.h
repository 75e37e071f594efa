/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_ORDER_INTAKE_H
#define JITPROF_CAPTURE_ORDER_INTAKE_H

#include "source/source.h"

/*
 * Drains a source. Copies of stacks fill a ring in less time than reading one large file's
 * symbols takes, so for those a thread keeps the rings empty while the caller is busy.
 */
struct intake;

/* @source has started. */
struct intake *intake_create(struct source *source, bool with_helper);
void intake_destroy(struct intake *intake);

/* As the source's wait and drain, one after the other. */
int intake_drain(struct intake *intake, int timeout_ms, record_fn *emit,
		 void *context, u64 *horizon);
/* As the source's restart. */
int intake_restart(struct intake *intake);
/* As of the last of those. */
struct source_counts intake_counts(const struct intake *intake);
/* As fork(), while the thread can hold no lock of a library. The child may not drain. */
pid_t intake_fork(struct intake *intake);
/* Call it before the source is stopped. */
void intake_dismiss_helper(struct intake *intake);

#endif
