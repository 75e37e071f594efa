/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_ABANDONED_H
#define JITPROF_PRELOAD_ABANDONED_H

#include <stdbool.h>

/* A jitdump is abandoned once the recording has ended; see file_is_abandoned(). */

/* Returns a new file that is abandoned from the start, for a runtime that insists on a dump. */
int create_abandoned(void);
/* Makes @fd a descriptor of /dev/null. Returns whether that has worked. */
bool discard_writes(int fd);
/* If the file of @fd is abandoned, empties the file, discards all later writes, and returns true. */
bool silence_if_abandoned(int fd);

#endif /* JITPROF_PRELOAD_ABANDONED_H */
