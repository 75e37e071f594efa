/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_SIGHTINGS_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_SIGHTINGS_H

#include "journal/writer.h"
#include "runtime/hotspot/frames/blobs.h"
#include "runtime/hotspot/frames/sources.h"
#include "runtime/hotspot/frames/stubs.h"

/* Describes the blobs that samples are in to the journal, so that a JVM needs no agent. */

struct sightings {
	struct blobs *blobs;
	struct journal_writer *journal;
	u32 pid;
	struct source_methods methods;
	struct stubs stubs;
	u32 precision_flags; /* JITPROF_CODE_APPROXIMATE, or 0 */
	bool has_complained; /* of tables that make no sense, in this journal */
	bool has_jvmci; /* another compiler has taken the place of C2 */
};

void sightings_init(struct sightings *sightings, struct blobs *blobs,
		    const struct variables *variables, u32 pid,
		    struct journal_writer *journal);
void sightings_exit(struct sightings *sightings);
/* Call this function once the JVM runs Java code. */
void sightings_begin(struct sightings *sightings);

/*
 * Returns the address to give to a frame at @addr in @blob. The address is marked with
 * JOURNAL_SIGHTED if @blob is shown to be the code that the sample at hand was in.
 */
u64 sightings_mark(struct sightings *sightings, const struct blob *blob,
		   u64 addr);

#endif
