/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_FRAMES_H
#define JITPROF_NAME_FRAMES_FRAMES_H

#include "name/frames/code-frames.h"
#include "name/quality/quality.h"

/* Turns an address of a process or of the kernel into a frame, and caches the results. */
struct namer;
struct symbol;

struct named {
	struct window valid; /* the times for which the other members hold */
	const struct frame *frame;
	/* The frame that @frame is inlined into, or NULL */
	const struct inlined *caller;
	/* The code or the mapped file that contains the address, or NULL */
	const struct span *span;
	enum flaw flaw : 8; /* why the frame has no name */
	bool is_code; /* @span is code, and not a file */
	bool is_root; /* threads begin in this function */
	bool is_listed; /* the name is from a perf map */
	/* The perf map has another name for the address too */
	bool is_contested;
	/* Frame pointers skip the caller, and lead to an older frame of the same function */
	bool hides_caller;
	bool is_unread : 1; /* unwinding lacked its instructions, so its callers may be wrong */
	bool is_unconfirmed : 1; /* its jitdump had broken off before the sample */
	bool is_early : 1; /* its code was loaded a moment later */
};

struct namer *namer_create(struct profile *profile, u32 naming, size_t samples);
void namer_destroy(struct namer *namer);

void namer_apply(struct namer *namer, const struct jitprof_record *record);
const struct frame *namer_name_state(struct namer *namer,
				     enum thread_state state);

/* Returns the unknown frame that replaces a hidden caller. */
struct named namer_name_hidden(struct namer *namer);
/*
 * @space is NULL for the kernel. @addr may be marked with JOURNAL_SIGHTED. The result lasts until
 * the next call.
 */
const struct named *namer_name(struct namer *namer, struct space *space,
			       u64 addr, u64 time);
/* Returns the recording's symbol for an offset in a file, or NULL. */
const struct symbol *namer_symbol(struct namer *namer, u32 image, u64 offset);
/* Returns the addresses of all processes that have been named, sorted. Needs NAMING_LIST_ADDRESSES. */
GArray *namer_addresses(const struct namer *namer);

#endif /* JITPROF_NAME_FRAMES_FRAMES_H */
