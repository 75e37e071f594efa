// SPDX-License-Identifier: GPL-2.0-only

#include <perf/event.h>
#include <sys/sysmacros.h>

#include "journal/record.h"
#include "source/tasks.h"

/* About 4,000 mappings: what a burst of short commands makes between drains. */
#define RING_PAGES 128

int task_events_open(struct perf_rings *rings, const struct target *target)
{
	int ret;

	*rings = (struct perf_rings){
		.attr = {
			.config = PERF_COUNT_SW_DUMMY,
			.exclude_kernel = 1,
			.mmap = 1,
			.mmap2 = 1,
			.comm = 1,
			.comm_exec = 1,
			.task = 1,
		},
		.pages = RING_PAGES,
		.losses.record_type = JOURNAL_EVENTS_LOST,
	};
	ret = perf_rings_open(rings, target);
	return ret ? perf_rings_explain(ret, target) : 0;
}

static void *decode_mmap(const struct perf_record_mmap2 *event, u64 time)
{
	struct journal_mmap map = {
		.record = RECORD_HEAD(map, JOURNAL_MMAP, time),
		.pid = event->pid,
		.start = event->start,
		.size = event->len,
		.offset = event->pgoff,
		.device = makedev(event->maj, event->min),
		.inode = event->ino,
	};

	return record_with_text(&map, sizeof(map), event->filename);
}

static void *decode_comm(const struct perf_record_comm *event, u64 time)
{
	struct journal_comm comm = {
		.record = RECORD_HEAD(comm, JOURNAL_COMM, time),
		.pid = event->pid,
		.tid = event->tid,
	};

	if (event->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		comm.flags = JOURNAL_COMM_EXEC;
	return record_with_text(&comm, sizeof(comm), event->comm);
}

static void *decode_fork(const struct perf_record_fork *event, u64 time)
{
	struct journal_fork fork = {
		.record = RECORD_HEAD(fork, JOURNAL_FORK, time),
		.pid = event->pid,
		.tid = event->tid,
		.parent_pid = event->ppid,
		.parent_tid = event->ptid,
	};

	return g_memdup2(&fork, sizeof(fork));
}

static void *decode_exit(const struct perf_record_fork *event, u64 time)
{
	struct journal_task task = {
		.record = RECORD_HEAD(task, JOURNAL_EXIT, time),
		.pid = event->pid,
		.tid = event->tid,
	};

	return g_memdup2(&task, sizeof(task));
}

static void decode(const struct perf_event_header *event, u64 time,
		   record_fn *emit, void *context)
{
	g_autofree struct jitprof_record *record = NULL;

	switch (event->type) {
	case PERF_RECORD_MMAP2:
		record = decode_mmap((const void *)event, time);
		break;
	case PERF_RECORD_COMM:
		record = decode_comm((const void *)event, time);
		break;
	case PERF_RECORD_FORK:
		record = decode_fork((const void *)event, time);
		break;
	case PERF_RECORD_EXIT:
		record = decode_exit((const void *)event, time);
		break;
	default:
		return;
	}
	emit(context, record);
}

void task_events_drain(struct perf_rings *rings, record_fn *emit, void *context)
{
	perf_rings_drain(rings, decode, emit, context);
}
