// SPDX-License-Identifier: GPL-2.0-only
/*
 * For guests only: a clocksource that is the CPU's counter, plus an offset on
 * odd CPUs. Once it is selected in sysfs, the kernel, perf and every program see
 * the skewed time that broken hardware would give them.
 */

#include <linux/clocksource.h>
#include <linux/module.h>
#include <linux/smp.h>

#ifdef CONFIG_ARM64
#include <clocksource/arm_arch_timer.h>
#include <asm/arch_timer.h>
#define read_counter() arch_timer_read_counter()
#define counter_khz() (arch_timer_get_cntfrq() / 1000)
#else
#include <asm/tsc.h>
#define read_counter() rdtsc_ordered()
#define counter_khz() tsc_khz
#endif

static int microseconds;
module_param(microseconds, int, 0444);
MODULE_PARM_DESC(microseconds, "How far the odd CPUs are ahead");

static s64 offset;

static u64 read_skewed(struct clocksource *source)
{
	u64 cycles;

	preempt_disable_notrace();
	cycles = read_counter() + (smp_processor_id() % 2 ? offset : 0);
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
	u32 khz = counter_khz();

	if (!khz)
		return -ENODEV;
	offset = div_s64((s64)microseconds * khz, USEC_PER_MSEC);
	return clocksource_register_khz(&skewed, khz);
}
module_init(skew_init);

static void __exit skew_exit(void)
{
	clocksource_unregister(&skewed);
}
module_exit(skew_exit);

MODULE_DESCRIPTION("A clocksource on which CPUs disagree, for testing jitprof");
MODULE_LICENSE("GPL");
