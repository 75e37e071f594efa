/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_WATCH_H
#define JITPROF_RUNTIME_DOTNET_HELPER_WATCH_H

#include "runtime/dotnet/diagnostics/session.h"
#include "runtime/dotnet/helper/compiler.h"
#include "runtime/dotnet/helper/outbox.h"
#include "runtime/dotnet/helper/pauses.h"
#include "runtime/dotnet/helper/samples.h"

/*
 * The sessions for a process's runtime events. The collector's are always taken, since nothing else tells
 * its samples from the rest of a runtime that has no symbols. They have a session of their own, because
 * at the level that the JIT's events need, the collector would also tell of every 100 KB allocated.
 */
struct watch {
	struct outbox *outbox;
	struct dotnet_pauses pauses;
	struct dotnet_compiler compiler;
	struct dotnet_samples samples;
	struct session of_pauses;
	struct session of_compiler;
	struct session of_samples;
	/* The trace of runtime/dotnet/helper/startup-trace.h, which may replace those two sessions; or -1 */
	int file;
	bool file_has_compiler;
	bool file_has_samples;
	bool is_file_ahead; /* more of it can be read at once */
	struct nettrace *file_trace;
};

/* @samples are the SAMPLED_* that are wanted. */
void watch_init(struct watch *watch, struct outbox *outbox, u32 samples);
void watch_exit(struct watch *watch);

/* Call this first, while the process lives. */
void watch_open_file(struct watch *watch);
void watch_begin(struct watch *watch, u32 version, bool with_compiler);
/* Takes what has arrived. A session that fails is given up, and its events are refused. */
void watch_read(struct watch *watch);
/* Asks for the end of the sessions. Returns whether all have ended. */
bool watch_stop(struct watch *watch);
/* Passes on all that is left. @why_not is the cause if no session has begun, and otherwise NULL. */
void watch_end(struct watch *watch, const char *why_not);

#endif
