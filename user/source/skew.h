/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_SKEW_H
#define JITPROF_SOURCE_SKEW_H

#include "source/source.h"

/* Measures skew: how far the CPUs' clocks disagree. */

/* How far one CPU's clock is ahead of the home CPU's, in nanoseconds. */
struct cpu_offset {
	u32 cpu;
	bool is_home;
	bool reached;
	s64 offset; /* 0 unless some probe has proved an offset */
	u64 error;
};

/* The distance between the CPUs furthest apart. */
struct skew {
	u64 size;
	u64 error;
};

void skew_weigh(struct cpu_offset *cpu, const struct jitprof_probe *probe);
struct skew skew_measure(struct source *source, bool quick, GArray *offsets);
bool skew_pin(int cpu);

#endif /* JITPROF_SOURCE_SKEW_H */
