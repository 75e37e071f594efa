// SPDX-License-Identifier: GPL-2.0-only
/*
 * A probe reads another CPU's clock between two readings of the home CPU's clock. If the clocks
 * agree, the remote reading falls between the two. If it falls outside, the clocks are proved to
 * differ by that much. The module also times the round trip by a clock that skew does not touch,
 * which narrows the interval if the home clock jumped.
 *
 * The difference is not a constant. A tick on any CPU moves the kernel's time up to that CPU's
 * time, and the clocks that are behind then stand still. So probing goes on for several ticks, the
 * largest proved difference counts, and no timestamp is ever corrected by it. Skew of over a tick
 * shows in full only from the CPU that is behind, after the other CPU has slept for that long.
 */

#include <sched.h>
#include <unistd.h>

#include "base/clock.h"
#include "source/skew.h"

/* Enough ticks to see the clock of a CPU that is behind both stand still and run. */
#define TICKS_TO_NOTICE 3
#define TICKS_TO_RECHECK 25
#define TICKS_TO_MEASURE 100
/* On a busy machine, a round trip can be long enough to hide skew. */
#define ERROR_TO_SETTLE_FOR (200 * NSEC_PER_USEC)
#define PAUSE_US 100
#define LONG_PAUSE_US 25000
#define ROUNDS_PER_LONG_PAUSE 20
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

/*
 * Keeps the probe that proves the largest offset. While no probe proves an offset, the quickest
 * probe is kept.
 */
void skew_weigh(struct cpu_offset *cpu, const struct jitprof_probe *probe)
{
	u64 first = MIN(probe->before, probe->after);
	u64 error = (MAX(probe->before, probe->after) - first + 1) / 2;
	s64 offset;

	/*
	 * The home clock may have stood still or jumped, but it cannot have run at twice its rate.
	 */
	if (probe->elapsed)
		error = CLAMP(error, probe->elapsed / 2, probe->elapsed);
	offset = (s64)(probe->remote - first - error);

	if (proof(offset, error) <= 0)
		offset = 0;
	if (!cpu->reached ||
	    proof(offset, error) > proof(cpu->offset, cpu->error)) {
		cpu->offset = offset;
		cpu->error = error;
	}
	cpu->reached = true;
}

static struct cpu_offset *offset_of(const GArray *offsets, guint cpu)
{
	return &g_array_index(offsets, struct cpu_offset, cpu);
}

static void probe_all(struct source *source, int home, guint first,
		      GArray *offsets)
{
	for (guint n = 0; n < offsets->len; n++) {
		guint i = (first + n) % offsets->len;
		struct jitprof_probe probe = { sizeof(probe), .cpu = i };
		struct cpu_offset *cpu = offset_of(offsets, i);

		cpu->cpu = i;
		cpu->is_home = (int)i == home;
		if (!cpu->is_home && source->ops->probe(source, home, &probe))
			skew_weigh(cpu, &probe);
	}
}

/* Takes @ticks of the kernel's ticks, and at least one probe of every CPU. */
static void probe_from(struct source *source, int home, int ticks,
		       useconds_t long_pause, GArray *offsets)
{
	struct timespec tick;
	guint round = 0;
	u64 end;

	if (!skew_pin(home))
		return;
	g_array_set_size(offsets, 0);
	g_array_set_size(offsets, MIN(sysconf(_SC_NPROCESSORS_CONF), CPUS_MAX));

	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	end = monotonic_ns() + ticks * tick.tv_nsec;
	do {
		/* Each CPU gets to be the first that is woken. */
		probe_all(source, home, round / ROUNDS_PER_LONG_PAUSE, offsets);
		usleep(++round % ROUNDS_PER_LONG_PAUSE ? PAUSE_US : long_pause);
	} while (monotonic_ns() < end);
}

static struct skew sum_up(const GArray *offsets, int *furthest_behind)
{
	struct cpu_offset ahead = { 0 }, behind = { 0 };
	u64 largest_error = 0;

	for (guint i = 0; i < offsets->len; i++) {
		struct cpu_offset cpu = *offset_of(offsets, i);

		largest_error = MAX(largest_error, cpu.error);
		if (cpu.offset > ahead.offset)
			ahead = cpu;
		if (cpu.offset < behind.offset)
			behind = cpu;
	}
	if (behind.offset)
		*furthest_behind = (int)behind.cpu;
	/* The reading may have been at either end of the round trip. */
	if (ahead.offset == behind.offset)
		return (struct skew){ 0, 2 * largest_error };
	return (struct skew){ ahead.offset - behind.offset,
			      ahead.error + behind.error };
}

/*
 * Fills @offsets, a zeroing array of struct cpu_offset, as measured from the CPU that is furthest
 * behind. With @quick, the long measurement is made only if a short measurement finds skew.
 */
struct skew skew_measure(struct source *source, bool quick, GArray *offsets)
{
	struct skew skew = { 0 };
	struct affinity allowed;
	int home = 0, used;

	if (sched_getaffinity(0, sizeof(allowed), allowed.sets))
		return skew;
	while (!CPU_ISSET_S(home, sizeof(allowed), allowed.sets))
		home++;

	probe_from(source, home, TICKS_TO_NOTICE, PAUSE_US, offsets);
	skew = sum_up(offsets, &home);
	if (quick && !skew.size && skew.error > ERROR_TO_SETTLE_FOR) {
		probe_from(source, home, TICKS_TO_RECHECK, PAUSE_US, offsets);
		skew = sum_up(offsets, &home);
	}
	for (int pass = 0; pass < 2 && (skew.size || !quick); pass++) {
		used = home;
		probe_from(source, home, TICKS_TO_MEASURE, LONG_PAUSE_US,
			   offsets);
		skew = sum_up(offsets, &home);
		if (home == used)
			break;
	}
	sched_setaffinity(0, sizeof(allowed), allowed.sets);
	return skew;
}
