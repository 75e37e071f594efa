/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_NETTRACE_STREAM_H
#define JITPROF_FORMAT_NETTRACE_STREAM_H

#include "base/cursor.h"

/*
 * Reads nettrace, versions 4 and 5, as it arrives. That is the format in which .NET's EventPipe
 * sends events. The parser knows no particular event.
 *
 * Times are nanoseconds of the writer's monotonic clock. Each thread's events are in order, but
 * those of different threads are not.
 */

struct nettrace_event {
	const char *provider;
	u32 id; /* within the provider */
	u32 version; /* later versions add fields at the end */
	u64 time;
	u64 thread; /* as the writer's pid namespace numbers it */
	struct cursor payload; /* these two last only for the call */
	struct cursor
		stack; /* return addresses, innermost first, and not aligned */
};

/* All functions are required. */
struct nettrace_ops {
	/* The trace began at @time. This call is the first. */
	void (*begin)(void *context, u64 time);
	void (*event)(void *context, const struct nettrace_event *event);
	/* No event from before @time will follow. */
	void (*complete)(void *context, u64 time);
	/* The writer has dropped events between the two times. */
	void (*lost)(void *context, u64 since, u64 until);
	bool wants_stacks; /* otherwise each event's stack is empty */
};

struct nettrace;

struct nettrace *nettrace_create(const struct nettrace_ops *ops, void *context);
void nettrace_destroy(struct nettrace *trace);

/* Takes the next bytes, which may end anywhere. After a failure, only destroy the parser. */
int nettrace_feed(struct nettrace *trace, const void *bytes, size_t size);
/* Whether the mark that ends a whole trace has come. */
bool nettrace_has_ended(const struct nettrace *trace);

/*
 * Takes a field of UTF-16 that ends in a NUL. Returns it as UTF-8, to be freed with g_free(); or
 * NULL if the field does not end.
 */
char *nettrace_take_text(struct cursor *fields);
/* Returns false if the field does not end. */
bool nettrace_skip_text(struct cursor *fields);

#endif /* JITPROF_FORMAT_NETTRACE_STREAM_H */
