/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_DUMP_FOLLOWER_H
#define JITPROF_UNWIND_DUMP_FOLLOWER_H

#include "format/jitdump/pair/pairer.h"
#include "format/jitdump/stream.h"
#include "process/view.h"

/*
 * Follows a process's jitdump as it grows, and reports the process's code with
 * its unwind tables. Times are on the recording's clock, or 0 if they cannot be
 * converted yet.
 */

struct dump_follower_ops {
	/* An unwind record has come. It is not yet known which load will get it. */
	void (*table)(void *context, const struct code_unwind *table);
	/* A load, or a move if @moved_from is not 0. A move has no bytes and no table. */
	void (*code)(void *context, const struct code *code, u64 time,
		     u64 moved_from);
	/* The table of the code that was loaded at @addr is for other code. */
	void (*recall)(void *context, u64 addr);
	/* The dump cannot be read any further, and has been closed. */
	void (*broken)(void *context);
};

struct dump_follower {
	const struct dump_follower_ops *ops;
	void *context;
	int fd; /* or -1 */
	off_t offset;
	struct jitdump_stream dump;
	struct pairer pairer;

	s64 clock_offset;
	u32 pid; /* as the process knows it */
	u64 born;
	u32 author; /* the pid in the first load */
	bool is_heir; /* the process was forked after that load */
};

void dump_follower_init(struct dump_follower *follower,
			const struct dump_follower_ops *ops, void *context);
/* Follows the dump @fd from its start, in place of any other. @fd stays the caller's. */
void dump_follower_open(struct dump_follower *follower, int fd,
			const struct view *view);
void dump_follower_close(struct dump_follower *follower);
/* Reports the records that are new. Returns whether the dump has grown. */
bool dump_follower_read(struct dump_follower *follower);

static inline bool dump_follower_is_open(const struct dump_follower *follower)
{
	return follower->fd >= 0;
}

/* Whether the dump, as far as it has been read, ends where a record does. */
static inline bool dump_follower_is_between_records(
	const struct dump_follower *follower)
{
	return dump_follower_is_open(follower) &&
	       !jitdump_stream_unread(&follower->dump);
}

#endif /* JITPROF_UNWIND_DUMP_FOLLOWER_H */
