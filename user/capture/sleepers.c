// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>

#include "base/clock.h"
#include "capture/sleepers.h"
#include "journal/record.h"
#include "process/sleeper.h"
#include "process/timens.h"
#include "source/cgroups.h"
#include "source/counters.h"
#include "unwind/frame.h"

/* The rings must be drained again after this long. */
#define READING_TIME (20 * NSEC_PER_MSEC)
#define COPY_MAX (256U << 10)

struct sleepers {
	const GArray *counters;
	GArray *threads; /* of struct journal_switch */
	u64 sampling_since; /* every thread has had its counters from this time at the latest */
	guint next; /* the first of those that has not been read */
	GHashTable *unwoken; /* a set of tids */
	u32 forbidden; /* the last process that may not be read, or 0 */
	struct jitprof_sample_record *sample; /* with room for a copy */
};

static bool is_kernel_thread(pid_t pid)
{
	g_auto(GStrv) argv = proc_strings(pid, "cmdline");

	return !argv[0];
}

static void find_in_process(struct sleepers *sleepers, pid_t pid, u64 time)
{
	g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct journal_switch asleep = { RECORD_HEAD(asleep, JOURNAL_SWITCH,
						     time),
					 pid, .kind = JOURNAL_SWITCH_ASLEEP };

	proc_list_threads(pid, tids);
	for (guint i = 0; i < tids->len; i++) {
		asleep.tid = g_array_index(tids, pid_t, i);
		if (!proc_is_asleep(pid, (pid_t)asleep.tid))
			continue;
		g_array_append_val(sleepers->threads, asleep);
		g_hash_table_add(sleepers->unwoken,
				 GUINT_TO_POINTER(asleep.tid));
	}
}

struct sleepers *sleepers_find(const struct target *target,
			       const GArray *counters, u64 time,
			       record_fn *emit, void *context)
{
	g_autoptr(GArray) pids = g_array_copy(target->pids);
	struct sleepers *sleepers = g_new(struct sleepers, 1);

	*sleepers = (struct sleepers){
		counters,
		g_array_new(FALSE, FALSE, sizeof(struct journal_switch)),
		.sampling_since = kernel_time_ns(),
		.unwoken = g_hash_table_new(NULL, NULL),
		.sample = g_malloc(sizeof(*sleepers->sample) + sizeof(u64) +
				   sizeof(struct jitprof_stack) + COPY_MAX)
	};
	if (target->cgroup)
		cgroup_list_processes(target->cgroup, pids);
	else if (target_is_machine(target))
		proc_list_processes(pids);

	for (guint i = 0; i < pids->len; i++) {
		pid_t pid = g_array_index(pids, pid_t, i);

		if (!target_is_machine(target) || !is_kernel_thread(pid))
			find_in_process(sleepers, pid, time);
	}
	for (guint i = 0; i < sleepers->threads->len; i++)
		emit(context,
		     &g_array_index(sleepers->threads, struct journal_switch, i)
			      .record);
	return sleepers;
}

void sleepers_destroy(struct sleepers *sleepers)
{
	g_array_unref(sleepers->threads);
	g_hash_table_unref(sleepers->unwoken);
	g_free(sleepers->sample);
	g_free(sleepers);
}

static struct jitprof_stack *copy_in(struct jitprof_sample_record *sample)
{
	return (void *)(sample->ips + 1);
}

/* A copy of a 32-bit stack cannot be unwound, and without a copy the frame pointer would be needed. */
static void emit_sample(struct sleepers *sleepers,
			const struct journal_switch *thread,
			const struct sleeper *sleeper, u32 tag, record_fn *emit,
			void *context)
{
	const struct counter *counter =
		&g_array_index(sleepers->counters, struct counter, tag);
	struct jitprof_sample_record *sample = sleepers->sample;
	struct jitprof_stack *copy = copy_in(sample);
	bool has_copy = counter->copies_stack && sleeper->sp > UINT32_MAX;

	*sample = (struct jitprof_sample_record){
		{ JITPROF_RECORD_SAMPLE, sizeof(*sample) + sizeof(u64),
		  kernel_time_ns() },
		thread->pid,
		thread->tid,
		.tag = tag,
		.period = 1,
		.flags = JOURNAL_SAMPLE_FOUND |
			 (has_copy ? JITPROF_SAMPLE_STACK :
				     JOURNAL_SAMPLE_NO_REGISTER),
		.nr_user = 1,
	};
	if (sleeper->is_uninterruptible)
		sample->flags |= JITPROF_SAMPLE_UNINTERRUPTIBLE;
	sample->ips[0] = sleeper->pc;
	*copy = (struct jitprof_stack){ sleeper->size & ~7U };
	copy->regs[UNWIND_PC] = sleeper->pc;
	copy->regs[UNWIND_SP] = sleeper->sp;
	if (has_copy)
		sample->record.size += sizeof(*copy) + copy->size;
	emit(context, &sample->record);
}

static void tell_of_refusal(u32 pid, record_fn *emit, void *context)
{
	struct journal_text head = { RECORD_HEAD(head, JOURNAL_REMARK,
						 kernel_time_ns()) };
	g_autofree char *text = g_strdup_printf(
		"process %u may not be read, so the threads that were asleep at the start have no stacks, there and in any other such process; use sudo",
		pid);
	g_autofree struct jitprof_record *record =
		record_with_text(&head, sizeof(head), text);

	emit(context, record);
}

static void read_thread(struct sleepers *sleepers,
			const struct journal_switch *thread, record_fn *emit,
			void *context)
{
	const GArray *counters = sleepers->counters;
	struct process_memory memory;
	struct sleeper sleeper;
	int err;

	process_memory_init(&memory, thread->pid);
	err = sleeper_read(&memory, thread->tid,
			   copy_in(sleepers->sample)->data, COPY_MAX, &sleeper);
	process_memory_exit(&memory);
	if (err == -EPERM) {
		if (!sleepers->forbidden)
			tell_of_refusal(thread->pid, emit, context);
		sleepers->forbidden = thread->pid;
	}
	for (u32 tag = 0; !err && tag < counters->len; tag++) {
		if (g_array_index(counters, struct counter, tag).kind ==
		    JOURNAL_EVENT_LEAVE)
			emit_sample(sleepers, thread, &sleeper, tag, emit,
				    context);
	}
}

static bool is_unwoken(const struct sleepers *sleepers, u32 tid)
{
	return g_hash_table_contains(sleepers->unwoken, GUINT_TO_POINTER(tid));
}

bool sleepers_read(struct sleepers *sleepers, record_fn *emit, void *context)
{
	u64 deadline = monotonic_ns() + READING_TIME;
	const GArray *threads = sleepers->threads;

	while (sleepers->next < threads->len && monotonic_ns() < deadline) {
		const struct journal_switch *thread =
			&g_array_index(threads, struct journal_switch,
				       sleepers->next++);

		if (thread->pid != sleepers->forbidden &&
		    is_unwoken(sleepers, thread->tid))
			read_thread(sleepers, thread, emit, context);
	}
	return sleepers->next < threads->len;
}

/* Context switches are reported before the counters are open, so an early one may have no sample. */
static void follow_switch(struct sleepers *sleepers,
			  struct journal_switch *change)
{
	if (change->kind == JOURNAL_SWITCH_BLOCKED &&
	    change->record.time < sleepers->sampling_since)
		change->kind = JOURNAL_SWITCH_ASLEEP;
	if (change->kind == JOURNAL_SWITCH_ASLEEP)
		g_hash_table_add(sleepers->unwoken,
				 GUINT_TO_POINTER(change->tid));
	else
		g_hash_table_remove(sleepers->unwoken,
				    GUINT_TO_POINTER(change->tid));
}

bool sleepers_admit(struct sleepers *sleepers, struct jitprof_record *record)
{
	const struct jitprof_sample_record *sample = (const void *)record;

	if (record->type == JOURNAL_SWITCH)
		follow_switch(sleepers, (void *)record);
	return record->type != JITPROF_RECORD_SAMPLE ||
	       !(sample->flags & JOURNAL_SAMPLE_FOUND) ||
	       is_unwoken(sleepers, sample->tid);
}
