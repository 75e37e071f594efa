/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_PROCESSES_H
#define JITPROF_PROCESS_PROCESSES_H

#include <glib.h>

#include "journal/format.h"
#include "process/view.h"

/* The processes that capture follows, as they are now. */

struct mapping {
	u64 start;
	u64 end;
	u64 offset;
	u32 image;
	u64 since; /* when it took the place of another mapping, or 0 */
};

struct process {
	u32 pid;
	bool launched; /* it descends from our command */
	GHashTable *threads; /* the set of living tids */
	GArray *mappings; /* executable: sorted, and no two overlap */
	u64 layout; /* changes with those; processes that share it have the same */
	u64 since; /* its last fork or exec, or when we met it */
	bool is_in_exec; /* its new program is not yet mapped */
	u64 exit_time;
	struct view view;
	bool view_is_fresh; /* it has been read since then */
	bool sampled;

	bool generates_code;
	char *dump_dir; /* where it last mapped a jitdump, or NULL */
	const struct runtime *runtime; /* if we have switched it on, or NULL */
	bool borrows_runtime; /* that is its parent's, until it executes another */
	/* As in process/exec/signs.h: those that hold for it, and those for what it starts next */
	unsigned int signs;
	unsigned int next_signs;
	bool is_in_ledger;
	bool preloaded;
	bool has_agent;
	bool drops_frame_pointers; /* it is a JVM; see runtime/hotspot/jvm-stacks.h */
	bool litters; /* the files of that runtime's row are not the user's */
	bool litters_v8; /* nor are those in V8's working directory */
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
bool process_may_own(const struct process *process, const struct stat *file);
const struct mapping *process_mapping_at(const struct process *process,
					 u64 addr);

static inline bool process_has_exited(const struct process *process)
{
	return process->exit_time;
}

#endif /* JITPROF_PROCESS_PROCESSES_H */
