/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_KEYS_H
#define JITPROF_OUTPUT_JFR_KEYS_H

#include "profile/profile.h"

/* The keys by which events refer to constants. Key 0 reads as null. */

/* Numbers strings in the order of their first use. */
struct jfr_numbering {
	GHashTable *keys;
	GPtrArray *strings;
};

struct jfr_keys {
	u32 *threads; /* by the thread's id */
	u32 *stacks; /* by the stack's id */
	u32 *methods; /* by the frame's id */
	GPtrArray *
		method_frames; /* one for each method, in the order of their keys */
	struct jfr_numbering classes;
	struct jfr_numbering symbols;
};

void jfr_keys_init(struct jfr_keys *keys, const struct profile *profile);
void jfr_keys_exit(struct jfr_keys *keys);
u32 jfr_key_of(struct jfr_numbering *numbering, const char *string);

static inline u32 jfr_key(u32 id)
{
	return id + 1;
}

#endif
