/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_FORMAT_H
#define JITPROF_JOURNAL_FORMAT_H

#include <linux/jitprof.h>

#include "base/types.h"

/*
 * The journal: all that a recording knows, in the byte order of its machine.
 *
 * A header is followed by records, each a struct jitprof_record and a body,
 * padded with zeros to a multiple of 8. The file is only appended to, and is
 * valid up to its last whole record. Records are in order of time, except those
 * that capture adds itself: symbols, files and what it learns from /proc.
 *
 * Under skew, the times of process events have been moved; see capture/order/causal-order.c.
 *
 * Types below JOURNAL_START are the module's records, exactly as
 * <linux/jitprof.h> defines them; the libperf source makes the same ones. A
 * sample's copy of its stack is unwound, and is not kept.
 *
 * Readers skip unknown types and unknown bytes at the end of a fixed-size
 * record. Any other change needs a new version, and old ones stay readable.
 */

#define JOURNAL_NAME "journal"
/* Beside one that continues another: what still holds of that. It has the same format. */
#define JOURNAL_PROLOGUE_NAME "prologue"
#define JOURNAL_MAGIC "jitprof\n"
#define JOURNAL_VERSION 1

struct journal_header {
	char magic[8];
	u32 version;
	u32 reserved;
};

/* Each type needs a row in table.c. */
enum journal_type {
	JOURNAL_START = 256,
	JOURNAL_END,
	JOURNAL_FORK,
	JOURNAL_COMM,
	JOURNAL_EXIT,
	JOURNAL_MMAP,
	JOURNAL_SYMBOL,
	JOURNAL_FILE,
	/* These two are a struct jitprof_lost_record. */
	JOURNAL_EVENTS_LOST, /* process events that were dropped */
	JOURNAL_THROTTLED, /* pauses in sampling, as libperf reports them */
	/* A struct journal_task: the process ran on, but out of our sight. */
	JOURNAL_ESCAPED,
	JOURNAL_SKEW,
	JOURNAL_VIEW,
	JOURNAL_COUNTER,
	JOURNAL_EVENT,
	JOURNAL_SWITCH,
	JOURNAL_TRACE_PAGE,
	JOURNAL_KERNEL_TEXT,
	JOURNAL_BUILD_ID,
	JOURNAL_REMARK,
	JOURNAL_THREAD_VIEW,
	JOURNAL_SCOPE,
	JOURNAL_SOURCE_LINE,
	JOURNAL_METHOD,
	/* A sample again, with the frames that late code has let us find. */
	JOURNAL_AMENDMENT,
	/* It has no body. The perf map of the last JOURNAL_FILE had all its bytes so far by this time. */
	JOURNAL_COPIED,
	JOURNAL_SIGHTING,
	JOURNAL_GAP,
};

/* Flags of a sample that are ours: its frames were not found by frame pointers alone, */
#define JOURNAL_SAMPLE_UNWOUND (1U << 31)
/* and they are known to be all. */
#define JOURNAL_SAMPLE_WHOLE (1U << 30)
/* The copy of its stack ended before they did. */
#define JOURNAL_SAMPLE_RAN_OUT (1U << 29)
/* A JOURNAL_AMENDMENT of its tid, time and tag may follow. */
#define JOURNAL_SAMPLE_AWAITS (1U << 28)
/* Its JVM had ended when we came to read it. */
#define JOURNAL_SAMPLE_TOO_LATE (1U << 27)
/* The rest of its virtual thread's frames were on the heap. */
#define JOURNAL_SAMPLE_PARKED (1U << 26)
/* It ends in a JVM's code, which keeps no frame pointers and could not be unwound otherwise. */
#define JOURNAL_SAMPLE_RUNTIME_UNREAD (1U << 25)
/* It ends in generated code that had to be read to find the caller, and could not be. */
#define JOURNAL_SAMPLE_CODE_UNREAD (1U << 24)

/*
 * From here on, where no process has memory, addresses stand for bytecode: each method has
 * a step of them. The first step is no method's.
 */
#define JOURNAL_BYTECODE_BASE (1ULL << 56)
#define JOURNAL_BYTECODE_STEP (1ULL << 16)
/* An interpreted method whose class may have been unloaded before it was read. */
#define JOURNAL_BYTECODE_GONE (JOURNAL_BYTECODE_BASE + 8)
/* Those from here on are given out later, to the methods in agents' logs. */
#define JOURNAL_BYTECODE_LOGGED (1ULL << 57)

enum journal_source {
	JOURNAL_SOURCE_MODULE = 1,
	JOURNAL_SOURCE_PERF = 2,
};

#define JOURNAL_START_MACHINE (1U << 0) /* every process was sampled */
#define JOURNAL_START_USER_ONLY (1U << 1) /* time in the kernel was not */
#define JOURNAL_START_CGROUP (1U << 2) /* of the machine, only a cgroup was */
#define JOURNAL_START_IMPORTED (1U << 3) /* from a perf.data */
#define JOURNAL_START_CONTINUES (1U << 4) /* where another journal ended */
#define JOURNAL_START_ARM64 (1U << 5) /* and not x86-64, is the processor */
#define JOURNAL_START_SERIES (1U << 6) /* it is one of a series */
#define JOURNAL_START_COMMAND (1U << 7) /* we started all that was sampled */
#define JOURNAL_START_NO_SWITCH (1U << 8) /* runtimes were left alone */
#define JOURNAL_START_PRELOADED (1U << 9) /* the command got our library */

/* The first record. */
struct journal_start {
	struct jitprof_record record;
	u64 wall_time; /* CLOCK_REALTIME at the record's time */
	u64 period; /* of the clocks that sample */
	u32 source;
	u32 flags;
	u32 max_frames;
	u32 reserved;
};

enum journal_event_kind {
	JOURNAL_EVENT_CLOCK, /* a sample's period is time on a CPU */
	JOURNAL_EVENT_COUNT, /* it is a count of occurrences */
	JOURNAL_EVENT_LEAVE, /* the thread leaves its CPU, until a JOURNAL_SWITCH */
	/* No source samples these two. They are in the logs of agents. */
	JOURNAL_EVENT_ALLOC,
	JOURNAL_EVENT_LOCK,
};

/*
 * What the samples of a tag are. These come before any sample, with tags that count
 * from 0. Several may have one name, and are then one event, as in "wall". A journal
 * without any has samples of a clock named "cpu".
 */
struct journal_event {
	struct jitprof_record record;
	u32 tag;
	u32 kind;
	u32 type; /* this and the next two as in perf_event_attr */
	u32 reserved;
	u64 config;
	u64 period;
	char text[]; /* the name, a newline, and a tracepoint's format file */
};

/*
 * JOURNAL_TRACE_PAGE: tracefs's events/header_page, which perf.data must have.
 * JOURNAL_REMARK: something for the summary to say.
 */
struct journal_text {
	struct jitprof_record record;
	char text[];
};

enum journal_switch_kind {
	JOURNAL_SWITCH_IN,
	JOURNAL_SWITCH_BLOCKED, /* these two follow the thread's sample */
	JOURNAL_SWITCH_PREEMPTED,
	JOURNAL_SWITCH_ASLEEP, /* it was off its CPU when the recording began */
};

struct journal_switch {
	struct jitprof_record record;
	u32 pid;
	u32 tid;
	u32 kind;
	u32 reserved;
};

/* Some CPUs were offline, or online again but not yet sampled, until the record's time. */
struct journal_gap {
	struct jitprof_record record;
	u64 since;
	u64 pause; /* at the end, all other CPUs were not sampled for at most this long */
	char cpus[]; /* as in "1,4-7" */
};

/* Stamped when sampling stopped. A recording that was cut short has none. */
struct journal_end {
	struct jitprof_record record;
	u64 clamps;
	u64 largest_clamp;
};

/* How far the CPUs' clocks were found to disagree, before sampling began. */
struct journal_skew {
	struct jitprof_record record;
	u64 skew;
	u64 error;
};

/* JOURNAL_EXIT */
struct journal_task {
	struct jitprof_record record;
	u32 pid;
	u32 tid;
};

/* A new thread if @pid is @parent_pid, else a new process. */
struct journal_fork {
	struct jitprof_record record;
	u32 pid;
	u32 tid;
	u32 parent_pid;
	u32 parent_tid;
	u64 doubt; /* under skew, it may have happened this much later */
};

#define JOURNAL_COMM_EXEC (1U << 0) /* the address space is new */

struct journal_comm {
	struct jitprof_record record;
	u32 pid;
	u32 tid;
	u32 flags;
	u32 reserved;
	char name[];
};

/* An image is a file with code in it. Capture numbers them. */
#define JOURNAL_IMAGE_NONE 0 /* anonymous memory */
#define JOURNAL_IMAGE_KERNEL 1

/* An executable mapping. It replaces whatever was there. */
struct journal_mmap {
	struct jitprof_record record;
	u32 pid;
	u32 image;
	u64 start;
	u64 size;
	u64 offset;
	u64 device;
	u64 inode;
	char path[];
};

/*
 * A function that some sample hit, by its offset in the image's file. In the kernel, one
 * without a name says that the code there has changed, and overrides any other.
 */
struct journal_symbol {
	struct jitprof_record record;
	u32 image;
	u32 reserved;
	u64 start;
	u64 size;
	char name[];
};

/* A function with DWARF, or one instance of a function that is inlined. */
struct journal_scope {
	struct jitprof_record record;
	u32 id; /* counts from 1, in the order of these records */
	u32 caller; /* the scope that it is inlined into, or 0 */
	u32 line; /* of that call, or 0 */
	u32 reserved;
	char text[]; /* its name, a newline, and its source file */
};

/* An instruction that some sample hit. These and their scopes come last. */
struct journal_source_line {
	struct jitprof_record record;
	u32 image;
	u32 scope; /* the innermost */
	u64 offset;
	u32 line; /* or 0 */
	u32 reserved;
};

/* A method that some sample found a JVM interpreting. */
struct journal_method {
	struct jitprof_record record;
	u32 pid;
	u32 reserved;
	u64 addr; /* that stands for its first bytecode */
	u8 method[]; /* a struct agent_method; see protocol/agent-log.h */
};

/*
 * A compiled method that was in a JVM's memory when we unwound the sample of the record's time.
 * So it was for each later sample at these addresses, until another such record has them.
 */
struct journal_sighting {
	struct jitprof_record record;
	u32 pid;
	u32 size;
	u64 start;
};

/* Of an image that some sample hit. A size of 0 says that the file could not be opened. */
struct journal_build_id {
	struct jitprof_record record;
	u32 image;
	u8 id[20];
	u32 size;
	u32 reserved;
};

/* Where the code of a module lies or, with no name, the kernel's from _text on. */
struct journal_kernel_text {
	struct jitprof_record record;
	u64 start;
	u64 size;
	char name[];
};

enum journal_format {
	JOURNAL_JITDUMP,
	JOURNAL_PERF_MAP,
	JOURNAL_EXTRAS, /* see protocol/extras.h */
	JOURNAL_AGENT_LOG, /* see protocol/agent-log.h */
	JOURNAL_FORMATS
};

/*
 * The next @size bytes of a file in which @pid, as it was at the record's time,
 * announces code. Each further process that shares the file has an empty one.
 */
struct journal_file {
	struct jitprof_record record;
	u32 pid;
	u32 file; /* tells it from the journal's other files */
	u32 size;
	u32 format;
	u64 since; /* the file did not yet have these bytes then; or 0 */
	u8 bytes[];
};

/* What a process with such files takes its pid and the time to be. */
struct journal_view {
	struct jitprof_record record;
	u32 pid;
	u32 inner_pid; /* or 0 */
	u64 born; /* when it was forked, or 0 */
	s64 clock_offset; /* its CLOCK_MONOTONIC less ours */
};

/* What a thread with an agent takes its id to be, where that is not ours. */
struct journal_thread_view {
	struct jitprof_record record;
	u32 pid;
	u32 tid;
	u32 inner_tid;
	u32 reserved;
};

/* The CPU's counter at the record's time, for jitdumps that are stamped by it. */
struct journal_counter {
	struct jitprof_record record;
	u64 counter;
};

#endif /* JITPROF_JOURNAL_FORMAT_H */
