/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_SOURCES_H
#define JITPROF_OUTPUT_SOURCES_H

#include "profile/profile.h"

/*
 * Reads the text of the lines that were sampled or are listed. A recording has no source
 * text, so the text comes from the files that are here now. A file that may not be the one that
 * ran gives no text.
 */
struct sources;

/* @listings are struct listing, or NULL. */
struct sources *sources_create(const struct profile *profile,
			       const GPtrArray *listings);
void sources_destroy(struct sources *sources);

/*
 * These are for the frame's line, or for its inlined_from if it has that. For a frame with a line,
 * exactly one of the two returns a string, which is clean and lasts as long as @sources. For a
 * frame without a line, both return NULL.
 */
const char *sources_line(struct sources *sources, const struct frame *frame);
/* Returns a clause such as "the file was not found". */
const char *sources_why_missing(struct sources *sources,
				const struct frame *frame);

#endif
