/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_PATH_H
#define JITPROF_PROFILE_PATH_H

#include "profile/profile.h"

/* Sets @labels to those of a trace's frames as they are shown, root first. */
void path_of(const struct profile *profile, const struct trace *trace,
	     bool per_thread, bool reverse, GPtrArray *labels);

#endif
