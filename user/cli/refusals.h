/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_REFUSALS_H
#define JITPROF_CLI_REFUSALS_H

#include "name/recording.h"

/* Refuses the events that only a runtime can give, where no runtime gives them. */

/* Before recording the running processes @pids: fails if all events must be refused, and warns if some must. */
int refusals_check_processes(const GArray *counters, const GArray *pids);
/* Fails if @event, or with NULL every event, has been refused. */
int refusals_check_recording(const struct recording *recording,
			     const char *event);
void refusals_warn(const struct recording *recording);

#endif
