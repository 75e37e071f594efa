/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_INPUT_H
#define JITPROF_CLI_INPUT_H

#include "cli/show-options.h"
#include "name/recording.h"

/* What convert and diff read: a recording, a perf.data or collapsed stacks. */
struct input {
	const char *path;
	const struct profile *profile; /* what the options select of it */
	struct recording recording;
	struct profile *text;
	struct profile *selected;
	GPtrArray *warnings;
};

bool input_is_recording(const char *path);
/* Fails unless @path may hold one recording. Close @dir either way. */
int input_open_folder(struct folder *dir, const char *path);
int input_open(struct input *input, const char *path,
	       const struct show_options *options);
void input_close(struct input *input);
void input_print_warnings(const struct input *input);

#endif
