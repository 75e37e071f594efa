/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_TEXT_H
#define JITPROF_BASE_TEXT_H

#include "base/types.h"

/* Formats names and numbers for display, and takes apart text that people write. */

#define TEXT_BOM_IN_UTF8 "\xef\xbb\xbf"

char *text_clean(const char *bytes, size_t size);
char *text_for_shell(const char *path);

/*
 * Splits a list at commas and at white space, since pidof separates by spaces and pgrep by lines.
 * An empty list has empty items. Free the result with g_strfreev().
 */
char **text_split_list(const char *list);

struct text_number {
	char text[32];
};

struct text_number text_count(u64 count);
struct text_number text_micros(u64 nanoseconds);
struct text_number text_share(u64 part, u64 whole);

/* These strings are valid until the end of the statement. */
#define COUNT(count) (text_count(count).text)
#define MICROS(nanoseconds) (text_micros(nanoseconds).text)
#define SHARE(part, whole) (text_share(part, whole).text)
#define PLURAL(count) ((count) == 1 ? "" : "s")

#endif /* JITPROF_BASE_TEXT_H */
