// SPDX-License-Identifier: GPL-2.0-only
/*
 * The floor clock: CLOCK_MONOTONIC, raised where need be above every stamp
 * that any CPU has handed out.
 */

#include <linux/atomic.h>
#include <linux/cache.h>
#include <linux/ktime.h>
#include <linux/minmax.h>
#include <linux/percpu.h>
#include <linux/sched/clock.h>
#include <linux/smp.h>
#include <asm/local64.h>
#include <uapi/linux/jitprof.h>

#include "clock.h"

struct clamps {
	local64_t count;
	local64_t largest;
};

static atomic64_t floor __cacheline_aligned_in_smp;
static DEFINE_PER_CPU(struct clamps, clamps);

static void count_clamp(s64 amount)
{
	struct clamps *c = this_cpu_ptr(&clamps);
	s64 largest;

	local64_inc(&c->count);
	do {
		largest = local64_read(&c->largest);
	} while (amount > largest &&
		 local64_cmpxchg(&c->largest, largest, amount) != largest);
}

/* Takes no lock and is safe in NMI. Preemption must be off. */
u64 jitprof_clock_stamp(void)
{
	s64 seen, now, stamp;

	/*
	 * CLOCK-1: whatever told the caller that an earlier event is complete
	 * comes before the read of the floor. Partner: CLOCK-2 in that event's
	 * stamp. It is also the writer's half of MARK-1 in ring.c.
	 */
	smp_mb();

	/* The floor is read first, so that a mere race is not a clamp. */
	seen = atomic64_read(&floor);

	/* One wild reading would hold the floor in the future; two are rare. */
	now = ktime_get_mono_fast_ns();
	now = min_t(u64, now, ktime_get_mono_fast_ns());

	stamp = max(seen + 1, now);
	while (seen < stamp &&
	       !atomic64_try_cmpxchg_relaxed(&floor, &seen, stamp))
		;

	/*
	 * CLOCK-2: the floor is at least @stamp before the event is complete.
	 * An ordered exchange would not do: one that fails orders nothing.
	 * Partner: CLOCK-1. It is also the reader's half of MARK-1 in ring.c.
	 */
	smp_mb();

	if (stamp != now)
		count_clamp(stamp - now);
	return stamp;
}

/* Forgets a floor that a bad clock left in the future. Nobody may stamp. */
void jitprof_clock_reset(void)
{
	int cpu;

	atomic64_set(&floor, 0);
	for_each_possible_cpu(cpu) {
		local64_set(&per_cpu(clamps, cpu).count, 0);
		local64_set(&per_cpu(clamps, cpu).largest, 0);
	}
}

void jitprof_clock_clamps(u64 *count, u64 *largest)
{
	int cpu;

	*count = 0;
	*largest = 0;
	for_each_possible_cpu(cpu) {
		struct clamps *c = per_cpu_ptr(&clamps, cpu);

		*count += local64_read(&c->count);
		*largest = max_t(u64, *largest, local64_read(&c->largest));
	}
}

static void read_clock(void *ret)
{
	*(u64 *)ret = ktime_get_mono_fast_ns();
}

int jitprof_clock_probe(struct jitprof_probe *probe)
{
	u64 start;
	int ret;

	if (probe->reserved)
		return -EINVAL;
	if (probe->cpu >= nr_cpu_ids)
		return -ENXIO;

	preempt_disable();
	start = local_clock();
	read_clock(&probe->before);
	ret = smp_call_function_single(probe->cpu, read_clock, &probe->remote,
				       true);
	read_clock(&probe->after);
	probe->elapsed = local_clock() - start;
	preempt_enable();
	return ret;
}
