// SPDX-License-Identifier: GPL-2.0-only

#include "capture/capture.h"
#include "capture/causes.h"
#include "capture/codefiles.h"
#include "capture/hotplug.h"
#include "capture/images.h"
#include "capture/intake.h"
#include "capture/litter.h"
#include "capture/mapped-file.h"
#include "capture/merge.h"
#include "capture/unwinder.h"
#include "common/clock.h"
#include "journal/record.h"
#include "launch/runtimes.h"
#include "source/skew.h"
#include "source/tasks.h"
#include "source/timens.h"

/* A task is still sampled for a moment after perf has reported its exit. */
#define EXIT_GRACE NSEC_PER_SEC
/* Making up for lost events adds load, so do it no more often than this. */
#define REPAIR_INTERVAL (NSEC_PER_SEC / 2)
#define COUNTER_INTERVAL NSEC_PER_SEC

/* Records wait for twice the skew, so a wild clock must not set that. */
#define SKEW_MAX (NSEC_PER_SEC / 2)

struct capture {
	struct capture_options options;
	struct source *source;
	struct intake *intake;
	struct perf_rings task_events;
	struct causes *causes;
	struct merge *merge;
	struct processes processes;
	struct images *images;
	struct codefiles *codefiles;
	struct unwinder *unwinder; /* or NULL, if no stacks are copied */
	struct journal_writer *journal;
	struct hotplug hotplug;
	struct capture_counts counts;
	struct journal_start start;
	struct journal_skew skew;
	bool wants_snapshot;
	bool wants_rescan;
	u64 last_repair;
	u64 last_counter;
	const char *caveat;
};

static void keep_record(void *context, struct jitprof_record *record);

static void keep_mmap(struct capture *capture, struct journal_mmap *map)
{
	struct process *process = processes_get(&capture->processes, map->pid);
	char **command = process->launched ? capture->options.switched_on :
					     NULL;
	enum journal_format format = mapping_format(map);

	if (!process->view_is_fresh)
		view_read(&process->view, map->pid);
	process->view_is_fresh = true;

	if (format != JOURNAL_FORMATS) {
		int fd = codefiles_follow(capture->codefiles, process, map);

		if (command)
			litter_note_dump(process, fd, command);
		if (format == JOURNAL_JITDUMP && fd >= 0 && capture->unwinder)
			unwinder_follow_dump(capture->unwinder, process, fd);
		if (format == JOURNAL_JVM_LOG && fd >= 0)
			jvms_note_agent(process, map->record.time,
					capture->journal);
		return;
	}
	if (path_is_jvm(map->path) && capture->options.jvms &&
	    (process->launched || !target_is_machine(capture->options.target)))
		jvms_meet(capture->options.jvms, process);
	map->image = images_identify(capture->images, &process->view, map);
	if (command && map->image != JOURNAL_IMAGE_NONE)
		litter_note_image(process, map->path, command);
	if (map->image == JOURNAL_IMAGE_NONE && !process->generates_code &&
	    !mapping_is_kernels(map))
		codefiles_watch(capture->codefiles, process);
}

/* A child goes on with its parent's code, and may write to its parent's files. */
static void keep_fork(struct capture *capture, const struct journal_fork *fork)
{
	struct process *child = processes_find(&capture->processes, fork->pid);

	if (fork->pid != fork->parent_pid && child->generates_code)
		codefiles_watch(capture->codefiles, child);
	jvms_note_thread(child, fork->tid, fork->record.time, capture->journal);
}

/* Follows a process whose birth we missed. */
static struct process *adopt(struct capture *capture, u32 pid, u64 time)
{
	struct process *process = processes_get(&capture->processes, pid);

	process->since = process->since ?: time;
	proc_describe((pid_t)pid, time, keep_record, capture);
	return process;
}

static void keep_sample(struct capture *capture,
			const struct jitprof_sample_record *sample)
{
	struct process *process =
		processes_find(&capture->processes, sample->pid);

	if (!process) {
		process = adopt(capture, sample->pid, sample->record.time);
		capture->wants_snapshot |=
			!target_is_machine(capture->options.target);
	}
	if (sample_stack(sample)) {
		unwinder_keep_sample(capture->unwinder, process, sample);
	} else {
		images_keep_symbols(capture->images, capture->journal, process,
				    sample);
		journal_append(capture->journal, &sample->record);
	}
	process->sampled = true;
	capture->counts.samples++;
}

/* The module tells of everyone's code; a recording holds only its targets'. */
static bool is_foreign_code(const struct capture *capture,
			    const struct jitprof_record *record)
{
	u32 pid = 0;

	if (record_is_code(record))
		pid = ((const struct jitprof_code_record *)record)->pid;
	else if (record->type == JITPROF_RECORD_CODE_LOST)
		pid = ((const struct jitprof_lost_record *)record)->pid;
	return pid && !target_is_machine(capture->options.target) &&
	       !processes_find(&capture->processes, pid);
}

/* Called for each record, in order of time. */
static void keep_record(void *context, struct jitprof_record *record)
{
	struct capture *capture = context;

	if (is_foreign_code(capture, record))
		return;

	switch (record->type) {
	case JITPROF_RECORD_SAMPLE:
		keep_sample(capture, (void *)record);
		return;
	case JITPROF_RECORD_SAMPLES_LOST:
		capture->counts.lost +=
			((struct jitprof_lost_record *)record)->count;
		break;
	case JITPROF_RECORD_CODE_LOST:
		capture->wants_snapshot = true;
		break;
	case JOURNAL_EVENTS_LOST:
		capture->wants_rescan = true;
		break;
	case JOURNAL_MMAP:
		keep_mmap(capture, (void *)record);
		break;
	}
	if (capture->unwinder)
		unwinder_apply(capture->unwinder, record);
	processes_apply(&capture->processes, record);
	journal_append(capture->journal, record);
	if (record->type == JOURNAL_FORK)
		keep_fork(capture, (void *)record);
}

static void hold_record(void *context, struct jitprof_record *record)
{
	merge_add(((struct capture *)context)->merge, record);
}

static void hold_task_event(void *context, struct jitprof_record *record)
{
	if (record->type == JOURNAL_SWITCH)
		hold_record(context, record);
	else
		causes_add(((struct capture *)context)->causes, record);
}

/* Its files have to be open before they are removed. */
static void take_leave(void *pid, void *value, void *context)
{
	struct capture *capture = context;
	struct jvms *jvms = capture->options.jvms;
	struct process *process = value;

	if (capture->unwinder)
		unwinder_take_leave(capture->unwinder, process);
	if (jvms)
		jvms_ask_last(jvms, process);
	if (process->generates_code || process->sampled)
		codefiles_search(capture->codefiles, process);
	if (jvms)
		jvms_take_leave(jvms, process, capture->journal);
	litter_remove(process);
	if (process->litters && process->runtime->caveat)
		capture->caveat = process->runtime->caveat;
}

static void keep_counter(struct capture *capture)
{
	struct journal_counter counter = {
		.record =
			RECORD_HEAD(counter, JOURNAL_COUNTER, kernel_time_ns()),
		.counter = cpu_counter(),
	};

	capture->last_counter = counter.record.time;
	journal_append(capture->journal, &counter.record);
}

/* A set-id exec drops a task's counters, and perf reports that as its exit. */
static void forget_exited(struct capture *capture, u64 before)
{
	struct process *process;

	while ((process = processes_take_exited(&capture->processes, before))) {
		struct journal_task task = {
			.record = RECORD_HEAD(task, JOURNAL_ESCAPED,
					      process->exit_time),
			.pid = process->pid,
		};

		if (!target_is_machine(capture->options.target) &&
		    proc_is_running((pid_t)process->pid))
			journal_append(capture->journal, &task.record);
		take_leave(NULL, process, capture);
		process_destroy(process);
	}
}

static int repair(struct capture *capture, u64 now)
{
	struct source *source = capture->source;

	if (capture->wants_rescan) {
		g_autoptr(GList) pids =
			g_hash_table_get_keys(capture->processes.by_pid);

		for (GList *pid = pids; pid; pid = pid->next)
			adopt(capture, GPOINTER_TO_UINT(pid->data), now);
	}
	if (capture->wants_snapshot && source->ops->snapshot &&
	    source->ops->snapshot(source))
		return -1;

	capture->wants_rescan = false;
	capture->wants_snapshot = false;
	capture->last_repair = now;
	return 0;
}

/*
 * Process events are drained last. A process has its event published before it
 * goes on, so whatever a drained sample depends on is there by then.
 */
static int drain(struct capture *capture, int timeout_ms, u64 *horizon)
{
	if (intake_drain(capture->intake, timeout_ms, hold_record, capture,
			 horizon))
		return -1;
	task_events_drain(&capture->task_events, hold_task_event, capture);
	if (capture->unwinder)
		unwinder_catch_up(capture->unwinder);
	return 0;
}

/* Skew can grow, and hide from a measurement. Clamps then show it. */
static u64 skew_bound(const struct capture *capture)
{
	u64 measured = capture->skew.skew ?
			       capture->skew.skew + capture->skew.error :
			       0;
	u64 clamp = capture->intake ? intake_largest_clamp(capture->intake) : 0;

	return MIN(MAX(measured, clamp), SKEW_MAX);
}

/* Journals the records that nothing still to come can precede. */
static void release(struct capture *capture, u64 horizon)
{
	horizon = causes_release(capture->causes, horizon, skew_bound(capture),
				 hold_record, capture);
	merge_release(capture->merge, horizon, keep_record, capture);
}

/* Waits for records, and leaves the journal valid up to about now. */
int capture_step(struct capture *capture, int timeout_ms)
{
	u64 horizon;

	if (capture->unwinder)
		timeout_ms = MIN(timeout_ms,
				 unwinder_patience_ms(capture->unwinder));
	if (drain(capture, timeout_ms, &horizon))
		return -1;

	release(capture, horizon);
	if ((capture->wants_rescan || capture->wants_snapshot) &&
	    horizon - capture->last_repair > REPAIR_INTERVAL &&
	    repair(capture, horizon))
		return -1;

	forget_exited(capture, horizon - EXIT_GRACE);
	if (capture->options.jvms)
		jvms_step(capture->options.jvms, &capture->processes);
	codefiles_copy(capture->codefiles);
	images_catch_up(capture->images, capture->journal);
	hotplug_check(&capture->hotplug, capture->journal, horizon);
	if (horizon > capture->last_counter + COUNTER_INTERVAL)
		keep_counter(capture);
	return journal_flush(capture->journal);
}

static void tell_of_refusals(struct capture *capture, u64 time)
{
	g_autofree char *text = g_strdup_printf(
		"the module's limits refused %llu of this machine's requests, so code may be unnamed or read from files; raise those in /sys/module/jitprof/parameters",
		capture->source->refusals);

	if (capture->source->refusals)
		journal_remark(capture->journal, time, text);
}

int capture_finish(struct capture *capture)
{
	struct journal_end end = {
		.record = RECORD_HEAD(end, JOURNAL_END, kernel_time_ns()),
	};
	u64 horizon;

	intake_dismiss_helper(capture->intake);
	if (capture->source->ops->stop(capture->source, &end))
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

	forget_exited(capture, TIME_NEVER);
	g_hash_table_foreach(capture->processes.by_pid, take_leave, capture);
	codefiles_copy(capture->codefiles);
	keep_counter(capture);
	tell_of_refusals(capture, end.record.time);
	images_finish(capture->images, capture->journal, end.record.time);
	journal_append(capture->journal, &end.record);
	return journal_flush(capture->journal);
}

static bool follows_switches(const struct capture *capture)
{
	return counters_have(capture->options.counters, JOURNAL_EVENT_LEAVE);
}

/* A thread that sleeps through the recording would otherwise be missing from it. */
static void keep_sleepers(struct capture *capture)
{
	const GArray *pids = capture->options.target->pids;
	struct journal_switch asleep = {
		.record = RECORD_HEAD(asleep, JOURNAL_SWITCH,
				      capture->start.record.time),
		.kind = JOURNAL_SWITCH_ASLEEP,
	};

	for (guint i = 0; i < pids->len; i++) {
		g_autoptr(GArray) tids =
			g_array_new(FALSE, FALSE, sizeof(pid_t));

		asleep.pid = g_array_index(pids, pid_t, i);
		proc_list_threads((pid_t)asleep.pid, tids);
		for (guint j = 0; j < tids->len; j++) {
			asleep.tid = g_array_index(tids, pid_t, j);
			if (proc_is_asleep((pid_t)asleep.pid,
					   (pid_t)asleep.tid))
				journal_append(capture->journal,
					       &asleep.record);
		}
	}
}

/* Writes the first record, and what the targets were before sampling began. */
int capture_begin_journal(struct capture *capture,
			  struct journal_writer *journal)
{
	const struct target *target = capture->options.target;
	g_autoptr(GArray) pids = g_array_copy(target->pids);
	pid_t command = capture->options.command;

	capture->journal = journal;
	capture->codefiles = codefiles_create(journal, &capture->processes);
	if (counters_copy_stacks(capture->options.counters))
		capture->unwinder = unwinder_create(capture->images,
						    &capture->processes,
						    journal);
	journal_append(journal, &capture->start.record);
	journal_append(journal, &capture->skew.record);
	counters_keep(capture->options.counters, NULL,
		      capture->start.record.time, journal);
	keep_counter(capture);

	if (target_is_machine(target))
		proc_list_processes(pids);
	for (guint i = 0; !target->on_exec && i < pids->len; i++)
		adopt(capture, g_array_index(pids, pid_t, i),
		      capture->start.record.time);
	if (!target->on_exec && follows_switches(capture))
		keep_sleepers(capture);
	if (command)
		processes_get(&capture->processes, command)->launched = true;
	return journal_flush(journal);
}

/* The start is put early enough that no event can seem to precede it. */
static void take_bearings(struct capture *capture)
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
	capture->start = (struct journal_start){
		.record = RECORD_HEAD(capture->start, JOURNAL_START,
				      now - margin),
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

	capture->options = *options;
	capture->source = source;
	capture->causes = causes_create();
	capture->merge = merge_create();
	processes_init(&capture->processes);
	capture->images = images_create();

	hotplug_init(&capture->hotplug);
	take_bearings(capture);
	if (task_events_open(&capture->task_events, options->target,
			     follows_switches(capture)) ||
	    source->ops->start(source, options->target, options->counters)) {
		capture_destroy(capture);
		return -1;
	}
	capture->intake =
		intake_create(source, counters_copy_stacks(options->counters));
	if (target_is_machine(options->target))
		start->flags |= JOURNAL_START_MACHINE;
	if (options->target->cgroup)
		start->flags |= JOURNAL_START_CGROUP;
	if (source->user_only)
		start->flags |= JOURNAL_START_USER_ONLY;
	else
		images_set_kernel(capture->images,
				  kernel_symbols_of_this_kernel());

	*ret = capture;
	return 0;
}

void capture_destroy(struct capture *capture)
{
	g_clear_pointer(&capture->intake, intake_destroy);
	g_clear_pointer(&capture->unwinder, unwinder_destroy);
	perf_rings_close(&capture->task_events);
	codefiles_destroy(capture->codefiles);
	images_destroy(capture->images);
	hotplug_exit(&capture->hotplug);
	processes_exit(&capture->processes);
	merge_destroy(capture->merge);
	causes_destroy(capture->causes);
	g_free(capture);
}

/* How switching on a runtime that ran may have upset it, or NULL. */
const char *capture_caveat(const struct capture *capture)
{
	return capture->caveat;
}

struct capture_counts capture_counts(const struct capture *capture)
{
	return capture->counts;
}
