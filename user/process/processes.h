/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_PROCESSES_H
#define JITPROF_PROCESS_PROCESSES_H

#include <glib.h>

#include "base/range-map.h"
#include "journal/format.h"
#include "process/view.h"

/* The current state of the processes that capture follows: their threads and their mappings. */

struct mapping {
	u64 start;
	u64 end;
	u64 offset;
	u32 image;
	u64 since; /* when the mapping replaced another mapping, or 0 */
};

struct process {
	u32 pid;
	bool launched; /* the process descends from our command */
	GHashTable *threads; /* the set of living tids */
	struct range_map mappings; /* of struct mapping: the executable ones */
	/* Changes with @mappings; processes with the same number have the same mappings. */
	u64 layout;
	u32 program; /* the image that it mapped first, or JOURNAL_IMAGE_NONE */
	u64 since; /* the time of its last fork or exec, or when we first saw it */
	bool is_in_exec; /* its new program is not yet mapped */
	u64 exit_time;
	struct view view;
	bool view_is_fresh; /* @view has been read after @since */
	bool sampled;

	bool generates_code;
	char *dump_dir; /* where it last mapped a jitdump, or NULL */
	bool has_library; /* it has mapped the preloaded library */
};

struct processes {
	GHashTable *by_pid;
	GQueue exited; /* pids, oldest first */
	u64 layouts;
};

void processes_init(struct processes *all);
void processes_exit(struct processes *all);

struct process *processes_find(const struct processes *all, u32 pid);
struct process *processes_get(struct processes *all, u32 pid);
void processes_apply(struct processes *all,
		     const struct jitprof_record *record);
struct process *processes_take_exited(struct processes *all, u64 before);

void process_destroy(struct process *process);
/*
 * Returns a bool for each of @nr_images, which tells whether any process maps that image. Free the
 * array with g_free().
 */
bool *processes_find_mapped(const struct processes *all, size_t nr_images,
			    bool counts_exited);
bool process_may_own(const struct process *process, const struct stat *file);
const struct mapping *process_mapping_at(const struct process *process,
					 u64 addr);

static inline bool process_has_exited(const struct process *process)
{
	return process->exit_time;
}

#endif /* JITPROF_PROCESS_PROCESSES_H */
