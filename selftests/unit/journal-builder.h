/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNIT_JOURNAL_BUILDER_H
#define JITPROF_UNIT_JOURNAL_BUILDER_H

/*
 * Builds a small journal in memory, record by record, and has the reader name it.
 *
 * Each record is stamped one second after the one before, which is far longer than the
 * moment by which the reader lets a sample precede the load of its code. The builder is
 * global, since each test runs in a process of its own.
 */

#include "name/recording.h"

#define CODE_SIZE 0x100

void build_begin(void);
/* Returns the time for the next record, and advances the clock. */
u64 build_tick(void);
void build_record(const void *record);

void build_exec(u32 pid, const char *name);
void build_fork(u32 pid, u32 parent_pid);
void build_thread(u32 pid, u32 tid);
void build_thread_name(u32 pid, u32 tid, const char *name);
void build_exit(u32 pid, u32 tid);
/* Maps CODE_SIZE bytes of a library without symbols, or of anonymous memory if @path is "". */
void build_mmap(u32 pid, u64 addr, const char *path);
/* The same for anonymous memory that a process shares with the children that it forks. */
void build_shared_mmap(u32 pid, u64 addr);

/* The module's code events. A load returns the id of its region. */
u64 build_load(u32 pid, u64 addr, const char *name);
u64 build_load_sized(u32 pid, u64 addr, u32 size, const char *name);
void build_move(u32 pid, u64 id, u64 addr);
void build_unload(u32 pid, u64 id);
/* A @pid of 0 stands for every process. */
void build_code_lost(u32 pid);
/* A snapshot shows that a region has been at @addr for the last @seconds. */
void build_present(u32 pid, u64 id, u64 addr, u32 seconds);

/* The next bytes of a runtime's file. A process has one file of each format. */
void build_file(u32 pid, enum journal_format format, const void *bytes,
		size_t size);
void build_perf_map(u32 pid, const char *lines);
/*
 * A file's bytes normally arrive in the second before build_file(). After this call, the
 * next file's bytes may have arrived at any time from now on.
 */
void build_stop_watching_files(void);

/* A sample with one frame. @name is what the test expects the frame to be called. */
void expect_name(u32 pid, u64 addr, const char *name);
/* The same, for the name of the sample's thread. */
void expect_thread_name(u32 pid, u32 tid, const char *name);

/*
 * Ends the journal, names it, and checks the expectations. The recording is valid until the
 * next call of this function or of build_rotate().
 */
const struct recording *build_finish(void);
/* The same. Then writes the prologue and begins the next journal of the series. */
const struct recording *build_rotate(void);
/* Whether the prologue that was written last has @text anywhere in it. */
bool prologue_has(const char *text);

/*
 * Each journal that is ended is also closed as a lean series would close it, and must give the same
 * names. These two return the lean recording of the last one, and whether a stock was used for it.
 */
const struct recording *build_lean(void);
bool build_used_stock(void);

#endif /* JITPROF_UNIT_JOURNAL_BUILDER_H */
