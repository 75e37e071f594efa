/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_CONVERT_H
#define JITPROF_CLI_CONVERT_H

/* The part of "jitprof-read convert" with which every recording ends. */

#include "base/folder.h"
#include "capture/scripts/owners.h"
#include "base/types.h"

/* Gives the recording that has just ended in @dir its @files, and prints the summary. */
int convert_ended(const struct folder *dir, u32 files,
		  struct script_owners *owners, const char *why_not_module);

#endif /* JITPROF_CLI_CONVERT_H */
