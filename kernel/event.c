// SPDX-License-Identifier: GPL-2.0-only
/*
 * What may be sampled. An in-kernel counter skips perf's own checks, so nothing
 * of a request but a known kind of event and a bounded period reaches perf.
 */

#include <linux/perf_event.h>

#include "event.h"

/* Returns the least period that the event may have, or 0 if it is refused. */
static u64 least_software_period(u64 config)
{
	switch (config) {
	case PERF_COUNT_SW_CPU_CLOCK:
	case PERF_COUNT_SW_TASK_CLOCK:
		return JITPROF_PERIOD_MIN_NS;
	case PERF_COUNT_SW_PAGE_FAULTS:
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
	case PERF_COUNT_SW_CONTEXT_SWITCHES:
	case PERF_COUNT_SW_CPU_MIGRATIONS:
	case PERF_COUNT_SW_ALIGNMENT_FAULTS:
	case PERF_COUNT_SW_EMULATION_FAULTS:
	case PERF_COUNT_SW_CGROUP_SWITCHES:
		return 1;
	default:
		return 0;
	}
}

/* The upper half of a hardware event would choose a PMU. */
static u64 least_period(u32 type, u64 config)
{
	switch (type) {
	case PERF_TYPE_SOFTWARE:
		return least_software_period(config);
	case PERF_TYPE_HARDWARE:
	case PERF_TYPE_HW_CACHE:
		return upper_32_bits(config) ? 0 : JITPROF_PERIOD_MIN_HARDWARE;
	case PERF_TYPE_TRACEPOINT:
		return upper_32_bits(config) ? 0 : 1;
	default:
		return 0;
	}
}

int jitprof_event_describe(struct perf_event_attr *attr,
			   const struct jitprof_counter *req)
{
	u64 least = least_period(req->type, req->config);

	if (!least)
		return -EOPNOTSUPP;
	if (req->period < least || req->period > S64_MAX)
		return -ERANGE;

	*attr = (struct perf_event_attr){
		.size = sizeof(*attr),
		.type = req->type,
		.config = req->config,
		.sample_period = req->period,
	};
	/*
	 * We walk user stacks, so exclude_callchain_user must stay 0. That has perf
	 * refuse ftrace:function, where a fault is not safe.
	 */
	if (req->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_RAW;
	/*
	 * With this, perf ignores the period and gives each hit with its amount.
	 * Without it, a tracepoint that counts nanoseconds would overflow for each.
	 */
	if (req->period == 1 || req->type == PERF_TYPE_TRACEPOINT)
		attr->sample_type |= PERF_SAMPLE_PERIOD;
	return 0;
}
