/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_CHANNEL_H
#define JITPROF_RUNTIME_DOTNET_CHANNEL_H

#include "process/proc.h"

/* The reader's end of a helper; see helper/helper.h. A zeroed channel has no helper. */

struct channel {
	pid_t helper; /* or 0, once the helper has been reaped */
	bool is_open; /* the next two are descriptors */
	int control;
	int spool;
	off_t taken; /* how much of the spool has been passed on */
	off_t mark; /* what @taken was at @mark_time */
	u64 mark_time;
};

/* Starts a helper with @argument. Returns an errno. */
int channel_open(struct channel *channel, const char *argument);
/* A helper that still runs is left to stop its sessions, unless @kills. */
void channel_close(struct channel *channel, bool kills);

/* Tells the helper to finish. */
void channel_dismiss(const struct channel *channel);
/*
 * Returns 1 when the helper says that it has a session, 0 when it has exited, and -1 at the
 * @deadline, by monotonic_ns().
 */
int channel_await(const struct channel *channel, u64 deadline);
/* Unlike the others, this function also works in a child of the reader. */
bool channel_has_hung_up(const struct channel *channel);
/* Reaps the helper, with waitpid()'s @options. Returns whether the helper is found to have failed. */
bool channel_reap(struct channel *channel, int options);

/* Passes on some of the helper's records. Returns whether there were any. */
bool channel_take(struct channel *channel, record_fn *take, void *context);
/* Frees the memory of the records that were passed on a while ago. */
void channel_trim(struct channel *channel);

#endif /* JITPROF_RUNTIME_DOTNET_CHANNEL_H */
