/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_SPLIT_H
#define JITPROF_OUTPUT_SPLIT_H

#include "output/output.h"

/* --split: writes a profile as parts, each of which a profile store accepts in one request. */

/*
 * Makes the directory @path, and writes the parts into it. The file "index" comes last. It has a
 * line for each part, with the part's file, its number of samples and its event.
 */
int split_write(const struct output *output, const struct profile *profile,
		const char *path);

#endif /* JITPROF_OUTPUT_SPLIT_H */
