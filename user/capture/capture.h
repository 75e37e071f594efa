/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_CAPTURE_H
#define JITPROF_CAPTURE_CAPTURE_H

#include "capture/codefiles/leftovers.h"
#include "capture/scripts/owners.h"
#include "capture/switched/switched.h"
#include "journal/writer.h"
#include "runtime/live.h"
#include "source/source.h"

/*
 * The first half of the reader. It drains the samples' source and the process events, merges them
 * by time, and appends them to the journal, together with the symbols and code files that may be
 * gone later.
 */
struct capture;

struct capture_options {
	const struct target *target;
	const GArray *counters;
	u64 period; /* of the counters that are clocks */
	pid_t command; /* the process that we started, or 0 */
	struct switched *switched;
	struct live_runtimes *live;
	struct script_owners
		*script_owners; /* capture adds to them, for closing */
	const char *outputs; /* the list that --write gave, or NULL */
	u32 max_threads; /* that unwind at once */
	bool preloaded; /* the command got the preloaded library */
	bool rotates;
};

struct capture_counts {
	u64 samples;
	u64 lost;
};

int capture_start(struct source *source, const struct capture_options *options,
		  struct capture **ret);
void capture_destroy(struct capture *capture);

int capture_begin_journal(struct capture *capture,
			  struct journal_writer *journal, struct spools spools);
int capture_step(struct capture *capture, int timeout_ms);
int capture_finish(struct capture *capture);
/*
 * Call this function last, also after a failure. It removes the files that runtimes write for us.
 */
void capture_abandon_files(struct capture *capture,
			   struct leftovers *leftovers);

struct capture_counts capture_counts(const struct capture *capture);

#endif /* JITPROF_CAPTURE_CAPTURE_H */
