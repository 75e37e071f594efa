// SPDX-License-Identifier: GPL-2.0-only
/*
 * For guests only: a clocksource that is the TSC, plus an offset on odd CPUs.
 * Once it is selected in sysfs, the kernel, perf and every program see the
 * skewed time that broken hardware would give them.
 */

#include <linux/clocksource.h>
#include <linux/module.h>
#include <linux/smp.h>
#include <asm/tsc.h>

static int microseconds;
module_param(microseconds, int, 0444);
MODULE_PARM_DESC(microseconds, "How far the odd CPUs are ahead");

static s64 offset;

static u64 read_skewed(struct clocksource *source)
{
	u64 cycles;

	preempt_disable_notrace();
	cycles = rdtsc_ordered() + (smp_processor_id() % 2 ? offset : 0);
	preempt_enable_notrace();
	return cycles;
}

/* Rated low, so that it is never chosen unasked. The vDSO cannot read it. */
static struct clocksource skewed = {
	.name = "jitprof_skew",
	.rating = 1,
	.read = read_skewed,
	.mask = CLOCKSOURCE_MASK(64),
	.flags = CLOCK_SOURCE_IS_CONTINUOUS | CLOCK_SOURCE_VALID_FOR_HRES,
	.owner = THIS_MODULE,
};

static int __init skew_init(void)
{
	if (!tsc_khz)
		return -ENODEV;
	offset = div_s64((s64)microseconds * tsc_khz, USEC_PER_MSEC);
	return clocksource_register_khz(&skewed, tsc_khz);
}
module_init(skew_init);

static void __exit skew_exit(void)
{
	clocksource_unregister(&skewed);
}
module_exit(skew_exit);

MODULE_DESCRIPTION("A clocksource on which CPUs disagree, for testing jitprof");
MODULE_LICENSE("GPL");
