/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_FAMILY_H
#define JITPROF_CAPTURE_FAMILY_H

#include "process/proc.h"

/*
 * The processes that -p names, and the children that they create from then on. Events that are
 * opened for each CPU report on every process, and the family picks out the records of its own.
 */
struct family;

/* With @owns_samples, the source samples only the family, so each sample proves a membership. */
struct family *family_create(const GArray *pids, bool owns_samples);
void family_destroy(struct family *family);

/* Follows forks, and returns whether @record may go to the journal. Call it in order of time. */
bool family_admits(struct family *family, const struct jitprof_record *record);
bool family_has(const struct family *family, u32 pid);
/* The process has ended, or is no longer to be followed. */
void family_remove(struct family *family, u32 pid);
/*
 * Makes up for lost forks by reading /proc. Removes the members whose pids other processes have
 * taken, adds the children that were born since the family was created, and appends those to @added.
 */
void family_rescan(struct family *family, GArray *added);

#endif /* JITPROF_CAPTURE_FAMILY_H */
