/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_JVM_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_JVM_H

#include "runtime/hotspot/frames/blobs.h"
#include "runtime/hotspot/frames/methods.h"
#include "runtime/hotspot/frames/sightings.h"
#include "runtime/hotspot/frames/virtual-threads.h"
#include "unwind/frame-reader.h"

/*
 * The state for unwinding the stacks of one HotSpot JVM, whose memory the reader reads from
 * outside.
 */
struct jvm_frames {
	struct frame_reader reader;
	struct hotspot vm;
	struct unloading unloading;
	struct freeing freeing;
	struct blobs blobs;
	struct methods methods;
	struct sightings sightings;
	struct variables variables;
	struct virtual_threads virtual_threads;
	struct jvm_history early; /* from before sampling began, or all zeros */
	/* Of the frame from which the last step was taken, or 0 if that frame was not complete */
	u64 callee_sp;
	u64 call_stub_return; /* where Java returns to the JVM's own code */

	int library; /* libjvm.so, or -1 */
	u64 probe; /* a file offset in the middle of libjvm.so's code */
	u64 probe_addr; /* the address at which @probe is mapped */
	u64 code_size;
	int error; /* the errno of opening the JVM's memory */
	bool tried;
	bool is_usable;
	bool has_failed; /* the tables were tried, and give no names of compiled methods */
};

/* @map is of libjvm.so, and @library a descriptor of that file, or -1. */
struct jvm_frames *jvm_frames_create(const struct journal_mmap *map,
				     int library,
				     struct journal_writer *journal);
void jvm_frames_destroy(struct jvm_frames *jvm);
/* Reads the JVM's tables, unless that has been tried. If it fails, the journal says why. */
void jvm_frames_prepare(struct jvm_frames *jvm, u64 time);
/* Whether @addr, which is in anonymous memory, is in the code cache. Without the tables, no address is. */
bool jvm_frames_have(struct jvm_frames *jvm, u64 addr, u64 time);

bool jvm_frames_are_gone(const struct jvm_frames *jvm);

static inline bool jvm_frames_is_own_code(const struct jvm_frames *jvm,
					  u64 addr)
{
	return addr - (jvm->probe_addr - jvm->code_size / 2) < jvm->code_size;
}

#endif
