/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_OUTBOX_H
#define JITPROF_RUNTIME_DOTNET_HELPER_OUTBOX_H

#include <glib.h>

#include "journal/runtime-event.h"
#include "runtime/dotnet/diagnostics/socket.h"

/* The records about one process that the helper has yet to pass on to the reader. */
struct outbox {
	const struct diagnostics *target;
	GByteArray *records;
};

void outbox_add(struct outbox *outbox, const struct jitprof_record *record);
/* Adds a line to the summary. */
__attribute__((format(printf, 2, 3))) void outbox_note(struct outbox *outbox,
						       const char *format, ...);
/* The event's time is the process's own. */
runtime_event_fn outbox_add_event;

#endif
