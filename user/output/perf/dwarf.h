/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PERF_DWARF_H
#define JITPROF_OUTPUT_PERF_DWARF_H

#include "output/perf/image.h"

/* Writes the line tables of JIT code as DWARF, so that perf can show source lines. */

struct dwarf_sections {
	GString *info;
	GString *abbrev;
	GString *line;
	GString *ranges; /* .debug_aranges */
	u8 address_size;
};

/* Fills @sections with the lines of @bodies, an array of struct jit_body. */
void dwarf_describe(const struct dwarf_sections *sections,
		    const GArray *bodies);

#endif
