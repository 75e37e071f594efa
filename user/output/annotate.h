/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_ANNOTATE_H
#define JITPROF_OUTPUT_ANNOTATE_H

#include "output/sources.h"
#include "profile/listing.h"

/* A listing as text, for a terminal and for the page. Free each string with g_free(). */

char *annotate_heading(const struct listing *listing,
		       const struct profile *profile);
/* Without @sources, no source text is shown. With @is_brief, a long listing keeps only what is near samples. */
char *annotate_body(const struct listing *listing, struct sources *sources,
		    bool is_brief);

#endif
