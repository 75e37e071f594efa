/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_DIAGNOSTICS_SESSION_H
#define JITPROF_RUNTIME_DOTNET_DIAGNOSTICS_SESSION_H

#include "format/nettrace/stream.h"
#include "runtime/dotnet/diagnostics/request.h"

/*
 * An EventPipe session: the runtime sends the chosen events on the connection that asked for them.
 * The runtime ends the session when it is told to, or when a write to the connection fails. No
 * function here waits; poll the descriptor of @start.
 */

struct session_options {
	u32 version; /* of the runtime */
	const char *provider; /* in ASCII */
	u64 keywords;
	/* The runtime's buffers grow up to this size, and then it drops events. */
	u32 buffer_mb;
	/* When the session stops, the runtime lists what it has loaded, by these keywords; or 0. */
	u64 rundown_keywords;
	bool is_brief; /* the events of the level Verbose are left out */
	bool has_stacks; /* before .NET 9, events always have them */
};

struct session {
	/* Its descriptor is -1 once the session has ended. */
	struct request start;
	struct request stop;
	struct nettrace *trace; /* or NULL, before session_begin() */
	u64 id;
	bool has_started;
};

#define SESSION_NONE ((struct session){ REQUEST_NONE, REQUEST_NONE })

int session_begin(struct session *session, const struct diagnostics *target,
		  const struct session_options *options,
		  const struct nettrace_ops *ops, void *context);
/* Passes on some of the events that have arrived. Returns 1 if anything had arrived, and else 0. */
int session_read(struct session *session);
/*
 * Asks for the end, unless that has been done or the session is not running. The last events
 * follow, and must be read.
 */
int session_stop(struct session *session, const struct diagnostics *target);
void session_close(struct session *session);

static inline bool session_has_ended(const struct session *session)
{
	return session->trace && session->start.fd < 0;
}

#endif /* JITPROF_RUNTIME_DOTNET_DIAGNOSTICS_SESSION_H */
