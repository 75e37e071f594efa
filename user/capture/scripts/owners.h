/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_SCRIPTS_OWNERS_H
#define JITPROF_CAPTURE_SCRIPTS_OWNERS_H

#include "process/processes.h"

/*
 * Source maps are read when a recording is closed, since only naming tells which scripts and places the
 * samples have hit. So capture reads no map. It only keeps what closing needs to find the files of a
 * process that may have run scripts, even after the process has ended: its root and its user.
 */

/* A root directory and a user. Processes that have the same share one of these. */
struct script_root {
	struct view view;
	bool is_gone; /* @view has been given up */
	GHashTable *files; /* see files.c; or NULL */
};

struct script_owner {
	u32 pid;
	u64 since; /* a time at which the process had the pid, and ran its last program */
	u64 started; /* by CLOCK_REALTIME; the program cannot have read a script before then */
	struct script_root *root;
};

struct script_owners {
	GArray *all; /* of struct script_owner */
	GPtrArray *roots;
	GPtrArray *gone_roots;
	u64 bytes_kept; /* of the files that have been read */
};

void script_owners_init(struct script_owners *owners);
void script_owners_exit(struct script_owners *owners);
/* Forgets all processes, for the next recording of a series. */
void script_owners_clear(struct script_owners *owners);

/* Call this when the process or the journal ends. It ignores a process that cannot have a script's samples. */
void script_owners_add(struct script_owners *owners, struct process *process);
/* Gives up the other roots that none of @processes has, so that their file systems can be unmounted. */
void script_owners_release(struct script_owners *owners,
			   const struct processes *processes);

#endif
