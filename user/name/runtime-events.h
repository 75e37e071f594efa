/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_RUNTIME_EVENTS_H
#define JITPROF_NAME_RUNTIME_EVENTS_H

#include "name/activities.h"
#include "name/recording.h"

/* Gives the profile the recording's gathered events. Call this once the samples have been named. */
void runtime_events_name(struct recording *recording);
/* Adds a refusal for each topic of a sampled runtime that is neither watched nor refused. */
void runtime_events_explain_gaps(struct activities *activities,
				 bool were_asked);

#endif
