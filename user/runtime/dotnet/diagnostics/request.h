/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_DIAGNOSTICS_REQUEST_H
#define JITPROF_RUNTIME_DOTNET_DIAGNOSTICS_REQUEST_H

#include <glib.h>

#include "base/cursor.h"
#include "runtime/dotnet/diagnostics/socket.h"

/* One request on the diagnostics socket, and its reply. No function here waits. */

/* The low byte is a set of commands, and the high byte a command in that set. */
enum command {
	COMMAND_STOP_TRACING = 0x0102,
	COMMAND_COLLECT_TRACING_2 = 0x0302,
	COMMAND_COLLECT_TRACING_4 = 0x0502,
	COMMAND_PROCESS_INFO_2 = 0x0404,
};

struct request {
	int fd; /* or -1 */
	GByteArray *reply;
	/* These are set when the reply is whole. */
	bool is_answered;
	bool is_refused;
	struct cursor answer;
};

#define REQUEST_NONE ((struct request){ -1 })

int request_send(struct request *request, const struct diagnostics *target,
		 enum command command, const void *payload, size_t size);
/* Reads what has arrived of the reply, and nothing that follows the reply. */
int request_read(struct request *request);
void request_close(struct request *request);

/*
 * Returns the major version in the reply to COMMAND_PROCESS_INFO_2, or 0 if there is none. Runtimes
 * before .NET 6 refuse that command.
 */
u32 request_version(const struct request *request);

#endif /* JITPROF_RUNTIME_DOTNET_DIAGNOSTICS_REQUEST_H */
