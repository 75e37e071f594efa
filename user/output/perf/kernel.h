/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PERF_KERNEL_H
#define JITPROF_OUTPUT_PERF_KERNEL_H

#include "base/folder.h"
#include "output/perf/stream.h"
#include "profile/address-map.h"

/*
 * Writes the mappings and the symbols that perf needs to name the kernel's frames, on this machine
 * or another.
 */

void perf_map_kernel(struct perf_stream *stream,
		     const struct kernel_layout *kernel);
/* Writes the functions that samples hit, for perf's --kallsyms. */
int perf_write_kallsyms(const struct kernel_layout *kernel,
			const struct folder *folder, const char *name);

#endif
