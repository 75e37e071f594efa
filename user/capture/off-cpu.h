/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_OFF_CPU_H
#define JITPROF_CAPTURE_OFF_CPU_H

#include "process/proc.h"
#include "process/processes.h"

/*
 * Tracks the threads that are off their CPUs when a journal of a series ends. The next journal would
 * otherwise lack their waits, since those waits began earlier.
 */
struct off_cpu;

struct off_cpu *off_cpu_create(const GArray *counters);
void off_cpu_destroy(struct off_cpu *off_cpu);
void off_cpu_apply(struct off_cpu *off_cpu,
		   const struct jitprof_record *record);
/*
 * Emits again, with the time @time, the records with which each waiting thread left its CPU. The
 * threads are then forgotten, unless @emit passes the records to off_cpu_apply().
 */
void off_cpu_repeat(struct off_cpu *off_cpu, const struct processes *processes,
		    u64 time, record_fn *emit, void *context);

#endif
