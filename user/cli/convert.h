/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_CONVERT_H
#define JITPROF_CLI_CONVERT_H

int convert_all(const char *dir, const char *why_not_module);

#endif /* JITPROF_CLI_CONVERT_H */
