// SPDX-License-Identifier: GPL-2.0-only
/*
 * The new journal gets a fresh copy of the records that its own samples need. The records of
 * processes and their code are in its prologue instead; see prologue/prologue.h.
 */

#include <errno.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/lock.h"
#include "capture/state.h"
#include "journal/record.h"
#include "process/mapped-file.h"
#include "process/timens.h"
#include "series/cutover.h"

/* The child must not inherit a lock that another thread holds. */
u64 cutover_time(struct capture *capture)
{
	if (capture->released <= capture->start.record.time ||
	    !images_are_idle(capture->recorder.images))
		return 0;
	return capture->released - capture->first_start;
}

static void write_process_so_far(void *pid, void *value, void *context)
{
	struct capture *capture = context;
	struct process *process = value;

	if (process->generates_code || process->sampled)
		codefiles_search(capture->codefiles, process);
	live_end_journal(capture->options.live, process);
	script_owners_add(capture->options.script_owners, process);
}

static void begin_again(struct capture *capture)
{
	struct journal_start *start = &capture->start;
	u64 time = capture->released;

	start->record.time = time;
	start->wall_time = clock_ns(CLOCK_REALTIME) - (kernel_time_ns() - time);
	start->flags |= JOURNAL_START_CONTINUES;
	capture_write_head(capture);
	journal_flush(capture->recorder.journal);

	capture->earlier = drainer_counts(capture->drainer);
	mapped_files_ran_out();
	script_owners_clear(capture->options.script_owners);
	switched_begin_journal(capture->options.switched,
			       &capture->recorder.processes,
			       capture->recorder.journal);
	images_begin_journal(capture->recorder.images,
			     &capture->recorder.processes);
	if (capture->unwinder)
		unwinder_begin_journal(capture->unwinder, time);
	if (capture->off_cpu)
		off_cpu_repeat(capture->off_cpu, &capture->recorder.processes,
			       time, capture_write_record, capture);
	capture_find_lost_exits(capture);
	codefiles_trim(capture->codefiles, start->wall_time);
}

static pid_t fork_at_end(struct capture *capture)
{
	pid_t child;

	g_hash_table_foreach(capture->recorder.processes.by_pid,
			     write_process_so_far, capture);
	codefiles_copy(capture->codefiles);
	images_catch_up(capture->recorder.images, capture->recorder.journal);
	hotplug_check(&capture->hotplug, true);
	capture_write_counter(capture);
	if (journal_flush(capture->recorder.journal))
		return -1;

	child = drainer_fork(capture->drainer);
	if (child < 0)
		return fail(
			"cannot start a process to close a recording: %s; raise 'ulimit -u'",
			strerror(errno));
	return child;
}

/*
 * Closes the child's copies of the counters, which would otherwise outlast a reader that is killed.
 */
static void leave_counters_to_parent(struct capture *capture)
{
	locks_close_in_child();
	capture->source->ops->close(capture->source);
	perf_rings_close(&capture->task_events);
	hotplug_close_canaries(&capture->hotplug);
}

pid_t cutover_fork(struct capture *capture, struct journal_writer *next)
{
	pid_t child = fork_at_end(capture);

	if (!child)
		leave_counters_to_parent(capture);
	if (child > 0) {
		journal_writer_swap(capture->recorder.journal, next);
		begin_again(capture);
	}
	/* In each of the two processes, this is the other's journal. */
	journal_writer_discard(next);
	return child;
}

const struct processes *cutover_end_journal(struct capture *capture)
{
	live_complete_journal(capture->options.live);
	capture_write_end(capture, capture->released);
	return &capture->recorder.processes;
}
