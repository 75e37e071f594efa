/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_SAMPLES_H
#define JITPROF_RUNTIME_DOTNET_HELPER_SAMPLES_H

#include "format/nettrace/stream.h"
#include "journal/runtime-sample.h"
#include "runtime/dotnet/helper/outbox.h"

/* Turns the runtime's events of allocation and contention into runtime samples. */

#define DOTNET_SAMPLES (SAMPLED_ALLOC | SAMPLED_LOCK)

struct dotnet_samples {
	struct outbox *outbox;
	u32 events; /* SAMPLED_* */
	u32 version; /* of the runtime if the keywords were chosen for it, or 0 */
	u64 began; /* when the trace did, on the process's clock; or 0 */
	bool has_lost;
	GHashTable *
		tids; /* the reader's, by the process's own; only in a pid namespace */
};

/* The context is the struct dotnet_samples. */
extern const struct nettrace_ops dotnet_samples_ops;

/* Returns the keywords that a trace needs for @events, at the level Verbose. @version may be 0. */
u64 dotnet_samples_keywords(u32 events, u32 version);

void dotnet_samples_init(struct dotnet_samples *samples, struct outbox *outbox,
			 u32 events);
void dotnet_samples_exit(struct dotnet_samples *samples);
/* Says that the process gives none of the events, and why. */
void dotnet_samples_refuse(struct dotnet_samples *samples, const char *reason);

#endif
