/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_PATH_H
#define JITPROF_PROFILE_PATH_H

#include "profile/groups.h"

/*
 * Turns a trace into the list of labels that the user sees, and that --include and --exclude match.
 */

/* Fills @labels with the labels of @trace's frames, root first unless @reverse is set. */
void path_of(const struct profile *profile, const struct trace *trace,
	     struct grouping grouping, bool reverse, GPtrArray *labels);

#endif
