/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_SHOW_OPTIONS_H
#define JITPROF_CLI_SHOW_OPTIONS_H

#include "output/output.h"
#include "profile/select.h"

/* Parses the options of convert and diff, and checks that they suit the output's format. */
struct show_options {
	const char *format;
	const char *path;
	u32 naming; /* NAMING_* */
	bool unscaled;
	bool help;
	struct selection selection;
	GPtrArray *functions; /* the patterns of --function */
	struct output_options output;
	u64 given; /* a bit for each option that the user gave */
};

enum show_command {
	SHOW_CONVERT,
	SHOW_DIFF,
};

/* Leaves optind at the inputs. Call show_options_exit() even after a failure. */
int show_options_parse(struct show_options *options, enum show_command command,
		       int argc, char **argv);
void show_options_exit(struct show_options *options);

/*
 * These fail() if an option was given that would have no effect. The first also completes the
 * selection and the naming for @output.
 */
int show_options_fit(struct show_options *options, const struct output *output);
int show_options_check_none(const struct show_options *options);

#endif
