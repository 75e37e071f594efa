/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_JVM_STACKS_H
#define JITPROF_RUNTIME_HOTSPOT_JVM_STACKS_H

#include "process/processes.h"

/*
 * HotSpot's compiled code uses the frame pointer like any register. A walk by frame pointers
 * then skips those frames, and may well reach the root and look whole.
 */

/* @process has mapped libjvm.so. */
void jvm_stacks_meet(struct process *process);
/* Cuts a sample that was unwound by frame pointers at its first frame in such a JVM's code. */
void jvm_stacks_cut(const struct process *process,
		    struct jitprof_sample_record *sample);

#endif
