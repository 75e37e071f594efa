/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_FAMILIES_H
#define JITPROF_PROFILE_FAMILIES_H

#include "profile/compare.h"

/*
 * Pairs the functions of two profiles. An edit above a function changes the line or column in its
 * label, so the labels that differ only in position form a family, such as "(anonymous) (main.js)".
 */

/* Where a function is defined in its file. A line or column of 0 is unknown. */
struct position {
	u32 line;
	u32 column;
};

struct member {
	struct position at;
	/* Where the function is in the new profile; or @at, if only the old profile has it */
	struct position paired;
	bool is_gone; /* only the old profile has it */
	bool is_guessed; /* the positions leave open which function of the other profile it is */
};

struct family {
	GArray *members[SIDES]; /* sorted by position, and without duplicates */
};

/* Returns an empty table of families, whose keys are labels without their positions. */
GHashTable *families_create(void);
void families_add(GHashTable *families, const char *label, enum side side,
		  struct position at);
/* Call this once, after all members have been added. */
void families_pair(GHashTable *families);

/* The member must have been added. */
const struct member *family_member(const struct family *family, enum side side,
				   struct position at);
size_t family_count_on(const struct family *family, enum side side, u32 line);

#endif
