/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_SUMMARY_H
#define JITPROF_CLI_SUMMARY_H

#include "name/recording.h"

void summary_print(const struct recording *recording, const char *dir,
		   const GPtrArray *files, const char *why_not_module);
void summary_print_line(const struct recording *recording, const char *dir);
void summary_warn_of_names(const struct recording *recording);
void summary_warn_of_gaps(const struct recording *recording);
void summary_print_warnings(const struct recording *recording);

#endif /* JITPROF_CLI_SUMMARY_H */
