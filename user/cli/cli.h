/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_CLI_H
#define JITPROF_CLI_CLI_H

#include <getopt.h>

/* The subcommands of jitprof-read, and the helpers that they share for options and output. */

#define EXIT_USAGE 2
#define EXIT_UNREADABLE 2

/* Subcommands return the exit status, and leave any message with fail(). */
int record_main(int argc, char **argv);
int convert_main(int argc, char **argv);
int diff_main(int argc, char **argv);
int check_main(int argc, char **argv);
int sort_main(int argc, char **argv);
int doctor_main(int argc, char **argv);
int clock_main(int argc, char **argv);

int cli_next_option(int argc, char **argv, const char *letters,
		    const struct option *words);
int cli_print(const char *text);
int cli_print_help(void);

#endif /* JITPROF_CLI_CLI_H */
