/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_PERF_MAP_LINE_H
#define JITPROF_FORMAT_PERF_MAP_LINE_H

#include "base/code.h"
#include "base/cursor.h"

/*
 * Parses a line of a perf map, the text file in which a runtime lists its generated
 * code for perf. Each line is "START SIZE NAME", and both numbers are hexadecimal.
 */

/* @line has no newline. Returns false if it is malformed. The name in @ret points into @line. */
bool perf_map_parse_line(struct cursor line, struct code *ret);

#endif
