/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_DIAGNOSTICS_SOCKET_H
#define JITPROF_RUNTIME_DOTNET_DIAGNOSTICS_SOCKET_H

#include "process/view.h"

/* Finds the socket on which a .NET process listens for tools, and connects to it. */

struct diagnostics {
	pid_t pid;
	struct view view;
	int handle; /* an O_PATH descriptor of the socket's file, or -1 */
};

/* Call diagnostics_exit() even after a failure. */
int diagnostics_init(struct diagnostics *target, pid_t pid);
void diagnostics_exit(struct diagnostics *target);

int diagnostics_find_socket(struct diagnostics *target);
/* Returns a descriptor that does not block. Each request needs a connection of its own. */
int diagnostics_connect(const struct diagnostics *target);

#endif /* JITPROF_RUNTIME_DOTNET_DIAGNOSTICS_SOCKET_H */
