/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_AGENT_LOG_H
#define JITPROF_PROTOCOL_AGENT_LOG_H

#include <linux/jitprof.h>

#include "base/types.h"
#include "protocol/runtime-event.h"
#include "protocol/runtime-sample.h"
#include "protocol/spool.h"

/*
 * An agent is a library of ours that a runtime loads, such as the JVM's. The agent announces code
 * through libjitprof, and writes everything else to a log.
 *
 * The agent's options are "perf," for no module, "alloc=BYTES,", "live=BYTES,", "lock,", "waits," and
 * "jit,", each if wanted, and then "dir=" and a directory. The agent works for as long as the reader holds a lock on
 * SPOOL_LOCK_NAME there. The agent then removes its files, and with "own," also the directory.
 * With no options the agent only announces code, until its process ends.
 */

/* With a pid, this prefix names the directory of an agent that was attached to that process. */
#define AGENT_DIR_PREFIX ".jitprof-"

/*
 * The log is jit-PID.jvm. Its records are 8-aligned, and have the process's own tids and
 * CLOCK_MONOTONIC. A record that ends in text has a NUL as its last byte. The log is copied into
 * the journal, so its format may change only as the journal's may.
 */
#define AGENT_LOG_SUFFIX ".jvm"
/* The preloaded library writes the same format for a V8, with nothing but runtime events in it. */
#define EVENT_LOG_SUFFIX ".events"

enum agent_record_type {
	AGENT_BEGIN = 1,
	AGENT_REMARK,
	AGENT_THREAD,
	AGENT_METHOD,
	AGENT_ALLOCATED, /* only older agents write these three, as a struct agent_event */
	AGENT_BLOCKED,
	AGENT_ENTERED, /* the thread has the monitor that it was blocked on */
	AGENT_LOST, /* these two are a struct jitprof_lost_record */
	AGENT_CODE_LOST,
	AGENT_RUNTIME_EVENT, /* a struct runtime_event_record */
	AGENT_EVENTS_LOST, /* a struct jitprof_lost_record, for those */
	AGENT_SAMPLE, /* a struct runtime_sample_record */
};

/* How often the agent looks for threads that stay parked, and for objects that have been collected */
#define AGENT_TICK_NS 100000000ULL

struct agent_begin {
	struct jitprof_record record;
	u64 alloc_interval; /* for AGENT_ALLOCATED */
};

/* Something that the user should know. */
struct agent_remark {
	struct jitprof_record record;
	char text[];
};

struct agent_thread {
	struct jitprof_record record;
	u64 runtime_id;
	u32 tid;
	u32 reserved;
	char name[];
};

struct agent_line {
	u32 bytecode_index;
	u32 line;
};

/*
 * A method's record comes before any event that refers to @id, and is at most this much older
 * than the event. So a series can forget the methods of unloaded classes. The method's name and
 * file follow its lines.
 */
#define AGENT_METHOD_LIFE_NS 2000000000ULL

struct agent_method {
	struct jitprof_record record;
	u64 id;
	u32 size; /* of the bytecode; 0 for a native method */
	u32 nr_lines;
	struct agent_line lines[]; /* in any order */
};

/* The frames, innermost first, are followed by the signature of the object's class. */
struct agent_event {
	struct jitprof_record record;
	u64 value; /* the object's size; for a monitor, the thread's Java id */
	u32 tid;
	u16 depth;
	u16 is_cut;
	struct agent_frame frames[];
};

#endif
