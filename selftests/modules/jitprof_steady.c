// SPDX-License-Identifier: GPL-2.0-only
/*
 * For guests only. The kernel patches its scheduler when the first task gets a
 * perf event, and again after the last. QEMU 7.2 can go on running a stale
 * translation of code that another CPU has patched, which ends in "Oops: int3".
 * So init, while it has one CPU, gets an event that stays.
 */

#include <linux/module.h>
#include <linux/perf_event.h>

static int __init steady_init(void)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.disabled = 1,
	};
	struct task_struct *init;
	struct perf_event *event;

	rcu_read_lock();
	init = get_pid_task(find_vpid(1), PIDTYPE_PID);
	rcu_read_unlock();

	event = perf_event_create_kernel_counter(&attr, -1, init, NULL, NULL);
	put_task_struct(init);
	return PTR_ERR_OR_ZERO(event);
}
module_init(steady_init);

MODULE_DESCRIPTION("Keeps perf's hooks in the scheduler, for emulated guests");
MODULE_LICENSE("GPL");
