// SPDX-License-Identifier: GPL-2.0-only
/* Sampling through in-kernel perf counters. */

#include <linux/cgroup.h>
#include <linux/cpumask.h>
#include <linux/mm.h>
#include <linux/nospec.h>
#include <linux/perf_event.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>

#include "compat.h"
#include "event.h"
#include "ring.h"
#include "sampler.h"
#include "stack.h"

/* What perf's core leaves in hw.interrupts of a counter that it throttles. */
#define PERF_THROTTLED (~0ULL)

struct counter {
	struct list_head node;
	struct jitprof_sampler *sampler;
	struct perf_event *event;
	struct cgroup *cgroup; /* or NULL, for any task */
	atomic64_t amount; /* of a tracepoint, since its last sample */
	u32 tag;
	u32 stack_size;
	bool throttled; /* by a task outside @cgroup, on the one CPU */
};

static bool counts_current(const struct counter *counter)
{
	bool under;

	if (!counter->cgroup)
		return true;
	rcu_read_lock();
	under = task_under_cgroup_hierarchy(current, counter->cgroup);
	rcu_read_unlock();
	return under;
}

/*
 * Returns what a sample stands for, or 0 if none is due. perf gives us every
 * hit of a tracepoint, and the copies of a counter add up their amounts.
 */
static u64 take_weight(struct counter *counter, struct perf_event *event,
		       struct perf_sample_data *data)
{
	u64 period = event->attr.sample_period;

	if (!(event->attr.sample_type & PERF_SAMPLE_PERIOD))
		return period;
	if (period == 1)
		return data->period;
	if (atomic64_add_return_relaxed(data->period, &counter->amount) <
	    period)
		return 0;
	return atomic64_xchg_relaxed(&counter->amount, 0);
}

static void append_raw(struct jitprof_sample_record *sample,
		       const struct perf_raw_frag *frag)
{
	struct jitprof_raw *raw = (void *)sample + sample->record.size;
	u32 size = min(frag->size, JITPROF_RAW_MAX);
	u32 padded = ALIGN(sizeof(*raw) + size, 8);

	raw->size = size;
	memcpy_and_pad(raw->data, padded - sizeof(*raw), frag->data, size, 0);
	sample->record.size += padded;
	sample->flags |= JITPROF_SAMPLE_RAW;
}

static void fill_sample(struct jitprof_sample_record *sample,
			struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct counter *counter = event->overflow_handler_context;
	struct jitprof_sampler *sampler = counter->sampler;
	u32 frames;

	*sample = (struct jitprof_sample_record){
		.record.type = JITPROF_RECORD_SAMPLE,
		.pid = task_tgid_nr_ns(current, sampler->pid_ns),
		.tid = task_pid_nr_ns(current, sampler->pid_ns),
		.cpu = smp_processor_id(),
		.tag = counter->tag,
	};
	if (unlikely(event->hw.interrupts == PERF_THROTTLED ||
		     counter->throttled)) {
		sample->flags |= JITPROF_SAMPLE_THROTTLED;
		if (counter->cgroup)
			counter->throttled = false;
	}
	if ((READ_ONCE(current->__state) & TASK_IDLE) == TASK_UNINTERRUPTIBLE)
		sample->flags |= JITPROF_SAMPLE_UNINTERRUPTIBLE;

	jitprof_stack_walk(sample, regs, sampler->max_frames);
	frames = sample->nr_kernel + sample->nr_user;
	sample->record.size = struct_size(sample, ips, frames);
	/* A tracepoint's fields are one fragment. */
	if (event->attr.sample_type & PERF_SAMPLE_RAW && data->raw)
		append_raw(sample, &data->raw->frag);
}

/* The stack goes straight to the ring: it is too large to be composed first. */
static void write_sample(struct jitprof_ring *ring,
			 struct jitprof_sample_record *sample,
			 struct pt_regs *regs, u32 stack_size)
{
	struct jitprof_stack *stack = (void *)sample + sample->record.size;
	const void __user *data = NULL;

	regs = stack_size ? jitprof_stack_user_regs(regs) : NULL;
	if (regs)
		data = jitprof_stack_describe(stack, regs, stack_size);
	if (data) {
		sample->flags |= JITPROF_SAMPLE_STACK;
		sample->record.size += sizeof(*stack) + stack->size;
	}
	jitprof_ring_write(ring, &sample->record, data, data ? stack->size : 0);
}

/*
 * Runs with preemption off in any context, NMI included, and under the
 * scheduler's locks; also for the copies of a counter that children get.
 */
static void take_sample(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct counter *counter = event->overflow_handler_context;
	struct jitprof_sampler *sampler = counter->sampler;
	struct jitprof_ring *ring = sampler->rings[smp_processor_id()];
	struct jitprof_sample_record *sample;
	u64 weight;

	if (!counts_current(counter)) {
		counter->throttled |= event->hw.interrupts == PERF_THROTTLED;
		return;
	}
	weight = take_weight(counter, event, data);
	if (!weight)
		return;
	if (unlikely(!ring)) {
		atomic64_inc(&sampler->ringless);
		return;
	}

	sample = jitprof_ring_begin(ring);
	if (likely(sample)) {
		fill_sample(sample, event, data, regs);
		sample->period = weight;
		write_sample(ring, sample, regs, counter->stack_size);
	}
	jitprof_ring_end(ring);
}

static void destroy_rings(struct jitprof_sampler *sampler)
{
	int cpu;

	for_each_cpu(cpu, sampler->cpus)
		jitprof_ring_destroy(sampler->rings[cpu]);
	free_cpumask_var(sampler->cpus);
	kfree(sampler->rings);
}

/* @req has been checked. @pid_ns and @wait must outlive the sampler. */
int jitprof_sampler_init(struct jitprof_sampler *sampler,
			 const struct jitprof_session_open *req,
			 struct pid_namespace *pid_ns, wait_queue_head_t *wait)
{
	size_t record_max = sizeof(struct jitprof_sample_record) +
			    sizeof(u64) * req->max_frames +
			    sizeof(struct jitprof_raw) + JITPROF_RAW_MAX +
			    sizeof(struct jitprof_stack);
	int cpu;

	sampler->ring_size = req->ring_size;
	sampler->max_frames = req->max_frames;
	sampler->pid_ns = pid_ns;
	atomic64_set(&sampler->ringless, 0);
	mutex_init(&sampler->lock);
	INIT_LIST_HEAD(&sampler->counters);

	sampler->rings = kcalloc(nr_cpu_ids, sizeof(*sampler->rings),
				 GFP_KERNEL_ACCOUNT);
	if (!sampler->rings ||
	    !zalloc_cpumask_var(&sampler->cpus, GFP_KERNEL)) {
		kfree(sampler->rings);
		return -ENOMEM;
	}

	for_each_present_cpu(cpu) {
		sampler->rings[cpu] = jitprof_ring_create(cpu, req->ring_size,
							  record_max, wait);
		if (!sampler->rings[cpu]) {
			destroy_rings(sampler);
			return -ENOMEM;
		}
		cpumask_set_cpu(cpu, sampler->cpus);
	}
	return 0;
}

void jitprof_sampler_exit(struct jitprof_sampler *sampler)
{
	jitprof_sampler_stop(sampler);
	destroy_rings(sampler);
	mutex_destroy(&sampler->lock);
}

static struct perf_event *count_cpu(struct perf_event_attr *attr, u32 cpu,
				    struct counter *counter)
{
	/* perf checks that the CPU is online, but not that it can exist. */
	if (cpu >= nr_cpu_ids || !cpu_possible(cpu))
		return ERR_PTR(-ENODEV);

	attr->exclude_idle = attr->type == PERF_TYPE_SOFTWARE;
	return perf_event_create_kernel_counter(attr, cpu, NULL, take_sample,
						counter);
}

static struct perf_event *count_thread(struct perf_event_attr *attr, u32 tid,
				       struct counter *counter)
{
	struct task_struct *task;
	struct perf_event *event;

	rcu_read_lock();
	task = get_pid_task(find_pid_ns(tid, counter->sampler->pid_ns),
			    PIDTYPE_PID);
	rcu_read_unlock();
	if (!task)
		return ERR_PTR(-ESRCH);

	attr->inherit = 1;
	event = perf_event_create_kernel_counter(attr, -1, task, take_sample,
						 counter);
	put_task_struct(task);
	return event;
}

static struct counter *create_counter(struct jitprof_sampler *sampler,
				      const struct jitprof_counter *req)
{
	struct counter *counter = kzalloc(sizeof(*counter), GFP_KERNEL_ACCOUNT);
	struct cgroup *cgroup;

	if (!counter)
		return ERR_PTR(-ENOMEM);
	counter->sampler = sampler;
	counter->tag = req->tag;
	counter->stack_size = req->stack_size;
	if (!(req->flags & JITPROF_COUNTER_CGROUP))
		return counter;

	cgroup = jitprof_cgroup_get(req->cgroup);
	if (IS_ERR(cgroup)) {
		kfree(counter);
		return ERR_CAST(cgroup);
	}
	counter->cgroup = cgroup;
	return counter;
}

static void destroy_counter(struct counter *counter)
{
	if (counter->cgroup)
		jitprof_cgroup_put(counter->cgroup);
	kfree(counter);
}

/* The caller has checked the rights, which perf does not for a module. */
int jitprof_sampler_start(struct jitprof_sampler *sampler,
			  const struct jitprof_counter *req)
{
	bool on_exec = req->flags & JITPROF_COUNTER_ON_EXEC;
	bool on_cpu = req->flags & JITPROF_COUNTER_CPU;
	struct perf_event_attr attr;
	struct perf_event *event;
	struct counter *counter;
	int ret;

	if (on_cpu && on_exec)
		return -EINVAL;
	if (req->flags & JITPROF_COUNTER_CGROUP ? !on_cpu : req->cgroup)
		return -EINVAL;
	if (req->reserved || !IS_ALIGNED(req->stack_size, 8) ||
	    req->stack_size > min(sampler->ring_size / 4, JITPROF_STACK_MAX))
		return -EINVAL;
	ret = jitprof_event_describe(&attr, req);
	if (ret)
		return ret;
	attr.disabled = on_exec;
	attr.enable_on_exec = on_exec;

	counter = create_counter(sampler, req);
	if (IS_ERR(counter))
		return PTR_ERR(counter);

	if (on_cpu)
		event = count_cpu(&attr, req->target, counter);
	else
		event = count_thread(&attr, req->target, counter);
	if (IS_ERR(event)) {
		destroy_counter(counter);
		return PTR_ERR(event);
	}
	counter->event = event;

	mutex_lock(&sampler->lock);
	list_add(&counter->node, &sampler->counters);
	mutex_unlock(&sampler->lock);
	return 0;
}

/*
 * Releasing an event takes it and all its inherited copies off their CPUs, so
 * take_sample() cannot start again. It runs with preemption off, so a grace
 * period waits out the calls in progress. After that nothing points to the
 * counters, and only a ring's pending wake-up to the rings.
 */
void jitprof_sampler_stop(struct jitprof_sampler *sampler)
{
	struct counter *counter, *next;

	mutex_lock(&sampler->lock);
	list_for_each_entry(counter, &sampler->counters, node)
		perf_event_release_kernel(counter->event);

	if (!list_empty(&sampler->counters))
		synchronize_rcu();

	list_for_each_entry_safe(counter, next, &sampler->counters, node)
		destroy_counter(counter);
	INIT_LIST_HEAD(&sampler->counters);
	mutex_unlock(&sampler->lock);
}

int jitprof_sampler_wait_writers(struct jitprof_sampler *sampler)
{
	int cpu, ret;

	for_each_cpu(cpu, sampler->cpus) {
		ret = jitprof_ring_wait_writers(sampler->rings[cpu]);
		if (ret)
			return ret;
	}
	return 0;
}

bool jitprof_sampler_wants_reader(const struct jitprof_sampler *sampler)
{
	int cpu;

	for_each_cpu(cpu, sampler->cpus) {
		if (jitprof_ring_wants_reader(sampler->rings[cpu]))
			return true;
	}
	return false;
}

void jitprof_sampler_stats(const struct jitprof_sampler *sampler,
			   struct jitprof_stats *stats)
{
	int cpu;

	stats->samples_lost = atomic64_read(&sampler->ringless);
	stats->samples_taken = stats->samples_lost;
	for_each_cpu(cpu, sampler->cpus) {
		stats->samples_taken += local_read(&sampler->rings[cpu]->taken);
		stats->samples_lost += local_read(&sampler->rings[cpu]->lost);
	}
}

int jitprof_sampler_mmap(struct jitprof_sampler *sampler,
			 struct vm_area_struct *vma)
{
	unsigned long pages = jitprof_ring_pages(sampler->ring_size);
	unsigned long cpu = vma->vm_pgoff / pages;
	struct jitprof_ring *ring;

	if (cpu >= nr_cpu_ids)
		return -ENODEV;
	ring = sampler->rings[array_index_nospec(cpu, nr_cpu_ids)];
	if (!ring)
		return -ENODEV;
	return jitprof_ring_mmap(ring, vma, vma->vm_pgoff % pages);
}
