/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_NODE_H
#define JITPROF_LAUNCH_NODE_H

#include "common/types.h"

/*
 * Once switched on, V8 drops its dump and a log in its working directory, and
 * NODE_OPTIONS has no way to send them elsewhere. The preloaded library has;
 * without it, they are removed afterwards.
 */

bool node_can_write_here(void);
bool node_wrote_dump(int fd);
void node_remove_logs(int dir, u32 pid);

#endif
