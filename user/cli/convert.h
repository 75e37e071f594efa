/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_CONVERT_H
#define JITPROF_CLI_CONVERT_H

#include <stdbool.h>

int convert_all(const char *dir, bool split_tiers, const char *why_not_module);

#endif /* JITPROF_CLI_CONVERT_H */
