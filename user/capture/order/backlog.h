/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_ORDER_BACKLOG_H
#define JITPROF_CAPTURE_ORDER_BACKLOG_H

#include "process/proc.h"

/*
 * Records that have left the rings, and wait for a busy reader. Copies of stacks take most of their
 * memory and of the reader's time, so a backlog that grows too large gives up copies to keep the
 * samples. Past its room it keeps only the innermost part of each new copy, and later only the
 * registers. A sample that has lost bytes gets JOURNAL_SAMPLE_SHORTENED.
 */
struct backlog {
	u8 *records; /* a mapping of @size bytes, or NULL */
	size_t size;
	size_t used;
	size_t touched; /* so many bytes may have memory behind them */
	size_t room; /* the bytes up to which records are kept as they are */
};

#define BACKLOG_SHORT_COPY 1024

/* Returns a fitting room for a machine with @cpus. */
size_t backlog_room_for(u32 cpus);
void backlog_init(struct backlog *backlog, size_t room);
void backlog_exit(struct backlog *backlog);
/*
 * Takes the addresses for a full backlog now, though not its memory. Growing later needs the lock on
 * the process's mappings, which another thread may hold while it waits for a CPU.
 */
void backlog_reserve(struct backlog *backlog);

/* This is a record_fn. It takes the record even if the backlog is full. */
void backlog_add(void *backlog, struct jitprof_record *record);
bool backlog_is_full(const struct backlog *backlog);
void backlog_swap(struct backlog *a, struct backlog *b);
/* Emits the records in the order in which they were added. */
void backlog_for_each(const struct backlog *backlog, record_fn *emit,
		      void *context);
void backlog_clear(struct backlog *backlog);

static inline bool backlog_is_empty(const struct backlog *backlog)
{
	return !backlog->used;
}

#endif /* JITPROF_CAPTURE_ORDER_BACKLOG_H */
