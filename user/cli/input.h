/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_INPUT_H
#define JITPROF_CLI_INPUT_H

/*
 * Reads an input for convert and diff: checks that the options suit the input, applies the
 * options that select samples, and prints the input's warnings.
 */

#include "cli/show-options.h"
#include "input/input.h"

struct selected_input {
	struct input whole;
	/* The selected samples; may be @whole's own profile */
	struct profile *profile;
};

/*
 * @output is the format that the profile is for, or NULL if the profile is for a comparison. After a
 * failure there is nothing to close.
 */
int selected_input_open(struct selected_input *input, const char *path,
			const struct show_options *options,
			const struct output *output);
void selected_input_close(struct selected_input *input);
void selected_input_warn(const struct selected_input *input);

#endif
