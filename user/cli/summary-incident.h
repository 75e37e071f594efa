/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_SUMMARY_INCIDENT_H
#define JITPROF_CLI_SUMMARY_INCIDENT_H

#include "name/recording.h"

/* The summary's rows about hangs, locks and leaks. */

void summary_print_deadlocks(const struct recording *recording);
/* The locks with the longest waits, the pinning of virtual threads, and what -e live has left out. */
void summary_print_incident(const struct recording *recording);

#endif
