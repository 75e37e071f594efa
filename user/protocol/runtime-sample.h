/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_RUNTIME_SAMPLE_H
#define JITPROF_PROTOCOL_RUNTIME_SAMPLE_H

#include <linux/jitprof.h>

#include "base/types.h"

/*
 * The samples that only a runtime can take: allocations, waits for locks, and the waits of virtual threads.
 * The same record is in an agent's log and in the journal. In a log, its time is the process's own, and its
 * pid is 0.
 */

/* The events that such samples are for */
#define SAMPLED_ALLOC (1U << 0)
#define SAMPLED_LOCK (1U << 1)
#define SAMPLED_LIVE (1U << 2)
#define SAMPLED_WAITS (1U << 3) /* wall and off-cpu */

enum runtime_sample_kind {
	/* The process gives the events in @amount. The text says why it does not give others that it was asked for. */
	SAMPLE_SOURCE = 1,
	/* @amount is the object's size. With a @key, the object is watched, and the record's end is its death. */
	SAMPLE_ALLOCATION,
	/* A collection has examined the objects that were allocated at least @amount before the record's time. */
	SAMPLE_EXAMINED,

	/* These three are waits. @amount is the duration, or TIME_NEVER if another record will end the wait. */
	SAMPLE_MONITOR,
	SAMPLE_PARK, /* the thread is parked on an object, which may be a lock */
	SAMPLE_UNMOUNT, /* a virtual thread has left its carrier; it is parked on an object if it has a class */

	/*
	 * Short parks were recorded for @amount from the record's time on. Those that ended then also stand for those
	 * that ended in the @interval before that time.
	 */
	SAMPLE_WINDOW,
	NR_SAMPLE_KINDS
};

/* The record ends the one that has the same kind and @key. It has no frames and no class. */
#define SAMPLE_ENDS (1U << 0)
/* With SAMPLE_ENDS: the other record was no wait after all. */
#define SAMPLE_VOID (1U << 1)
#define SAMPLE_CUT (1U << 2)
/* The frames are return addresses, the class is a plain name, and the tids are the reader's. */
#define SAMPLE_MACHINE_CODE (1U << 3)
/* The wait is that of a virtual thread, whose carrier is unknown or none. */
#define SAMPLE_VIRTUAL (1U << 4)

/* A park is short below this many nanoseconds. */
#define SAMPLE_SHORT_PARK 10000000

#define SAMPLE_NO_TIMEOUT INT64_MIN

struct sampled_lock {
	u64 address;
	s64 timeout; /* of a park, in nanoseconds */
	/* The thread that had the lock when the wait began, by one of these two; both may be 0 */
	u64 owner_id; /* the runtime's */
	u32 owner_tid;
	u32 reserved;
};

/* A frame of bytecode. The method has a struct agent_method. */
struct agent_frame {
	u64 method;
	s64 bytecode_index;
};

#define SAMPLE_FRAMES_MAX 2048

/* The frames, innermost first, are followed by the signature of the object's class, or by the text. */
struct runtime_sample_record {
	struct jitprof_record record;
	u32 pid;
	u32 tid;
	u16 kind;
	u16 flags;
	u32 depth;
	u64 key;
	u64 amount;
	union {
		/* Of an allocation: the mean distance between samples, or 0 if @amount is all that it stands for */
		u64 interval;
		struct sampled_lock lock;
	};
	u64 frames[]; /* each is a struct agent_frame, or an address */
};

static inline bool runtime_sample_is_wait(
	const struct runtime_sample_record *sample)
{
	return sample->kind >= SAMPLE_MONITOR && sample->kind <= SAMPLE_UNMOUNT;
}

static inline size_t runtime_sample_frames_size(
	const struct runtime_sample_record *sample)
{
	return sample->depth * (sample->flags & SAMPLE_MACHINE_CODE ?
					sizeof(u64) :
					sizeof(struct agent_frame));
}

static inline const char *runtime_sample_text(
	const struct runtime_sample_record *sample)
{
	return (const char *)sample->frames +
	       runtime_sample_frames_size(sample);
}

#endif
