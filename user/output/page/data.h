/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PAGE_DATA_H
#define JITPROF_OUTPUT_PAGE_DATA_H

#include "output/output.h"

/* All that the page shows. @view is the one that it opens on. */
GString *page_data(const struct profile *profile,
		   const struct output_options *options, const char *view);

#endif
