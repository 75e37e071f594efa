/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_FINDINGS_H
#define JITPROF_CLI_FINDINGS_H

#include <stdio.h>

#include "format/jitdump/repair/dumpfile.h"

/* Prints the faults that check and sort have found in a jitdump, as text or as JSON. */

void findings_print(FILE *to, const struct dumpfile *file, const char *path,
		    bool mended);
void findings_print_json(FILE *to, const struct dumpfile *file,
			 const char *path);

#endif
