/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_SUMMARY_JIT_H
#define JITPROF_CLI_SUMMARY_JIT_H

#include "name/recording.h"

/* Prints the summary's rows on the kinds of code and, after -e jit, on the runtimes' events. */
void summary_print_jit(const struct recording *recording, const char *dir);

#endif
