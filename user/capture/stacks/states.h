/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_STACKS_STATES_H
#define JITPROF_CAPTURE_STACKS_STATES_H

#include "base/crew.h"
#include "capture/stacks/disk-queue.h"
#include "unwind/frame-reader.h"
#include "unwind/generated.h"
#include "unwind/sites.h"

/* What unwinding knows of a process that has been sampled, or that generates code. */
struct unwind_state {
	struct generated *generated;
	/* Owned by the process's runtime; or NULL */
	struct frame_reader *reader;
	bool is_written_late; /* its jitdump gets records after their code has begun to run */
	struct disk_queue waiting;
	/* A cache for each thread that walks the process's stacks at the same time; or NULL */
	struct sites *sites[CREW_MAX];

	/* For lookahead.c: the last window with a sample of the process, and that sample's job */
	u64 window;
	u32 last_job;
};

/* Returns a table of states by pid. */
GHashTable *unwind_states_create(void);
struct unwind_state *unwind_states_find(GHashTable *states, u32 pid);
/* Takes over @generated. */
void unwind_states_add(GHashTable *states, u32 pid,
		       struct generated *generated);
/* Adds the state if it is missing. */
struct unwind_state *unwind_states_get(GHashTable *states, u32 pid);

#endif /* JITPROF_CAPTURE_STACKS_STATES_H */
