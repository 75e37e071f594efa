/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PERF_KERNEL_H
#define JITPROF_OUTPUT_PERF_KERNEL_H

#include "journal/reader.h"
#include "output/perf/stream.h"

void perf_map_kernel(struct perf_stream *stream, const struct journal *journal);
/* Writes the functions that samples hit, for perf's --kallsyms. */
int perf_write_kallsyms(const struct journal *journal,
			const struct folder *folder, const char *name);

#endif
