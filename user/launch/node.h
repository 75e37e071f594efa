/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_NODE_H
#define JITPROF_LAUNCH_NODE_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * Switching on Node's jitdump, and removing the files that this makes V8 drop
 * in the working directory: NODE_OPTIONS has no way to send them elsewhere.
 */

bool node_switch_on(char *const *argv, char ***env);
bool node_process_logs_itself(pid_t pid);

bool node_remove_dump(const char *path, int fd);
void node_remove_logs(const char *dump_path);

#endif /* JITPROF_LAUNCH_NODE_H */
