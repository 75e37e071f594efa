/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PERF_MAPPER_H
#define JITPROF_OUTPUT_PERF_MAPPER_H

#include "name/recording.h"
#include "output/perf/stream.h"

/*
 * Has perf give each address the name that we gave it. It keeps track of what perf
 * has mapped in each process, and where that is wrong for the next sample, maps the
 * right thing. So perf sees only the code that was sampled, and none of our rules
 * for lifetimes has to be put in its terms.
 */
struct mapper;

/* The images of JIT code will be PREFIXjit-PID.so. */
struct mapper *mapper_create(struct recording *recording,
			     struct perf_stream *stream, const char *prefix);
void mapper_destroy(struct mapper *mapper);

void mapper_map(struct mapper *mapper, u32 pid, u64 addr, u64 time);
/* Returns the address of a stand-in function for @state. */
u64 mapper_map_state(struct mapper *mapper, u32 pid, enum thread_state state);
/* perf has been told of a new process. */
void mapper_forget(struct mapper *mapper, u32 pid);
int mapper_write_images(const struct mapper *mapper,
			const struct folder *folder, const char *prefix);

#endif
