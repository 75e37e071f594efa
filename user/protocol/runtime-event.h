/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_RUNTIME_EVENT_H
#define JITPROF_PROTOCOL_RUNTIME_EVENT_H

#include <linux/jitprof.h>

#include "base/types.h"

/*
 * What only a runtime knows, such as its collections and deoptimizations, in one form for all runtimes.
 * Such a record is in the journal or in an agent's log, and may change only as the journal's format may.
 */

/* The reader sets this variable for its command if -e names jit. */
#define RUNTIME_EVENTS_VARIABLE "JITPROF_RUNTIME_EVENTS"

/* The groups of events that a runtime may or may not give. */
#define TOPIC_COLLECTIONS (1U << 0)
#define TOPIC_SAFEPOINTS (1U << 1)
#define TOPIC_COMPILATIONS (1U << 2)
#define TOPIC_DEOPTS (1U << 3)
#define TOPIC_INLINING (1U << 4)
#define NR_TOPICS 5

/* Each comment says what the record's id and texts are. A method's name is one that code is announced under. */
enum runtime_event_kind {
	/* No event of @topics is missing from this time. A duration of ~0 lasts as long as the process. */
	RUNTIME_WATCH,
	/* The events of @topics are missing for the reason, which has a cure after a semicolon. */
	RUNTIME_REFUSAL,
	/* The subject is the collector, and the reason is the cause. The id is the runtime's own number. */
	RUNTIME_COLLECTION,
	/* The collection with this id has stopped the program. The subject names the pause. */
	RUNTIME_COLLECTION_PAUSE,
	/* The runtime has stopped the program for the subject, which may be a collection's pause. */
	RUNTIME_SAFEPOINT,
	/* The subject collects young objects, and the object collects old ones. */
	RUNTIME_COLLECTORS,
	/* The subject is the method, and the detail is the compiler. Only a failure has a reason. */
	RUNTIME_COMPILATION,
	/* The code of the compilation with this id is at an address. */
	RUNTIME_PLACEMENT,
	/*
	 * The code of the compilation with this id, or else the code at the address, was left for the reason.
	 * That happened in the method that is the subject, at the instruction that is the object; or, without
	 * a subject, in the script that is the object. The detail says what became of the code.
	 */
	RUNTIME_DEOPT,
	/* In the compilation with this id, the subject calls the object, which was inlined or not for the reason. */
	RUNTIME_INLINING,
	NR_RUNTIME_EVENT_KINDS
};

/* Such an event is about its own time alone. The other kinds tell of what holds from their time on. */
static inline bool runtime_kind_is_momentary(enum runtime_event_kind kind)
{
	return kind == RUNTIME_COLLECTION || kind == RUNTIME_COLLECTION_PAUSE ||
	       kind == RUNTIME_SAFEPOINT || kind == RUNTIME_DEOPT;
}

#define RUNTIME_ONE_THREAD \
	(1U << 0) /* the pause stops only the event's thread */
#define RUNTIME_OSR (1U << 1) /* the code is entered in the middle of a loop */
#define RUNTIME_SUCCEEDED (1U << 2) /* the call was inlined */
/* The deoptimization is a step between tiers, and no assumption has failed. */
#define RUNTIME_ROUTINE (1U << 3)
#define RUNTIME_CODE_STAYS (1U << 4) /* the deoptimized code is used again */
#define RUNTIME_IN_INLINED \
	(1U << 5) /* the script's place is in an inlined function */
#define RUNTIME_NO_BYTECODE_INDEX (1U << 6)
/* The call's target was not known, so the object is only the method that the source names. */
#define RUNTIME_VIRTUAL (1U << 7)
#define RUNTIME_PASSING \
	(1U << 8) /* the refusal is only for the end of one journal */

/* The texts follow the record in this order. Each ends in a NUL, and the last ones may be missing. */
enum runtime_text {
	RUNTIME_SUBJECT,
	RUNTIME_OBJECT,
	RUNTIME_REASON,
	RUNTIME_DETAIL,
	NR_RUNTIME_TEXTS
};

/* A number that the runtime does not tell is 0. Durations are in nanoseconds, and sizes in bytes. */
union runtime_numbers {
	u64 topics;
	struct {
		u64 paused;
		u64 longest_pause;
		u64 used_before;
		u64 used_after;
		u64 heap_size;
	} collection;
	struct {
		u64 stopping; /* how long the threads took to stop */
		u64 working; /* how long the subject took after that */
		u64 threads;
	} safepoint;
	struct {
		u64 parallel_threads;
		u64 concurrent_threads;
	} collectors;
	struct {
		u64 addr;
		u64 size;
		u64 level; /* the runtime's number for the tier */
		u64 inlined_bytecode;
	} code;
	struct {
		u64 addr; /* as in @code */
		u32 line;
		u32 column;
		u32 bytecode_index;
	} site;
};

/* The tid is the one that the process sees, or 0. In an agent's log, so is the time, and the pid is 0. */
struct runtime_event_record {
	struct jitprof_record record;
	u32 pid;
	u32 tid;
	u32 kind;
	u32 flags;
	u64 duration;
	u64 id;
	union runtime_numbers numbers;
};

#endif
