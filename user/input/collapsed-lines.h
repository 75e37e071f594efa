/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_COLLAPSED_LINES_H
#define JITPROF_INPUT_COLLAPSED_LINES_H

/* Splits collapsed text into lines that each have a stack and a count, and checks them. */

#include <glib.h>

#include "base/types.h"

/* A line of collapsed stacks that is no comment. */
struct collapsed_line {
	u64 number;
	char *stack; /* root first; may be "" */
	long double count; /* exact for any whole number */
};

/* Returns an array of struct collapsed_line, or NULL after fail(). @name is for messages. */
GArray *collapsed_lines_read(GBytes *text, const char *name);

/* Calls fail() if the lines may just as well mean something else. */
int collapsed_lines_check(const GArray *lines, const char *name);

/* Whether the line @text, which ends in @last_word, is a comment. */
bool collapsed_is_comment(const char *text, const char *last_word);
/* Whether @word is a number such as "12", "12.25" or "1e-05". */
bool collapsed_is_count(const char *word);
/* Returns what follows the last space or tab in @text, or else all of it. */
const char *collapsed_last_word(const char *text);

#endif
