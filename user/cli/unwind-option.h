/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_UNWIND_OPTION_H
#define JITPROF_CLI_UNWIND_OPTION_H

#include "cli/record-options.h"

/* Parses --unwind, and decides which counters copy the stack with each sample. */

int unwind_option_parse(const char *text, enum unwind_mode *ret);
/* Call this once the target and the counters are known. */
void unwind_option_apply(const struct record_options *options);

#endif
