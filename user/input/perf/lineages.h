/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_LINEAGES_H
#define JITPROF_INPUT_PERF_LINEAGES_H

#include <glib.h>

#include "journal/format.h"

/*
 * Groups the processes that may run each other's generated code. A forked child has its parent's
 * code, and may share memory or a jitdump with the parent, until the child executes another program.
 */

struct lineage {
	bool has_code; /* one of its processes has generated code, or announced some */
	bool is_sampled;
	bool is_selected; /* a selected sample is in one of its processes */
};

struct lineages {
	GPtrArray *all;
	GHashTable *by_pid;
	GHashTable *
		announcers; /* the set of pids that have a jitdump or the like */
};

void lineages_init(struct lineages *lineages);
void lineages_exit(struct lineages *lineages);

/* Follows forks and execs, and ignores other records. */
void lineages_apply(struct lineages *lineages,
		    const struct jitprof_record *record);
/* Returns the lineage that @pid is in now. The result lasts as long as @lineages. */
struct lineage *lineages_get(struct lineages *lineages, u32 pid);
/* Keeps @pid in its lineage across an exec, since the new program may go on with the same file. */
void lineages_add_announcer(struct lineages *lineages, u32 pid);
/* Whether a selected sample may have a frame of generated code. */
bool lineages_select_code(const struct lineages *lineages);

#endif
