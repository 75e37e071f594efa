/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_OUTPUT_H
#define JITPROF_OUTPUT_OUTPUT_H

#include <stdio.h>

#include "profile/profile.h"

/* A format that a profile can be written in. Writers need not check @file. */
struct output {
	const char *name;
	const char *extensions[4];
	const char *recorded_as; /* its file in every recording, or NULL */
	bool binary;
	u64 repeats_max; /* if it has no counts: how many it will spell out */
	void (*write)(FILE *file, const struct profile *profile);
};

extern const struct output output_collapsed;
extern const struct output output_jfr;

const struct output *output_by_name(const char *name);
const struct output *output_by_extension(const char *path);
char *output_names(void);

int output_write(const struct output *output, const struct profile *profile,
		 const char *path);
int output_write_all(const struct profile *profile, const char *dir,
		     GPtrArray *names);
bool output_is_ours(const char *name);

#endif /* JITPROF_OUTPUT_OUTPUT_H */
