/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_NODE_H
#define JITPROF_LAUNCH_NODE_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Switching on Node's jitdump. V8 then drops that and a log in its working
 * directory, and NODE_OPTIONS has no way to send them elsewhere. The preloaded
 * library has; without it, they are removed afterwards.
 */

bool node_runs(const char *path);
bool node_switch_on(bool preloaded, char ***env);

bool node_process_wants_dump(pid_t pid);
bool node_remove_dump(const char *path, int fd);
void node_remove_logs(const char *dump_path);

#endif /* JITPROF_LAUNCH_NODE_H */
