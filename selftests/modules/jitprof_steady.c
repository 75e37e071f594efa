// SPDX-License-Identifier: GPL-2.0-only
/*
 * For guests only. The kernel patches its scheduler when the first task gets a
 * perf event, and again after the last. QEMU 7.2 can go on running a stale
 * translation of code that another CPU has patched, which ends in "Oops: int3".
 * So init, while it has one CPU, gets events that stay. A tracepoint is patched
 * in the same way, so a guest that switches one on is safe only with one CPU.
 */

#include <linux/module.h>
#include <linux/perf_event.h>

static int __init steady_init(void)
{
	static const u32 events[] = {
		PERF_COUNT_SW_CONTEXT_SWITCHES,
		PERF_COUNT_SW_PAGE_FAULTS,
		PERF_COUNT_SW_PAGE_FAULTS_MIN,
	};
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.disabled = 1,
	};
	struct task_struct *init;
	int ret = 0;

	rcu_read_lock();
	init = get_pid_task(find_vpid(1), PIDTYPE_PID);
	rcu_read_unlock();

	for (int i = 0; !ret && i < ARRAY_SIZE(events); i++) {
		attr.config = events[i];
		ret = PTR_ERR_OR_ZERO(
			perf_event_create_kernel_counter(&attr, -1, init, NULL,
							 NULL));
	}
	put_task_struct(init);
	return ret;
}
module_init(steady_init);

MODULE_DESCRIPTION("Keeps perf's hooks in the scheduler, for emulated guests");
MODULE_LICENSE("GPL");
