/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PERF_MAPPER_H
#define JITPROF_OUTPUT_PERF_MAPPER_H

#include "base/folder.h"
#include "output/perf/stream.h"
#include "profile/sample.h"

/*
 * Makes perf give each address the name that the profile has for it. The mapper tracks what
 * perf has mapped in each process. Where that is wrong for the next sample, the mapper writes
 * a record that maps the right region. So perf sees only the code that was sampled, and
 * needs to know none of jitprof's rules for the lifetime of code.
 */
struct mapper;

/* The images of JIT code will be PREFIXjit-PID.so. */
struct mapper *mapper_create(const struct profile *profile,
			     struct perf_stream *stream, const char *prefix);
void mapper_destroy(struct mapper *mapper);

/* Maps the regions of a sample's addresses, apart from the kernel's. */
void mapper_map(struct mapper *mapper, const struct sample *sample,
		const struct sample_address *addresses, u32 count);
/* Returns the address of a stand-in function for the state of a trace that is not running. */
u64 mapper_map_state(struct mapper *mapper, const struct trace *trace);
/* Call this when perf has been told that @pid is a new process, which has no mappings. */
void mapper_forget(struct mapper *mapper, u32 pid);
int mapper_write_images(const struct mapper *mapper,
			const struct folder *folder, const char *prefix);

#endif
