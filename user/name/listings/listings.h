/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LISTINGS_LISTINGS_H
#define JITPROF_NAME_LISTINGS_LISTINGS_H

#include "name/recording.h"
#include "profile/listing.h"

struct listings {
	GPtrArray *
		all; /* of struct listing, with the most samples of their own first */
	GStringChunk *texts;
	GHashTable *files; /* of struct listed_file, by path and build id */
};

/*
 * Lists the code of the functions whose labels match any of @patterns, and the sampled code that inlines them.
 * Without patterns, it lists the hottest code. @profile is @recording's own, or a selection from it, and needs
 * its address map and its loads. The listings last no longer than the recording.
 */
void listings_init(struct listings *listings, struct recording *recording,
		   const struct profile *profile, const GPtrArray *patterns);
void listings_exit(struct listings *listings);

#endif
