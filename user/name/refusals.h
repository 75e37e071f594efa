/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_REFUSALS_H
#define JITPROF_NAME_REFUSALS_H

#include "name/recording.h"

/*
 * Finds the events that only a runtime can give, and that none of the recording's has given. Such an event
 * would look like a program that has no allocations or no contention. So it goes into the recording's
 * refusals, and leaves the profile unless it is the last. Call this function before any sample is named.
 */
void refusals_find(struct recording *recording, GPtrArray *tags);

#endif
