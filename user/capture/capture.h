/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_CAPTURE_H
#define JITPROF_CAPTURE_CAPTURE_H

#include "capture/codefiles/leftovers.h"
#include "capture/switched.h"
#include "journal/writer.h"
#include "runtime/hotspot/jvms.h"
#include "source/source.h"

/*
 * The first half of the reader: drains a source and the process events, merges
 * them by time, and appends them to the journal with all that may vanish.
 */
struct capture;

struct capture_options {
	const struct target *target;
	const GArray *counters;
	u64 period; /* of those that are clocks */
	pid_t command; /* the process that we started, or 0 */
	char **switched_on; /* its arguments, if we switched its runtimes on */
	unsigned int signs; /* of its start; see process/exec/signs.h */
	struct switched *switched;
	struct jvms *jvms; /* or NULL, to leave them alone */
	bool preloaded; /* the command got the preloaded library */
	bool rotates;
	int ledger; /* see process/ledger.h */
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
/* Last of all, also after a failure: removes the files that runtimes write for us. */
void capture_abandon_files(struct capture *capture,
			   struct leftovers *leftovers);

/*
 * A seam ends one journal and begins the next at the same time. capture_rotation_time() tells how
 * long after the first start that would be, or gives 0 if there can be none yet.
 *
 * capture_rotate() returns as fork() does. The parent goes on with the same writer, into the file
 * of @next, which it takes over. The child has the ended journal and no counters, and calls
 * capture_end_at_rotation() to write the last records.
 */
u64 capture_rotation_time(struct capture *capture);
pid_t capture_rotate(struct capture *capture, struct journal_writer *next);
void capture_end_at_rotation(struct capture *capture);
const struct processes *capture_processes(const struct capture *capture);

struct capture_counts capture_counts(const struct capture *capture);

#endif /* JITPROF_CAPTURE_CAPTURE_H */
