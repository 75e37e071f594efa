/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_FEATURES_H
#define JITPROF_INPUT_PERF_FEATURES_H

#include "input/perf/file.h"

/*
 * Reads the feature sections of a perf.data, which have the events' names and the tracepoints'
 * formats.
 */

/* Returns a feature that is a single string, or NULL if it is absent. Free it with g_free(). */
char *perf_feature_string(const struct perf_file *file,
			  enum perf_feature feature);

/* Returns the time since the epoch at which the recording began. */
u64 perf_wall_time(const struct perf_file *file);

/*
 * Returns a counter for each event that takes samples. Fills @tags with the index of each event's
 * counter, or with UINT32_MAX if it has none. Free @trace_page with g_free().
 */
GArray *perf_file_counters(const struct perf_file *file, GArray *tags,
			   char **trace_page);

#endif
