/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_OTLP_DICTIONARY_H
#define JITPROF_OUTPUT_OTLP_DICTIONARY_H

#include "profile/profile.h"

/*
 * OTLP's ProfilesDictionary: the tables that all profiles of a message refer to by index. The
 * protocol wants an empty entry at index 0 of each table, no two entries that are equal, and none
 * that is unused. So an entry is added when its index is first asked for, and is known by its
 * encoded bytes.
 */

/* Each is the number of its field. */
enum dictionary_table {
	DICTIONARY_MAPPINGS = 1,
	DICTIONARY_LOCATIONS,
	DICTIONARY_FUNCTIONS,
	DICTIONARY_LINKS,
	DICTIONARY_STRINGS,
	DICTIONARY_ATTRIBUTES,
	DICTIONARY_STACKS,
	DICTIONARY_END
};

struct dictionary {
	GString *encoded;
	GHashTable *tables[DICTIONARY_END]; /* indexes, by the entries' bytes */
	u32 depth_max;
	/* These spare encoding an entry again only to look it up. */
	GHashTable *known_locations;
	GHashTable *known_stacks;
};

/* A stack keeps at most @depth_max locations. */
void dictionary_init(struct dictionary *dictionary, u32 depth_max);
void dictionary_exit(struct dictionary *dictionary);

/* Each of these returns an index into its table. */
u32 dictionary_string(struct dictionary *dictionary, const char *text);
u32 dictionary_text_attribute(struct dictionary *dictionary, const char *key,
			      const char *text);
u32 dictionary_number_attribute(struct dictionary *dictionary, const char *key,
				u64 number);
u32 dictionary_stack(struct dictionary *dictionary, const struct stack *stack);

#endif /* JITPROF_OUTPUT_OTLP_DICTIONARY_H */
