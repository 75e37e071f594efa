/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SAMPLES_THREADS_H
#define JITPROF_NAME_SAMPLES_THREADS_H

#include "journal/format.h"
#include "name/codemap/history.h"
#include "profile/profile.h"

/* Tracks which thread had a tid at each time, and the last name of each thread. */

/* With a pid, this bit makes the tid that stands for all the process's virtual threads. */
#define THREADS_VIRTUAL (1U << 31)

void threads_init(struct history *threads);
void threads_apply(struct history *threads,
		   const struct jitprof_record *record);
void threads_name_by_runtime(struct history *threads, u32 pid, u32 tid,
			     u64 time, const char *name, u64 id);
const struct thread *threads_find(struct history *threads,
				  struct profile *profile, u32 pid, u32 tid,
				  u64 time);
bool threads_has(const struct history *threads, u32 pid, u32 tid, u64 time);
const char *threads_name(const struct history *threads, u32 tid, u64 time);
const char *threads_comm(const struct history *threads, u32 tid, u64 time);

#endif /* JITPROF_NAME_SAMPLES_THREADS_H */
