/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_SELF_SWITCH_H
#define JITPROF_PRELOAD_SELF_SWITCH_H

#include "runtime/switch.h"

/*
 * Switches on the runtime that this process is, if that runtime has an in-process switch; see
 * runtime/switch.h. That is decided once, before main().
 */

/* Whether this process is the runtime @id, whether or not that has been switched on. */
bool self_is_runtime(enum runtime_id id);
/* Returns the switch that has been turned on in this process, or NULL. */
const struct in_process_switch *self_switch(void);
/* Returns whether the program may open @path with fopen(). */
bool self_switch_allows_file(const char *path);

#endif /* JITPROF_PRELOAD_SELF_SWITCH_H */
