// SPDX-License-Identifier: GPL-2.0-only
/* Splits collapsed text into stacks and counts, and leaves out its comments. */

#include "input/collapsed-lines.h"
#include "base/error.h"
#include "base/lines.h"

/* This limit prevents an overflow when a file's counts are added up. */
#define TOTAL_MAX (1ULL << 62)

struct splitting {
	const char *name;
	const u8 *start; /* of the text */
	struct lines source;
	GArray *lines;
	long double total;
};

bool collapsed_is_count(const char *word)
{
	size_t digits = strspn(word, G_CSET_DIGITS);

	word += digits;
	if (*word == '.') {
		size_t decimals = strspn(++word, G_CSET_DIGITS);

		word += decimals;
		digits += decimals;
	}
	if (digits && g_ascii_tolower(*word) == 'e') {
		word += 1 + (word[1] == '+' || word[1] == '-');
		digits = strspn(word, G_CSET_DIGITS);
		word += digits;
	}
	return digits && !*word;
}

const char *collapsed_last_word(const char *text)
{
	const char *word = text + strlen(text);

	while (word > text && !g_ascii_isspace(word[-1]))
		word--;
	return word;
}

/*
 * A comment may end in a number, as "# interval: 100" does. But a name may begin
 * with '#' too, as JavaScript's private methods and Ruby's "#<Class:Foo>" do.
 */
bool collapsed_is_comment(const char *text, const char *last_word)
{
	size_t key = strcspn(text, ":=;(<");

	if (g_str_has_prefix(text, "// "))
		return true;
	if (*text != '#')
		return false;
	return strchr(" \t#!", text[1]) || !collapsed_is_count(last_word) ||
	       (!strchr(text, ';') && (text[key] == ':' || text[key] == '='));
}

static bool is_indented(const struct splitting *splitting, struct cursor line)
{
	return line.pos > splitting->start &&
	       (line.pos[-1] == ' ' || line.pos[-1] == '\t');
}

static int take_line(struct splitting *splitting, struct cursor bytes)
{
	g_autofree char *text = g_strndup((const char *)bytes.pos, bytes.left);
	struct collapsed_line line = { splitting->source.number };
	const char *word = collapsed_last_word(text);

	if (strlen(text) < bytes.left)
		return fail(
			"line %llu of %s holds a NUL; name a recording, or collapsed stacks that are unpacked and in UTF-8",
			line.number, splitting->name);
	if (strchr(text, '\r'))
		return fail(
			"line %llu of %s holds a carriage return; save it with LF or CRLF at the ends of lines",
			line.number, splitting->name);
	if (collapsed_is_comment(text, word))
		return 0;

	line.count = strtold(word, NULL);
	splitting->total += line.count;
	if (!collapsed_is_count(word) || splitting->total > TOTAL_MAX)
		return fail(
			"line %llu of %s ends in '%.40s', which is no count below 2^62; write 'root;...;leaf COUNT'",
			line.number, splitting->name, word);

	if (word == text && !is_indented(splitting, bytes))
		return fail(
			"line %llu of %s has a count but no stack; write 'root;...;leaf COUNT', or put a space before the count of an empty stack",
			line.number, splitting->name);

	text[word - text] = '\0';
	line.stack = g_strchomp(g_steal_pointer(&text));
	g_array_append_val(splitting->lines, line);
	return 0;
}

static void clear_line(void *line)
{
	g_free(((struct collapsed_line *)line)->stack);
}

GArray *collapsed_lines_read(GBytes *text, const char *name)
{
	g_autoptr(GArray) lines =
		g_array_new(FALSE, FALSE, sizeof(struct collapsed_line));
	struct splitting splitting = { name, g_bytes_get_data(text, NULL),
				       .lines = lines };
	struct cursor line;

	g_array_set_clear_func(lines, clear_line);
	lines_init(&splitting.source, splitting.start, g_bytes_get_size(text));
	while (lines_next(&splitting.source, &line)) {
		if (take_line(&splitting, line))
			return NULL;
	}
	return g_steal_pointer(&lines);
}
