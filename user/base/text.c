// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <stdio.h>

#include "base/text.h"

/* Line separators and bidirectional overrides act on the text around them. */
static bool is_control(gunichar c)
{
	return g_unichar_iscntrl(c) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

/*
 * Returns valid UTF-8 without control characters, to be freed with g_free().
 * Offending bytes become \xNN, so that different names stay different.
 */
char *text_clean(const char *bytes, size_t size)
{
	const char *end = bytes + size, *plain = bytes;
	GString *clean;

	while (bytes < end && g_ascii_isprint(*bytes))
		bytes++;
	if (bytes == end)
		return g_strndup(size ? plain : "", size);

	clean = g_string_new_len(plain, bytes - plain);
	while (bytes < end) {
		gunichar c = g_utf8_get_char_validated(bytes, end - bytes);

		if (g_unichar_validate(c) && !is_control(c)) {
			g_string_append_unichar(clean, c);
			bytes = g_utf8_next_char(bytes);
		} else {
			g_string_append_printf(clean, "\\x%02x", (u8)*bytes++);
		}
	}
	return g_string_free(clean, FALSE);
}

/* Quotes @path for a shell command that we suggest. Free the result with g_free(). */
char *text_for_shell(const char *path)
{
	g_autofree char *clean = text_clean(path, strlen(path));

	if (clean[strspn(clean, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_./-")])
		return g_shell_quote(clean);
	return g_steal_pointer(&clean);
}

struct text_number text_count(u64 count)
{
	struct text_number ret = { 0 };
	char digits[24], *out = ret.text;
	int length = snprintf(digits, sizeof(digits), "%llu", count);

	for (int i = 0; i < length; i++) {
		if (i && (length - i) % 3 == 0)
			*out++ = ',';
		*out++ = digits[i];
	}
	return ret;
}

/* Rounds up, since the times that are shown this way are upper bounds. */
struct text_number text_micros(u64 nanoseconds)
{
	struct text_number ret =
		text_count(nanoseconds / 1000 + !!(nanoseconds % 1000));

	g_strlcat(ret.text, " us", sizeof(ret.text));
	return ret;
}

/* Never shows a share above zero as 0.0%. */
struct text_number text_share(u64 part, u64 whole)
{
	double percent = whole ? 100.0 * (double)part / (double)whole : 0;
	struct text_number ret = { "<0.1%" };

	if (!part || percent >= 0.05)
		snprintf(ret.text, sizeof(ret.text), "%.1f%%", percent);
	return ret;
}

char **text_split_list(const char *list)
{
	g_autofree char *copy = g_strdup(list);

	return g_regex_split_simple("[,\\s]+", *g_strstrip(copy) ? copy : ",",
				    G_REGEX_RAW, 0);
}
