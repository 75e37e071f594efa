/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_BLOBS_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_BLOBS_H

#include <glib.h>

#include "runtime/hotspot/frames/freeing.h"
#include "runtime/hotspot/frames/unloading.h"
#include "runtime/hotspot/vm/heaps.h"
#include "unwind/way-out.h"

/*
 * A cache of copies of the blobs that stacks have led to. A blob is one piece of code in the JVM's
 * code cache. A round is the unwinding of one batch of samples.
 */

enum blob_kind {
	BLOB_STUB,
	BLOB_METHOD,
	BLOB_INTERPRETER,
	BLOB_DISPATCH, /* chooses the method for compiled code's call, and jumps on to it */
	BLOB_ADAPTER, /* between interpreted and compiled code; it moves the return address */
	BLOB_SAFEPOINT, /* its caller did not call it, but was stopped */
	BLOB_REWRITER, /* drops or rebuilds frames, for an exception or to deoptimize */
	BLOB_CONTINUATION, /* stands for the frames that a virtual thread has on the heap */
	BLOB_UPCALL, /* through which foreign code calls a method */
};

/* How many bytes of a copy may be read before and after any address in the blob's code. */
#define BLOB_MARGIN 16

/* This struct has no padding, and is compared with memcmp(). */
struct blob_header {
	u64 start; /* of its code */
	u64 end;
	u64 name;
	u64 compile_id;
	u64 frame_size; /* in words, with the return address; or 0 */
	/* Where the prologue ends, or @start if that is unknown */
	u64 frame_complete;
	/*
	 * In a frame that is to be deoptimized, one of these handlers replaces the return address.
	 */
	u64 deopt_handlers[2];
	/* The offset in such a frame of the real return address */
	u64 original_pc;
};

struct blob {
	struct blob_header header;
	u64 addr;
	enum blob_kind kind;
	bool has_stubs; /* the blob holds several routines, each with a name of its own */
	u64 checked; /* the last round in which the copy was checked */
	/* A sample before this time may be of other code at the same address; or 0 */
	u64 since;
	/* The blob is shown to have been at its address since this time */
	u64 certain_since;
	bool is_confirmed; /* it was still there in the round @checked */
	/* The time of its sighting in this journal, or TIME_NEVER; see sightings.h */
	u64 sighted;
	bool is_described; /* the blob was read for that sighting */
	bool has_name; /* and the reading succeeded */
	GHashTable *ways_out; /* by address; NULL until one is asked for */
	u8 code[];
};

struct blobs {
	const struct hotspot *vm;
	struct unloading *unloading;
	struct freeing *freeing;
	u64 time; /* of the sample at hand */
	GTree *by_range;
	size_t size;
	u64 round;
	/* When a blob of the previous round was last found to have gone */
	u64 last_change;
	bool *has_given_up; /* NULL unless this is part of a view; see create_view() in reader.c */
};

void blobs_init(struct blobs *blobs, struct unloading *unloading,
		struct freeing *freeing);
void blobs_exit(struct blobs *blobs);
/* For a new journal, which has to be told of each compiled method again. */
void blobs_begin_journal(struct blobs *blobs);

/* From now on, each copy is compared with the JVM again before it is used. */
void blobs_next_round(struct blobs *blobs);
/*
 * Returns NULL if @addr has no code, or if the code may be newer than the sample. The blob is valid
 * until the next round.
 */
const struct blob *blobs_at(struct blobs *blobs, u64 addr);

/*
 * Returns how the code returns from the instruction of @frame, which is in @blob. The result is
 * valid as long as @blob.
 */
const struct way_out *blob_way_out(const struct blobs *blobs,
				   const struct blob *blob,
				   const struct unwind_frame *frame);

/* Whether code has been freed since the sample at hand, or may have been. */
static inline bool blobs_have_changed(const struct blobs *blobs)
{
	return MAX(blobs->last_change, blobs->unloading->last_seen) >
	       blobs->time;
}

static inline bool blob_is_java(const struct blob *blob)
{
	return blob->kind == BLOB_METHOD || blob->kind == BLOB_INTERPRETER;
}

static inline const u8 *blob_code_at(const struct blob *blob, u64 addr)
{
	return blob->code + BLOB_MARGIN + (addr - blob->header.start);
}

#endif
