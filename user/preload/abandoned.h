/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_ABANDONED_H
#define JITPROF_PRELOAD_ABANDONED_H

#include <stdbool.h>

/*
 * A runtime goes on writing its jitdump when the recording is over. If the reader has abandoned the
 * file of @fd, this sends all further writes to /dev/null, and returns true.
 */
bool silence_if_abandoned(int fd);

#endif
