/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_FORMAT_H
#define JITPROF_JOURNAL_FORMAT_H

#include <linux/jitprof.h>

#include "base/types.h"

/*
 * The journal: all the data of a recording, in the byte order of its machine.
 *
 * A header is followed by records, each a struct jitprof_record and a body,
 * padded with zeros to a multiple of 8. Format 1 has them as they are, and
 * format 2 in the blocks of blocks.h. The file is only appended to, and is valid
 * up to its last whole record or block. Records are in order of time, except
 * those that capture adds itself: symbols, files and what it learns from /proc.
 *
 * Under skew, the times of process events have been moved; see capture/order/causal-order.c.
 *
 * Types below JOURNAL_START are the module's records, exactly as
 * <linux/jitprof.h> defines them; the libperf source makes the same ones. A
 * sample's copy of its stack is unwound, and is not written.
 *
 * Readers skip unknown types and unknown bytes at the end of a fixed-size
 * record. Any other change needs a new version, and old ones stay readable.
 */

#define JOURNAL_NAME "journal"
/*
 * A journal that continues another has a prologue beside it, with the earlier state that still
 * holds. The prologue has the same format as a journal.
 */
#define JOURNAL_PROLOGUE_NAME "prologue"
#define JOURNAL_MAGIC "jitprof\n"
#define JOURNAL_VERSION_PLAIN 1
#define JOURNAL_VERSION_BLOCKS 2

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
	/* A struct journal_task: the process ran on, but could no longer be sampled. */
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
	/*
	 * A repeat of a sample, with the frames that were found once its code had been
	 * announced.
	 */
	JOURNAL_AMENDMENT,
	/*
	 * This record has no body. By the record's time, the perf map of the last JOURNAL_FILE
	 * held all the bytes that have been copied so far.
	 */
	JOURNAL_COPIED,
	JOURNAL_SIGHTING,
	JOURNAL_GAP,
	JOURNAL_REPORT,
	JOURNAL_REPORTS_WHOLE,
	JOURNAL_REPORTS_LOST,
	JOURNAL_UNWOUND,
	/* A struct journal_text: the list that --write gave. */
	JOURNAL_OUTPUTS = 300,
	JOURNAL_LEAN,
	JOURNAL_SAVED_SPACE,
	JOURNAL_SAVED_CODE,
	JOURNAL_TITLE,
	JOURNAL_SCRIPT,
	JOURNAL_SCRIPT_MAP,
	JOURNAL_MAPPED_PLACE,
	/* A struct runtime_event_record. These come late, in any order, and may be repeated. */
	JOURNAL_RUNTIME_EVENT,
	JOURNAL_CODE_LINES,
	/* A struct runtime_sample_record. These too come late, in any order, and may be repeated. */
	JOURNAL_RUNTIME_SAMPLE,
	JOURNAL_DEADLOCK,
	JOURNAL_SEGMENT,
	JOURNAL_SERVICE,
};

/*
 * These sample flags are the reader's, not the module's.
 *
 * The frames were not found by frame pointers alone.
 */
#define JOURNAL_SAMPLE_UNWOUND (1U << 31)
/* The frames are known to be complete. */
#define JOURNAL_SAMPLE_WHOLE (1U << 30)
/* The copy of the stack ended before the frames did. */
#define JOURNAL_SAMPLE_RAN_OUT (1U << 29)
/* A JOURNAL_AMENDMENT with the same tid, time and tag may follow. */
#define JOURNAL_SAMPLE_AWAITS (1U << 28)
/* The JVM had exited before its memory could be read. */
#define JOURNAL_SAMPLE_TOO_LATE (1U << 27)
/* The remaining frames of a virtual thread were on the heap. */
#define JOURNAL_SAMPLE_PARKED (1U << 26)
/*
 * The stack ends in a JVM's code, which has no frame pointers and could not be unwound
 * otherwise.
 */
#define JOURNAL_SAMPLE_RUNTIME_UNREAD (1U << 25)
/*
 * The stack ends in generated code whose instructions were needed to find the caller, but could
 * not be read.
 */
#define JOURNAL_SAMPLE_CODE_UNREAD (1U << 24)
/* The reader was behind, and gave up some or all of the copy of the stack. */
#define JOURNAL_SAMPLE_SHORTENED (1U << 23)
/*
 * The sample is of the wait that a JOURNAL_SWITCH_ASLEEP has begun. The stack was read at the sample's time,
 * and of the registers only the program counter and the stack pointer were known.
 */
#define JOURNAL_SAMPLE_FOUND (1U << 22)
/* The stack of such a sample ends where another register was needed. */
#define JOURNAL_SAMPLE_NO_REGISTER (1U << 21)
/* The thread has frames in user space, but perf has not given them. */
#define JOURNAL_SAMPLE_USER_LOST (1U << 19)
/* The runtime took the sample, and recorded only so many frames. */
#define JOURNAL_SAMPLE_RUNTIME_LIMIT (1U << 20)

/*
 * No process has memory at this address or above, so these addresses stand for bytecode. Each
 * method has JOURNAL_BYTECODE_STEP addresses. The first such range belongs to no method.
 */
#define JOURNAL_BYTECODE_BASE (1ULL << 56)
#define JOURNAL_BYTECODE_STEP (1ULL << 16)
/* An interpreted method whose class may have been unloaded before it was read. */
#define JOURNAL_BYTECODE_GONE (JOURNAL_BYTECODE_BASE + 8)
/* Addresses from here on are assigned later, to the methods in agents' logs. */
#define JOURNAL_BYTECODE_LOGGED (1ULL << 57)
/*
 * A user address of a sample has this in its top byte if a frame reader has shown that the latest
 * JOURNAL_SIGHTING of the address held at the sample's time. No other address is named from a
 * sighting, though announced code may get its inlined frames from one.
 */
#define JOURNAL_SIGHTED (1ULL << 58)

enum journal_source {
	JOURNAL_SOURCE_MODULE = 1,
	JOURNAL_SOURCE_PERF = 2,
};

#define JOURNAL_START_MACHINE (1U << 0) /* every process was sampled */
#define JOURNAL_START_USER_ONLY (1U << 1) /* the kernel was not sampled */
#define JOURNAL_START_CGROUP (1U << 2) /* only one cgroup was sampled */
#define JOURNAL_START_IMPORTED (1U << 3) /* from a perf.data */
#define JOURNAL_START_CONTINUES (1U << 4) /* follows another journal */
#define JOURNAL_START_ARM64 (1U << 5) /* arm64, not x86-64 */
#define JOURNAL_START_SERIES (1U << 6) /* part of a series */
#define JOURNAL_START_COMMAND (1U << 7) /* all processes are the command's */
#define JOURNAL_START_NO_SWITCH (1U << 8) /* runtimes were left alone */
#define JOURNAL_START_PRELOADED (1U << 9) /* the command got our library */
/* The journal follows another, and has the records of its prologue itself. */
#define JOURNAL_START_MERGED (1U << 10)
#define JOURNAL_START_RUNTIME_EVENTS (1U << 11) /* -e named jit */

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
	JOURNAL_EVENT_COUNT, /* a sample's period is a count of occurrences */
	JOURNAL_EVENT_LEAVE, /* the thread leaves its CPU, until a JOURNAL_SWITCH */
	/* These three come from runtimes; see protocol/runtime-sample.h. */
	JOURNAL_EVENT_ALLOC,
	JOURNAL_EVENT_LOCK,
	JOURNAL_EVENT_LIVE,
};

/* The event has perf's modifier :u or :k. */
#define JOURNAL_EVENT_USER_ONLY (1U << 0)
#define JOURNAL_EVENT_KERNEL_ONLY (1U << 1)

/*
 * Describes the event whose samples have @tag. These records come before any sample, and their
 * tags count from 0. Several records may have the same name, and are then one event, as with
 * "wall". A journal without such records has samples of a clock named "cpu".
 */
struct journal_event {
	struct jitprof_record record;
	u32 tag;
	u32 kind;
	u32 type; /* this, @config and @period are as in perf_event_attr */
	u32 flags;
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
	JOURNAL_SWITCH_ASLEEP, /* the thread was off its CPU when sampling began, so it may have no sample */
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

/* The record's time is when sampling stopped. A recording that was cut short has no such record. */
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
	u64 doubt; /* under skew, the fork may have been this much later */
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

#define JOURNAL_TITLE_OWN_ROOT (1U << 0) /* its paths are not the reader's */

/* What the process that had @pid at the record's time runs; see runtime/title.h. The text may be empty. */
struct journal_title {
	struct jitprof_record record;
	u32 pid;
	u32 flags;
	char text[];
};

/* Where the process that had @pid at the record's time belongs. Without such a record, it belongs where its parent does. */
struct journal_service {
	struct jitprof_record record;
	u32 pid;
	u32 reserved;
	/* The id of its container, and the name that it gives its service. Each has a NUL, and may be empty. */
	char texts[];
};

/* An image is a file with code in it. Capture numbers them. */
#define JOURNAL_IMAGE_NONE 0 /* anonymous memory */
#define JOURNAL_IMAGE_KERNEL 1

/* An executable mapping, which replaces any older mapping at its addresses. */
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
 * A function that some sample hit, by its offset in the image's file. A kernel symbol without a
 * name says that the code at its address has changed, and overrides any other symbol.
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
	u32 caller; /* the scope that this scope is inlined into, or 0 */
	u32 line; /* of that call, or 0 */
	u32 reserved;
	char text[]; /* its name, a newline, and its source file */
};

/*
 * The source line of an instruction that some sample hit. These records and their scopes come
 * last.
 */
struct journal_source_line {
	struct jitprof_record record;
	u32 image;
	u32 scope; /* the innermost */
	u64 offset;
	u32 line; /* or 0 */
	u32 reserved;
};

/* A method that some sample found a JVM interpreting or, if @addr is 0, that a runtime's own sample has. */
struct journal_method {
	struct jitprof_record record;
	u32 pid;
	u32 reserved;
	u64 addr; /* stands for the method's first bytecode */
	u8 method[]; /* a struct agent_method; see protocol/agent-log.h */
};

/*
 * Code that was in a process's memory when the sample with the record's time was unwound. The
 * sighting lasts until another one covers its addresses. A struct journal_description may follow.
 * From JOURNAL_BYTECODE_BASE on, @start stands for the bytecode of an interpreted function, and
 * is never used for another.
 */
struct journal_sighting {
	struct jitprof_record record;
	u32 pid;
	u32 size;
	u64 start;
};

/* What a frame reader has read about the code of a sighting. */
struct journal_description {
	u32 notes_size;
	u32 name_size;
	u32 bytes_size; /* 0, or the code's size */
	u32 reserved;
	u8 data[]; /* the notes, the name and the bytes, as in struct jitprof_code_record */
};

#define JOURNAL_SCRIPT_NAMES_MAP (1U << 0) /* it has the URL of a source map */

/* A script that has a sighting's function, as a frame reader has found it in the process's memory. */
struct journal_script {
	struct jitprof_record record;
	u32 pid;
	u32 flags;
	/* These two are of its text in UTF-16, without a byte order mark. The checksum is the CRC-32. */
	u32 length;
	u32 checksum;
	char name[];
};

/* What closing has found of the source map of a script, in the process that had @pid at the record's time. */
struct journal_script_map {
	struct jitprof_record record;
	u32 pid;
	u32 map; /* counts from 1; or 0 if no map was used */
	char texts[]; /* the script's name, and why all or part of its map was not used; each has a NUL */
};

/*
 * Where a function or some code in a script came from, by a source map. Lines and columns count from 1,
 * and @column is 0 for code whose column is not known. The record's own time is 0.
 */
struct journal_mapped_place {
	struct jitprof_record record;
	u32 map;
	u32 line;
	u32 column;
	u32 original_line;
	u32 original_column;
	u32 reserved;
	/* The function's name in the script, the source, and its name there. Both names are empty for code. */
	char texts[];
};

/* Other code can take the addresses only after they have been mapped anew. */
#define JOURNAL_REPORT_PINNED (1U << 0)
/* The code was in place at the record's time, and was loaded at some unknown time before. */
#define JOURNAL_REPORT_EARLIER (1U << 1)
/* Capture has seen the code itself, and no report will say when the code goes. */
#define JOURNAL_REPORT_UNWATCHED (1U << 2)

/*
 * A running process has reported, through its runtime's channel for tools, that it has this code
 * from the record's time on. A report without a name says that the code at its addresses has gone.
 * Reports come late, in any order, and may be repeated. See name/loads/reports.c.
 */
struct journal_report {
	struct jitprof_record record;
	u32 pid;
	u32 tid;
	u64 start;
	u32 size;
	u32 flags;
	u32 name_size;
	u32 bytes_size; /* 0, or @size */
	/* By then the report had come and its bytes had been read; they may be those of later code. */
	u64 read_time;
	u32 overload; /* a number for the method, if its overloads may have the same name; or 0 */
	u32 reserved;
	u8 data[]; /* the name and the bytes */
};

/*
 * JOURNAL_REPORTS_WHOLE: the journal has all of the process's reports up to the record's time,
 * apart from those that are said to be lost. @since is 0.
 * JOURNAL_REPORTS_LOST: some reports from @since to the record's time are missing.
 * JOURNAL_UNWOUND: the process's samples from @since on, up to those of the next such record, had been
 * unwound by the record's time, with the instructions that were then in its memory.
 */
struct journal_reports {
	struct jitprof_record record;
	u32 pid;
	u32 reserved;
	u64 since;
};

/* The code from @offset on, up to the next entry's, comes from @line; or from no line, if that is 0. */
struct journal_line {
	u32 offset;
	u32 line;
};

/*
 * The source lines of the code that was at @start at the record's time, for a runtime that announces its
 * code without them. The entries are in order, and the source file follows them.
 */
struct journal_code_lines {
	struct jitprof_record record;
	u32 pid;
	u32 size; /* of the code */
	u64 start;
	u32 nr_lines;
	u32 reserved;
	struct journal_line lines[];
};

/*
 * The build id of an image that some sample hit. A size of 0 says that the file could not be
 * opened.
 */
struct journal_build_id {
	struct jitprof_record record;
	u32 image;
	u8 id[20];
	u32 size;
	u32 reserved;
};

/*
 * Some code of an image that has a build id. Symbols and DWARF know code by @address, and a debug file does not
 * tell the offsets that go with it.
 */
struct journal_segment {
	struct jitprof_record record;
	u32 image;
	u32 reserved;
	u64 offset;
	u64 size;
	u64 address;
};

/* The addresses of a kernel module's code or, with no name, of the kernel's code from _text on. */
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
 * The next @size bytes of a file in which a process announces code. @pid is the process that
 * had the pid at the record's time. Each further process that shares the file has an empty
 * record.
 */
struct journal_file {
	struct jitprof_record record;
	u32 pid;
	u32 file; /* identifies the file within the journal */
	u32 size;
	u32 format;
	u64 since; /* a time at which the file did not yet have these bytes, or 0 */
	u8 bytes[];
};

/* The pid and the clock that a process with a JOURNAL_FILE sees inside its namespaces. */
struct journal_view {
	struct jitprof_record record;
	u32 pid;
	u32 inner_pid; /* or 0 */
	u64 born; /* when it was forked, or 0 */
	s64 clock_offset; /* its CLOCK_MONOTONIC minus the journal's */
};

/* The tid that a thread with an agent sees in its pid namespace, if that differs from @tid. */
struct journal_thread_view {
	struct jitprof_record record;
	u32 pid;
	u32 tid;
	u32 inner_tid;
	u32 reserved;
};

/* One of the threads that wait for each other's locks. The records of a cycle follow each other. */
struct journal_deadlock {
	struct jitprof_record record;
	u32 pid;
	u32 tid;
	u32 owner_tid;
	u32 cycle_length; /* in the cycle's first record, and otherwise 0 */
	u64 address; /* of the lock */
	char class[]; /* the signature of the lock's class, or "" */
};

/* The CPU's counter at the record's time, for jitdumps that are stamped by it. */
struct journal_counter {
	struct jitprof_record record;
	u64 counter;
};

/*
 * The journal is lean: it has saved code in place of the announcements that these numbers count.
 * See series/lean/lean.h.
 */
struct journal_lean {
	struct jitprof_record record;
	u64 registered_loads;
	u64 dumped_loads;
	u64 reported_loads;
	u64 listed_functions;
	u64 broken_dumps;
	u64 unreadable_dumps;
	u64 bad_map_lines;
	u64 unfinished_maps;
};

/* Of the address space that @pid had at the record's time. The times are as in struct space. */
struct journal_saved_space {
	struct jitprof_record record;
	u32 pid;
	u32 reserved;
	u64 first_late_load;
	u64 dump_ends;
	u64 dump_torn;
};

/* The code was at @start from @from until @until, in the address space that @pid had at @space_time. */
struct journal_saved_span {
	u32 pid;
	u32 rank; /* of two spans that begin at the same time, the higher hides the lower */
	u64 space_time;
	u64 start;
	u64 from;
	u64 until;
};

#define JOURNAL_SAVED_32_BIT (1U << 0)
#define JOURNAL_SAVED_EARLIER (1U << 1) /* as JOURNAL_REPORT_EARLIER */

/* A load of the code, or a move if @moved_from is not 0. */
struct journal_saved_event {
	u64 time;
	u64 addr;
	u64 moved_from;
	u32 pid;
	u32 tid;
	u32 flags;
	u32 reserved;
};

enum journal_origin {
	JOURNAL_ORIGIN_MODULE,
	JOURNAL_ORIGIN_JITDUMP,
	JOURNAL_ORIGIN_PERF_MAP,
	JOURNAL_ORIGIN_REPORT,
	JOURNAL_ORIGINS
};

#define JOURNAL_SAVED_CONTESTED (1U << 0)
#define JOURNAL_SAVED_SHOWS_OVERLOAD (1U << 1)

/*
 * A piece of announced code as naming has found it, with the members of struct jit_code. These
 * records follow all process events, and their own time is 0. See name/codemap/saved.h.
 */
struct journal_saved_code {
	struct jitprof_record record;
	u64 addr;
	u64 contested_until;
	u64 shown_until;
	u64 read_until;
	u32 size;
	u32 origin;
	u32 flags;
	u32 map_id;
	u32 overload;
	u32 nr_spans;
	u32 nr_events;
	u32 notes_size;
	u32 file_size; /* with its NUL */
	u32 name_size;
	u32 bytes_size; /* 0, or @size */
	u32 reserved;
	u8 data[]; /* the spans, the events, the notes, the source file, the name and the bytes */
};

#endif /* JITPROF_JOURNAL_FORMAT_H */
