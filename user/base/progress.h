/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_PROGRESS_H
#define JITPROF_BASE_PROGRESS_H

#include "base/types.h"

void progress_show(u64 elapsed, u64 samples, u64 lost);
void progress_clear(void);

/*
 * Closing may take long, so a thread shows how far it is, also where there is no terminal.
 * Stop that before forking, and before printing anything else.
 */
void progress_close(const char *stage);
void progress_close_file(const char *name);
void progress_stop(void);
/* After a child has been killed, whose line we do not know. */
void progress_erase(void);

#endif /* JITPROF_BASE_PROGRESS_H */
