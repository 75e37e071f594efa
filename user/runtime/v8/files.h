/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_FILES_H
#define JITPROF_RUNTIME_V8_FILES_H

#include <glib.h>

#include "base/types.h"

/*
 * Once switched on, V8 drops its dump and a log in its working directory, and
 * NODE_OPTIONS has no way to send them elsewhere. The preloaded library has;
 * without it, they are removed afterwards.
 */

bool node_wrote_dump(int fd);
/* The names of the logs of @pid in the directory of @dir that nobody has asked for so far. */
GPtrArray *node_list_logs(int dir, u32 pid);

#endif
