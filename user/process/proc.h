/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_PROC_H
#define JITPROF_PROCESS_PROC_H

#include <glib.h>
#include <sys/types.h>

#include "journal/format.h"

/* Reads facts about processes and threads from /proc. A process that has gone yields nothing. */

typedef void record_fn(void *context, struct jitprof_record *record);

struct proc_identity {
	u32 inner_pid; /* in its own pid namespace */
	pid_t parent;
	uid_t uid; /* the owner of the files that the process creates */
	gid_t gid;
	u64 age; /* in nanoseconds, rounded up to a tick */
};

bool proc_identify(pid_t pid, struct proc_identity *ret);
void proc_list_processes(GArray *pids);
void proc_list_threads(pid_t pid, GArray *tids);
pid_t proc_process_of(pid_t tid);
bool proc_is_running(pid_t pid);
bool proc_thread_is_running(pid_t pid, pid_t tid);
bool proc_is_asleep(pid_t pid, pid_t tid);
bool proc_is_stopped(pid_t pid);
bool proc_catches(pid_t pid, int signal);
/* Returns the tid of a thread with that name, or 0. */
pid_t proc_find_thread(pid_t pid, const char *name);
u32 proc_inner_tid(pid_t pid, pid_t tid);
char *proc_find_mapping(pid_t pid, const char *part);
char **proc_strings(pid_t pid, const char *name);
void proc_raise_file_limit(void);
long proc_sysctl(const char *name, long otherwise);

typedef void mapping_fn(void *context, struct journal_mmap *map,
			bool is_executable);
/* Visits all of a process's mappings, in order of address. The records have no time. */
void proc_for_each_mapping(pid_t pid, mapping_fn *visit, void *context);
void proc_describe(pid_t pid, u64 time, record_fn *emit, void *context);

#endif /* JITPROF_PROCESS_PROC_H */
