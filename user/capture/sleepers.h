/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_SLEEPERS_H
#define JITPROF_CAPTURE_SLEEPERS_H

#include "process/proc.h"
#include "source/target.h"

/*
 * The threads that are asleep when a recording begins. No source has a sample of where they left their CPUs,
 * so their stacks are read from outside, and become samples with JOURNAL_SAMPLE_FOUND.
 */
struct sleepers;

/* Emits a context switch at @time for each thread of @target that is asleep. */
struct sleepers *sleepers_find(const struct target *target,
			       const GArray *counters, u64 time,
			       record_fn *emit, void *context);
void sleepers_destroy(struct sleepers *sleepers);

/*
 * Reads stacks for a few milliseconds, and emits their samples, which must be merged with the other records
 * by time. Returns whether any stacks are left to read.
 */
bool sleepers_read(struct sleepers *sleepers, record_fn *emit, void *context);
/*
 * Call this function for each record, in order of time. It returns false for the sample of a thread that had
 * woken before its stack was read, as that stack is of a later wait. A thread that blocked while the counters were
 * being opened gets JOURNAL_SWITCH_ASLEEP in its record.
 */
bool sleepers_admit(struct sleepers *sleepers, struct jitprof_record *record);

#endif
