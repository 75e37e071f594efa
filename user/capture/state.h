/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_STATE_H
#define JITPROF_CAPTURE_STATE_H

#include "capture/capture.h"
#include "capture/codefiles/codefiles.h"
#include "capture/family.h"
#include "capture/hotplug.h"
#include "capture/off-cpu.h"
#include "capture/order/causal-order.h"
#include "capture/order/drainer.h"
#include "capture/order/merge.h"
#include "capture/recorder/recorder.h"
#include "capture/sleepers.h"
#include "capture/stacks/unwinder.h"
#include "process/priority.h"
#include "source/perf/tasks.h"

/* The state of a capture, which this folder's files and series/cutover.c share. */

struct capture {
	struct capture_options options;
	struct source *source;
	struct drainer *drainer;
	struct perf_rings task_events;
	struct family *family; /* or NULL, if the events see only the target */
	struct causal_order *causal_order;
	struct merge *merge;
	struct recorder recorder;
	GQueue postponed; /* mapping records by time; see postpone_mapping() */
	struct codefiles *codefiles;
	struct unwinder *unwinder; /* or NULL, if no stacks are copied */
	struct sleepers
		*sleepers; /* or NULL, if no wait can have begun earlier */
	struct off_cpu *off_cpu; /* or NULL, if no wait can cross a rotation */

	struct hotplug hotplug;
	enum priority priority;
	struct capture_counts counts;
	struct journal_start start;
	struct journal_skew skew;
	/* The source's counts at the start of this journal */
	struct source_counts earlier;
	u64 first_start;
	u64 released; /* the journal has every record from before this time */
	bool wants_snapshot;
	bool wants_rescan;
	u64 last_repair;
	u64 last_counter;
	u64 delay_explained_in; /* the start of the last journal that says why the reader is behind */
	u64 next_delay_check;
	u64 loss_explained_in; /* the same, for what a loss means to the family */
};

/* records.c */
extern const struct recorder_ops capture_recorder_ops;
void capture_write_record(void *capture, struct jitprof_record *record);
void capture_follow_process(struct capture *capture, u32 pid, u64 time);

/* behind.c */
void capture_explain_delay(struct capture *capture, u64 time);
void capture_explain_loss(struct capture *capture,
			  const struct jitprof_record *loss);

/* exits.c */
void capture_find_lost_exits(struct capture *capture);
void capture_finish_exited(struct capture *capture, u64 before);
void capture_finish_processes(struct capture *capture);

/* head.c */
void capture_write_counter(struct capture *capture);
void capture_write_head(struct capture *capture);
void capture_write_end(struct capture *capture, u64 time);

/* rewriting.c */
void capture_write_rewriting(void *capture, u32 image, const char *path);
struct jitprof_record *postpone_mapping(struct capture *capture,
					const struct journal_mmap *map);
void capture_write_postponed(struct capture *capture, u64 time);

#endif
