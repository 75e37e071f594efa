/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_FRAMES_H
#define JITPROF_NAME_FRAMES_FRAMES_H

#include "name/frames/code-frames.h"
#include "name/quality/quality.h"

/* Turns an address into a frame. */
struct namer;

struct named {
	struct window valid; /* the times for which the rest is so */
	const struct frame *frame;
	const struct inlined *caller; /* that it is inlined into, or NULL */
	/* The code or mapped file that it is in, or NULL */
	const struct span *span;
	enum flaw flaw : 8; /* why it has no name */
	bool is_code; /* and not a file */
	bool is_root; /* threads begin in this function */
	bool is_listed; /* the name is from a perf map */
	bool is_contested; /* which has another for the address */
	bool hides_caller; /* from frame pointers, which lead to its own function's older frame */
	bool is_early; /* its code was loaded a moment later */
};

struct namer *namer_create(struct profile *profile, u32 naming, size_t samples);
void namer_destroy(struct namer *namer);

void namer_apply(struct namer *namer, const struct jitprof_record *record);
const struct frame *namer_name_state(struct namer *namer,
				     enum thread_state state);

/* Returns the unknown frame that replaces a hidden caller. */
struct named namer_name_hidden(struct namer *namer);
/* @space is NULL for the kernel. The result lasts until the next call. */
const struct named *namer_name(struct namer *namer, struct space *space,
			       u64 addr, u64 time);
/* For speed, call this for all of a stack's addresses before naming the first. */
void namer_expect(const struct namer *namer, const struct space *space,
		  u64 addr);

#endif /* JITPROF_NAME_FRAMES_FRAMES_H */
