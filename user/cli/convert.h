/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_CONVERT_H
#define JITPROF_CLI_CONVERT_H

/* The part of "jitprof-read convert" with which every recording ends. */

#include "base/folder.h"
#include "base/types.h"

/* Writes all the files of the recording in @dir from its journal, and prints the summary. */
int convert_all(const struct folder *dir, u32 naming,
		const char *why_not_module);

#endif /* JITPROF_CLI_CONVERT_H */
