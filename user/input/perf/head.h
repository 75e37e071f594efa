/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_HEAD_H
#define JITPROF_INPUT_PERF_HEAD_H

#include "input/perf/file.h"
#include "journal/writer.h"

/*
 * Begins the journal of a perf.data with its start, its events and its clocks. Returns the journal's
 * tag for each of the file's events, as numbers of 32 bits.
 */
GArray *imported_head_write(const struct perf_file *file,
			    struct journal_writer *journal);

#endif
