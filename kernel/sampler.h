/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_SAMPLER_H
#define _JITPROF_SAMPLER_H

#include <linux/cpumask.h>
#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <uapi/linux/jitprof.h>

struct pid_namespace;
struct vm_area_struct;

/**
 * struct jitprof_sampler - a session's counters and the rings that they fill
 * @cpus: the CPUs that were present at the start
 * @rings: by CPU number; NULL outside @cpus
 * @ring_size: bytes of records in each
 * @max_frames: addresses per sample
 * @pid_ns: the namespace of the ids in samples
 * @ringless: samples lost on CPUs without a ring
 * @lock: serializes starting and stopping
 * @counters: the running counters
 */
struct jitprof_sampler {
	cpumask_var_t cpus;
	struct jitprof_ring **rings;
	u32 ring_size;
	u32 max_frames;
	struct pid_namespace *pid_ns;
	atomic64_t ringless;
	struct mutex lock; /* guards @counters */
	struct list_head counters;
};

int jitprof_sampler_init(struct jitprof_sampler *sampler,
			 const struct jitprof_session_open *req,
			 struct pid_namespace *pid_ns, wait_queue_head_t *wait);
void jitprof_sampler_exit(struct jitprof_sampler *sampler);

int jitprof_sampler_start(struct jitprof_sampler *sampler,
			  const struct jitprof_counter *req);
void jitprof_sampler_stop(struct jitprof_sampler *sampler);

int jitprof_sampler_wait_writers(struct jitprof_sampler *sampler);
bool jitprof_sampler_wants_reader(const struct jitprof_sampler *sampler);
void jitprof_sampler_stats(const struct jitprof_sampler *sampler,
			   struct jitprof_stats *stats);
int jitprof_sampler_mmap(struct jitprof_sampler *sampler,
			 struct vm_area_struct *vma);

#endif /* _JITPROF_SAMPLER_H */
