/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PAGE_JIT_H
#define JITPROF_OUTPUT_PAGE_JIT_H

#include <jansson.h>

#include "output/output.h"
#include "output/sources.h"

/* Returns what script/jit.js shows: the overviews, the compilations, the findings and the machine code. */
json_t *page_describe_jit(const struct profile *profile,
			  const struct output_options *options,
			  struct sources *sources);

#endif
