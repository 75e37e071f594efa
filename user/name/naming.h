/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_NAMING_H
#define JITPROF_NAME_NAMING_H

#include "name/recording.h"

/* The last pass over a journal, which gives each sample its thread and its named stack. */

/*
 * Adds the journal's samples to the profile, in order of time. Samples outside @range may be left
 * out. The code map must be complete.
 */
void samples_name(struct recording *recording, const GPtrArray *tags,
		  struct time_range range);

#endif
