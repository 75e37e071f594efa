/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_STACKS_WALKER_H
#define JITPROF_CAPTURE_STACKS_WALKER_H

#include "capture/images/images.h"
#include "capture/stacks/states.h"

/*
 * Shows a live process to a walk: its mappings, their unwind rules, and its code. A walker has the
 * caches of one thread. Several walkers may work at once, while no process changes.
 */
struct walker;

struct walk_order {
	const struct process *process;
	const struct jitprof_sample_record *sample;
	/* Its generated code has been advanced to the sample's time. */
	struct unwind_state *state;
	u32 sites; /* which of the state's caches to use; no other walk may be using it */
	struct frame_reader *reader; /* the state's, a view of that, or NULL */
	struct journal_writer
		*journal; /* for what a reader has to say of the frames */
	u64 batch; /* counts the drains, from 1 */
};

/* Without @reads_memory, code comes only from files and from announcements. */
struct walker *walker_create(struct images *images, bool reads_memory);
void walker_destroy(struct walker *walker);
/* @ret has room for SAMPLE_SIZE_MAX bytes. */
void walker_walk(struct walker *walker, const struct walk_order *order,
		 struct jitprof_sample_record *ret);

#endif /* JITPROF_CAPTURE_STACKS_WALKER_H */
