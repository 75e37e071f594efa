/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_ORDER_DRAINER_H
#define JITPROF_CAPTURE_ORDER_DRAINER_H

#include "source/source.h"

/*
 * Drains a source. Copies of stacks fill a ring faster than one large file's symbols can be read.
 * So when stacks are copied, a helper thread moves the records from the rings to a backlog while
 * the caller is busy.
 */
struct drainer;

/* @source must have been started. With @is_urgent, the helper asks for priority_make_urgent(). */
struct drainer *drainer_create(struct source *source, bool with_helper,
			       bool is_urgent);
void drainer_destroy(struct drainer *drainer);

/*
 * Waits for records as the source's wait() does, and then emits the backlog and the source's pending
 * records. They stay in place until the next call.
 */
int drainer_drain(struct drainer *drainer, int timeout_ms, record_fn *emit,
		  void *context, u64 *horizon);
/* Calls the source's restart(), and returns its result. */
int drainer_restart(struct drainer *drainer);
/* Returns the source's counts as of the last drainer_drain(). */
struct source_counts drainer_counts(const struct drainer *drainer);
/*
 * Forks at a moment when the helper thread cannot hold a library's lock. The child must not drain.
 */
pid_t drainer_fork(struct drainer *drainer);
/* Ends the helper thread. Call this function before the source is stopped. */
void drainer_stop_helper(struct drainer *drainer);

#endif
