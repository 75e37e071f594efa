/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_PROGRESS_H
#define JITPROF_BASE_PROGRESS_H

#include "base/types.h"

/* The progress line, which is shown while a recording runs and while it is being closed. */

void progress_show(u64 elapsed, u64 samples, u64 lost);
void progress_clear(void);

/*
 * Closing may take long, so a thread shows the current stage, even without a terminal. Call
 * progress_stop() before forking, and before printing anything else.
 */
void progress_set_stage(const char *stage);
void progress_set_file(const char *name);
void progress_stop(void);
/* Erases the terminal's whole line. A killed child leaves a progress line of unknown width. */
void progress_erase(void);

#endif /* JITPROF_BASE_PROGRESS_H */
