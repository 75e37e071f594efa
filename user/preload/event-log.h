/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_EVENT_LOG_H
#define JITPROF_PRELOAD_EVENT_LOG_H

#include "protocol/runtime-event.h"

/* This process's log of runtime events; see protocol/agent-log.h. */

/* Creates the log in a spool at the first event. An event that cannot be written is counted as lost. */
void event_log_add(const struct runtime_event_record *head,
		   const char *const texts[NR_RUNTIME_TEXTS]);
/* Counts an event that could not be gathered. */
void event_log_lose(void);

#endif
