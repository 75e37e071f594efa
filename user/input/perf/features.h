/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_FEATURES_H
#define JITPROF_INPUT_PERF_FEATURES_H

#include "input/perf/file.h"

/* A feature that is one string. Free it with g_free(); NULL if it is absent. */
char *perf_feature_string(const struct perf_file *file,
			  enum perf_feature feature);

/*
 * Returns a counter for each event that samples, and sets @tags to each event's index
 * among them, or to -1. @trace_page is to be freed with g_free().
 */
GArray *perf_file_counters(const struct perf_file *file, GArray *tags,
			   char **trace_page);

#endif
