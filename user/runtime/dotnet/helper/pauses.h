/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_PAUSES_H
#define JITPROF_RUNTIME_DOTNET_HELPER_PAUSES_H

#include <glib.h>

#include "format/nettrace/stream.h"
#include "journal/runtime-event.h"

/* Turns the collector's events into collections and pauses. All times are the process's own. */

#define KEYWORD_COLLECTOR 0x1ULL
#define PAUSE_TOPICS (TOPIC_COLLECTIONS | TOPIC_SAFEPOINTS)

/* A collection that has begun; its kind is 0 if there is none. */
struct open_collection {
	struct runtime_event_record head;
	const char *name;
	const char *cause;
	bool has_ended;
};

struct dotnet_pauses {
	runtime_event_fn *emit;
	void *context;
	GArray *steps; /* the events that wait for their turn */
	bool has_lost;

	GHashTable *requests; /* each thread's latest request for a pause */
	struct runtime_event_record pause; /* its kind is 0 if there is none */
	u64 last_restart;
	/* A collection in the background lets others come and go. */
	struct open_collection foreground;
	struct open_collection background;
};

/* The context is the struct dotnet_pauses. */
extern const struct nettrace_ops dotnet_pauses_ops;

void dotnet_pauses_init(struct dotnet_pauses *pauses, runtime_event_fn *emit,
			void *context);
void dotnet_pauses_exit(struct dotnet_pauses *pauses);
/* All events from before @time have arrived. */
void dotnet_pauses_advance(struct dotnet_pauses *pauses, u64 time);

#endif
