/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_SOURCE_MAP_WORDS_H
#define JITPROF_FORMAT_SOURCE_MAP_WORDS_H

#include "format/source-map/text.h"

/*
 * Reads the identifiers, keywords and signs around an offset of JavaScript or TypeScript, without
 * parsing it. Each function looks at no more than WORDS_REACH units, and accepts any offset.
 */

#define WORDS_REACH 1024

/* If the word is empty, it lies where one was looked for. */
struct word {
	const struct script_text *text;
	u32 start;
	u32 end;
};

bool unit_is_in_word(u16 unit);

/* These return the offset of the nearest unit that is not white space: before @offset, or from it on. */
u32 sign_before(const struct script_text *text, u32 offset);
u32 sign_from(const struct script_text *text, u32 offset);

/* These skip white space first. */
struct word word_before(const struct script_text *text, u32 offset);
struct word word_from(const struct script_text *text, u32 offset);

/* @choices has words in ASCII, with a space between each two. */
bool word_is(struct word word, const char *choices);
/* Free the result with g_free(). */
char *word_text(struct word word);

static inline bool word_is_empty(struct word word)
{
	return word.start == word.end;
}

static inline struct word word_after(struct word word)
{
	return word_from(word.text, word.end);
}

#endif
