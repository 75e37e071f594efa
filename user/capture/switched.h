/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_SWITCHED_H
#define JITPROF_CAPTURE_SWITCHED_H

#include "journal/writer.h"
#include "process/processes.h"
#include "runtime/runtime.h"

/* What has become of the runtimes that the command has started, as sets of rows of their table. */
struct switched {
	u32 on; /* by us */
	u32 told; /* the user has heard of their cost */
	u32 off; /* this journal says that they were left off */
};

/* @process has turned out to be a runtime. */
void switched_note(struct switched *switched, const struct process *process,
		   struct journal_writer *journal);
/* For a new journal. */
void switched_renew(struct switched *switched,
		    const struct processes *processes,
		    struct journal_writer *journal);

/* Prints what switching @runtime on costs, unless that has been done. */
void switched_tell_cost(struct switched *switched,
			const struct runtime *runtime);
/* For a command that has failed: prints how switching on may have been the cause. */
void switched_tell_caveats(const struct switched *switched);

#endif
