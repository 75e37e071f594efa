// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "capture/state.h"
#include "capture/switched/byproducts.h"
#include "journal/record.h"
#include "process/timens.h"
#include "source/perf/breadth.h"
#include "source/skew.h"
#include "unwind/frame.h"

/* A task is still sampled for a moment after perf has reported its exit. */
#define EXIT_GRACE NSEC_PER_SEC
/* Making up for lost events adds load, so do it no more often than this. */
#define REPAIR_INTERVAL (NSEC_PER_SEC / 2)
#define COUNTER_INTERVAL NSEC_PER_SEC

/* Records are held back for twice the skew, so a wild clock must not set the skew without limit. */
#define SKEW_MAX (NSEC_PER_SEC / 2)

static void hold_record(void *context, struct jitprof_record *record)
{
	merge_add(((struct capture *)context)->merge, record);
}

static void hold_drained(void *context, struct jitprof_record *record)
{
	merge_borrow(((struct capture *)context)->merge, record);
}

static void hold_task_event(void *context, struct jitprof_record *record)
{
	if (record->type == JOURNAL_SWITCH)
		hold_record(context, record);
	else
		causal_order_add(((struct capture *)context)->causal_order,
				 record);
}

static void rescan(struct capture *capture, u64 now)
{
	g_autoptr(GList) pids =
		g_hash_table_get_keys(capture->recorder.processes.by_pid);
	g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct family *family = capture->family;

	if (family)
		family_rescan(family, children);
	for (GList *pid = pids; pid; pid = pid->next) {
		if (!family || family_has(family, GPOINTER_TO_UINT(pid->data)))
			capture_follow_process(capture,
					       GPOINTER_TO_UINT(pid->data),
					       now);
	}
	for (guint i = 0; i < children->len; i++)
		capture_follow_process(capture,
				       g_array_index(children, pid_t, i), now);
	capture->wants_snapshot |= children->len;
	capture_find_lost_exits(capture);
}

static int repair(struct capture *capture, u64 now)
{
	struct source *source = capture->source;

	if (capture->wants_rescan)
		rescan(capture, now);
	if (capture->wants_snapshot && source->ops->snapshot &&
	    source->ops->snapshot(source))
		return -1;

	capture->wants_rescan = false;
	capture->wants_snapshot = false;
	capture->last_repair = now;
	return 0;
}

/*
 * Process events are drained last. The kernel publishes a process's event before the process goes
 * on, so every event that a drained sample depends on has been published by then.
 */
static int drain(struct capture *capture, int timeout_ms, u64 *horizon)
{
	if (drainer_drain(capture->drainer, timeout_ms, hold_drained, capture,
			  horizon))
		return -1;
	task_events_drain(&capture->task_events, hold_task_event, capture);
	if (capture->unwinder)
		unwinder_catch_up(capture->unwinder);
	return 0;
}

/*
 * Skew can grow, and a measurement can miss it. The module's clamps of timestamps then reveal the
 * skew.
 */
static u64 skew_bound(const struct capture *capture)
{
	u64 measured = capture->skew.skew ?
			       capture->skew.skew + capture->skew.error :
			       0;
	u64 clamp = capture->drainer ?
			    drainer_counts(capture->drainer).largest_clamp :
			    0;

	return MIN(MAX(measured, clamp), SKEW_MAX);
}

static void write_if_ours(void *context, struct jitprof_record *record)
{
	struct capture *capture = context;

	if (!capture->family || family_admits(capture->family, record))
		capture_write_record(capture, record);
}

/* A sample from before the journal's start gets another time, so it cannot be unwound ahead. */
static void write_batch(void *context, struct jitprof_record **records,
			size_t count)
{
	struct capture *capture = context;

	while (count && (!capture->unwinder ||
			 (*records)->time < capture->start.record.time)) {
		write_if_ours(capture, *records++);
		count--;
	}
	if (count)
		unwinder_write_batch(capture->unwinder, records, count,
				     write_if_ours, capture);
}

/* Writes to the journal the records that no future record can precede. */
static void release(struct capture *capture, u64 horizon)
{
	/*
	 * A file that is unchanged now was also unchanged for all the samples that have been
	 * drained.
	 */
	images_find_rewritten(capture->recorder.images,
			      &capture->recorder.processes,
			      capture_write_rewriting, capture);
	horizon = causal_order_release(capture->causal_order, horizon,
				       skew_bound(capture), hold_record,
				       capture);
	merge_release(capture->merge, horizon, write_batch, capture);
	capture->released = MAX(capture->released, horizon);
}

/* What processes did on a CPU without counters is unknown, so all processes are scanned again. */
static int follow_cpus(struct capture *capture, u64 horizon)
{
	int ret;

	if (!hotplug_check(&capture->hotplug, false))
		return 0;
	ret = perf_rings_reopen(&capture->task_events) ?:
		      drainer_restart(capture->drainer);
	if (ret)
		return MIN(ret, 0);
	hotplug_write_resumed(&capture->hotplug, capture->recorder.journal,
			      capture->start.record.time, horizon);
	capture->wants_rescan = true;
	return repair(capture, horizon);
}

/* Returns whether any are left to read. */
static bool read_sleepers(struct capture *capture)
{
	return capture->sleepers &&
	       sleepers_read(capture->sleepers, hold_record, capture);
}

/* Waits for records, and leaves the journal valid up to about now. */
int capture_step(struct capture *capture, int timeout_ms)
{
	u64 horizon;

	if (capture->unwinder)
		timeout_ms = MIN(timeout_ms,
				 unwinder_patience_ms(capture->unwinder));
	if (read_sleepers(capture))
		timeout_ms = 0;
	if (drain(capture, timeout_ms, &horizon))
		return -1;

	release(capture, horizon - (capture->unwinder ?
					    unwinder_delay(capture->unwinder) :
					    0));
	if ((capture->wants_rescan || capture->wants_snapshot) &&
	    horizon - capture->last_repair > REPAIR_INTERVAL &&
	    repair(capture, horizon))
		return -1;

	capture_finish_exited(capture, horizon - EXIT_GRACE);
	live_poll(capture->options.live, &capture->recorder.processes);
	codefiles_copy(capture->codefiles);
	images_catch_up(capture->recorder.images, capture->recorder.journal);
	images_close_surplus(capture->recorder.images,
			     &capture->recorder.processes,
			     capture->recorder.journal, horizon);
	if (follow_cpus(capture, horizon))
		return -1;
	if (horizon > capture->last_counter + COUNTER_INTERVAL)
		capture_write_counter(capture);
	return journal_flush_if_due(capture->recorder.journal);
}

int capture_finish(struct capture *capture)
{
	u64 end = kernel_time_ns(), horizon;

	hotplug_check(&capture->hotplug, true);
	drainer_stop_helper(capture->drainer);
	if (capture->source->ops->stop(capture->source))
		return -1;
	perf_rings_stop(&capture->task_events);
	if (drain(capture, 0, &horizon))
		return -1;
	release(capture, TIME_NEVER);

	/* A last snapshot vouches for the code that outlived a late loss. */
	if (capture->wants_snapshot) {
		if (repair(capture, horizon) || drain(capture, 0, &horizon))
			return -1;
		release(capture, TIME_NEVER);
	}

	priority_restore();
	capture_finish_processes(capture);
	codefiles_copy(capture->codefiles);
	capture_write_counter(capture);
	capture_write_end(capture, end);
	return journal_flush(capture->recorder.journal);
}

void capture_abandon_files(struct capture *capture, struct leftovers *leftovers)
{
	const struct process *process;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, capture->recorder.processes.by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process))
		byproducts_remove(capture->options.switched, process);
	if (capture->codefiles)
		codefiles_abandon(capture->codefiles, leftovers);
}

static bool follows_switches(const struct capture *capture)
{
	return counters_have(capture->options.counters, JOURNAL_EVENT_LEAVE);
}

/* Writes the journal's first records, and the state of the targets before sampling began. */
int capture_begin_journal(struct capture *capture,
			  struct journal_writer *journal, struct spools spools)
{
	const struct target *target = capture->options.target;
	g_autoptr(GArray) pids = g_array_copy(target->pids);
	pid_t command = capture->options.command;

	capture->recorder.journal = journal;
	capture->options.live->journal = journal;
	capture->codefiles =
		codefiles_create(journal, &capture->recorder.processes, spools,
				 capture->options.switched);
	if (counters_copy_stacks(capture->options.counters))
		capture->unwinder =
			unwinder_create(&capture->recorder,
					capture->options.live,
					capture->options.max_threads);
	if (capture->options.rotates && follows_switches(capture))
		capture->off_cpu = off_cpu_create(capture->options.counters);
	capture_write_head(capture);

	if (target_is_machine(target))
		proc_list_processes(pids);
	for (guint i = 0; !target->on_exec && i < pids->len; i++)
		capture_follow_process(capture, g_array_index(pids, pid_t, i),
				       capture->start.record.time);
	if (!target->on_exec && follows_switches(capture))
		capture->sleepers =
			sleepers_find(target, capture->options.counters,
				      capture->start.record.time,
				      capture_write_record, capture);
	if (command)
		processes_get(&capture->recorder.processes, command)->launched =
			true;
	return journal_flush(journal);
}

/* Measures the skew, and sets the start time early enough that no event can seem to precede it. */
static void prepare_start(struct capture *capture)
{
	g_autoptr(GArray) offsets =
		g_array_new(FALSE, TRUE, sizeof(struct cpu_offset));
	struct skew skew = skew_measure(capture->source, true, offsets);
	u64 now = kernel_time_ns(), wall_time = clock_ns(CLOCK_REALTIME),
	    margin;

	capture->skew = (struct journal_skew){
		.record = RECORD_HEAD(capture->skew, JOURNAL_SKEW, now),
		.skew = skew.size,
		.error = skew.error,
	};
	margin = 2 * skew_bound(capture);
	capture->first_start = now - margin;
	capture->start = (struct journal_start){
		.record = RECORD_HEAD(capture->start, JOURNAL_START,
				      capture->first_start),
		.wall_time = wall_time - margin,
		.period = capture->options.period,
		.source = capture->source->kind,
		.max_frames = capture->source->max_frames,
	};
}

/* Starts sampling. @source and the target must outlive the capture. */
int capture_start(struct source *source, const struct capture_options *options,
		  struct capture **ret)
{
	struct capture *capture = g_new0(struct capture, 1);
	struct journal_start *start = &capture->start;
	struct target watched = *options->target;

	capture->options = *options;
	capture->source = source;
	capture->causal_order = causal_order_create();
	capture->merge = merge_create();
	recorder_init(&capture->recorder, &capture_recorder_ops, capture);

	capture->priority = priority_raise();
	watched.by_cpu = breadth_wants_cpus(&watched);
	hotplug_init(&capture->hotplug, target_takes_cpus(&watched));
	prepare_start(capture);
	if (watched.by_cpu)
		capture->family =
			family_create(watched.pids,
				      source->kind == JOURNAL_SOURCE_MODULE);
	if (task_events_open(&capture->task_events, &watched,
			     follows_switches(capture)) ||
	    source->ops->start(source, &watched, options->counters)) {
		capture_destroy(capture);
		return -1;
	}
	capture->drainer =
		drainer_create(source, counters_copy_stacks(options->counters),
			       capture->priority == PRIORITY_RAISED);
	if (UNWIND_MACHINE == EM_AARCH64)
		start->flags |= JOURNAL_START_ARM64;
	if (target_is_machine(options->target))
		start->flags |= JOURNAL_START_MACHINE;
	if (options->target->cgroup)
		start->flags |= JOURNAL_START_CGROUP;
	if (options->target->on_exec)
		start->flags |= JOURNAL_START_COMMAND;
	if (!options->live->options.may_attach)
		start->flags |= JOURNAL_START_NO_SWITCH;
	if (options->live->options.runtime_events)
		start->flags |= JOURNAL_START_RUNTIME_EVENTS;
	if (options->preloaded)
		start->flags |= JOURNAL_START_PRELOADED;
	if (options->rotates)
		start->flags |= JOURNAL_START_SERIES;
	if (source->user_only)
		start->flags |= JOURNAL_START_USER_ONLY;
	else
		images_set_kernel(capture->recorder.images,
				  kernel_symbols_of_this_kernel());

	*ret = capture;
	return 0;
}

void capture_destroy(struct capture *capture)
{
	g_clear_pointer(&capture->drainer, drainer_destroy);
	priority_restore();
	g_clear_pointer(&capture->unwinder, unwinder_destroy);
	g_clear_pointer(&capture->family, family_destroy);
	g_clear_pointer(&capture->off_cpu, off_cpu_destroy);
	g_clear_pointer(&capture->sleepers, sleepers_destroy);
	perf_rings_close(&capture->task_events);
	codefiles_destroy(capture->codefiles);

	g_queue_clear_full(&capture->postponed, g_free);
	hotplug_exit(&capture->hotplug);
	recorder_exit(&capture->recorder);
	merge_destroy(capture->merge);
	causal_order_destroy(capture->causal_order);
	g_free(capture);
}

struct capture_counts capture_counts(const struct capture *capture)
{
	return capture->counts;
}
