/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PAGE_DATA_H
#define JITPROF_OUTPUT_PAGE_DATA_H

#include "output/output.h"

/* Packs a profile into the data that the HTML page shows. */

/* @view is the view that the page shows first. */
GString *page_data(const struct profile *profile,
		   const struct output_options *options, const char *view);

#endif
