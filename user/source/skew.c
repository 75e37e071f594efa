// SPDX-License-Identifier: GPL-2.0-only
/*
 * Measuring how far the CPUs' clocks disagree.
 *
 * A probe reads another CPU's clock between two readings of the home CPU's. If
 * the clocks agree, it falls between them; by as much as it does not, they are
 * proved to differ. The difference is not a constant: the kernel holds a CPU's
 * clock still while it is behind the last tick. So probing goes on for several
 * ticks, the largest proof counts, and nothing is ever corrected by it.
 */

#include <sched.h>
#include <unistd.h>

#include "common/clock.h"
#include "source/skew.h"

/* Enough to see the clock of a CPU that is behind both stand and run. */
#define TICKS_TO_NOTICE 3
/* Skew of over a tick shows in full only while such a CPU keeps the time. */
#define TICKS_TO_MEASURE 100
#define PAUSE_US 100
#define CPUS_MAX 8192

struct affinity {
	cpu_set_t sets[CPUS_MAX / CPU_SETSIZE];
};

bool skew_pin(int cpu)
{
	struct affinity one = { 0 };

	CPU_SET_S(cpu, sizeof(one), one.sets);
	return !sched_setaffinity(0, sizeof(one), one.sets);
}

static s64 proof(s64 offset, u64 error)
{
	return ABS(offset) - (s64)error;
}

/* Keeps the probe that proves most or, while none proves any, the quickest. */
void skew_weigh(struct cpu_offset *cpu, const struct jitprof_probe *probe)
{
	u64 first = MIN(probe->before, probe->after);
	u64 error = (MAX(probe->before, probe->after) - first + 1) / 2;
	s64 offset = (s64)(probe->remote - first - error);

	if (proof(offset, error) <= 0)
		offset = 0;
	if (!cpu->reached ||
	    proof(offset, error) > proof(cpu->offset, cpu->error)) {
		cpu->offset = offset;
		cpu->error = error;
	}
	cpu->reached = true;
}

static void probe_all(struct source *source, int home, GArray *offsets)
{
	for (guint i = 0; i < offsets->len; i++) {
		struct cpu_offset *cpu =
			&g_array_index(offsets, struct cpu_offset, i);
		struct jitprof_probe probe = { sizeof(probe), .cpu = i };

		cpu->cpu = i;
		cpu->is_home = (int)i == home;
		if (!cpu->is_home && source->ops->probe(source, home, &probe))
			skew_weigh(cpu, &probe);
	}
}

static struct skew sum_up(const GArray *offsets)
{
	struct cpu_offset ahead = { 0 }, behind = { 0 };
	u64 largest_error = 0;

	for (guint i = 0; i < offsets->len; i++) {
		struct cpu_offset cpu =
			g_array_index(offsets, struct cpu_offset, i);

		largest_error = MAX(largest_error, cpu.error);
		if (cpu.offset > ahead.offset)
			ahead = cpu;
		if (cpu.offset < behind.offset)
			behind = cpu;
	}
	if (ahead.offset == behind.offset)
		return (struct skew){ 0, largest_error };
	return (struct skew){ ahead.offset - behind.offset,
			      ahead.error + behind.error };
}

/* Takes @ticks of the kernel's ticks, and at least one probe of every CPU. */
static struct skew probe_for(struct source *source, int ticks, GArray *offsets)
{
	struct affinity allowed;
	struct timespec tick;
	int home = 0;
	u64 end;

	if (sched_getaffinity(0, sizeof(allowed), allowed.sets))
		return sum_up(offsets);
	while (!CPU_ISSET_S(home, sizeof(allowed), allowed.sets))
		home++;
	if (!skew_pin(home))
		return sum_up(offsets);

	g_array_set_size(offsets, MIN(sysconf(_SC_NPROCESSORS_CONF), CPUS_MAX));
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	end = monotonic_ns() + ticks * tick.tv_nsec;
	do {
		probe_all(source, home, offsets);
		usleep(PAUSE_US);
	} while (monotonic_ns() < end);

	sched_setaffinity(0, sizeof(allowed), allowed.sets);
	return sum_up(offsets);
}

/* Fills @offsets, a zeroing array of struct cpu_offset. */
struct skew skew_measure(struct source *source, GArray *offsets)
{
	return probe_for(source, TICKS_TO_MEASURE, offsets);
}

/* Takes its time only where there is skew. */
struct skew skew_measure_quickly(struct source *source)
{
	g_autoptr(GArray) offsets =
		g_array_new(FALSE, TRUE, sizeof(struct cpu_offset));
	struct skew skew = probe_for(source, TICKS_TO_NOTICE, offsets);

	return skew.size ? skew_measure(source, offsets) : skew;
}
