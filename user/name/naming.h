/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_NAMING_H
#define JITPROF_NAME_NAMING_H

#include "name/recording.h"

/* Adds the journal's samples to the profile, in order of time. The map is complete. */
void samples_name(struct recording *recording, const GPtrArray *tags);

#endif
