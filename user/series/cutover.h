/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_CUTOVER_H
#define JITPROF_SERIES_CUTOVER_H

#include "capture/capture.h"

/* A cutover ends one journal and begins the next at the same instant, while sampling goes on. */

/*
 * Returns the time that a cutover would have now, counted from the start of the first journal; or
 * 0 if a cutover is not yet possible.
 */
u64 cutover_time(struct capture *capture);

/*
 * Returns as fork() does. The parent goes on with the same writer, but into the file of @next,
 * which the parent takes over. The child has the ended journal and no counters.
 */
pid_t cutover_fork(struct capture *capture, struct journal_writer *next);

/* In the child: writes the last records. Returns the processes that the next journal begins with. */
const struct processes *cutover_end_journal(struct capture *capture);

#endif /* JITPROF_SERIES_CUTOVER_H */
