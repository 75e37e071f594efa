// SPDX-License-Identifier: GPL-2.0-only
/*
 * Collapsed stacks have no magic number, so the first lines decide. Every file that
 * collapsed_lines_read() accepts must get INPUT_MATCH_YES.
 */

#include "input/collapsed-recognize.h"
#include "base/lines.h"
#include "input/collapsed-lines.h"

/* Comments and blank lines are not counted. */
#define LINES_EXAMINED 100

/* How many of the examined lines have each property. */
struct evidence {
	u32 lines;
	u32 with_count;
	u32 with_count_and_callee;
	u32 resembling; /* includes those with a count */
};

/* Accepts what is no valid count too, such as "1,5", "-1", "12ms" and "nan". */
static bool resembles_count(const char *word)
{
	word += *word == '-' || *word == '+';
	return g_ascii_isdigit(*word) || !g_ascii_strcasecmp(word, "nan") ||
	       !g_ascii_strcasecmp(word, "inf");
}

/* In prose and in source code, a space or the end of the line follows a semicolon. */
static bool has_callee(const char *text)
{
	const char *separator = strchr(text, ';');

	return separator && separator[1] && !g_ascii_isspace(separator[1]);
}

/* Cuts a trailing comment off @text. */
static bool resembles_stack(char *text)
{
	char *comment = strstr(text, " #");

	if (!g_utf8_validate(text, -1, NULL))
		return false;
	if (comment)
		*comment = '\0';
	return has_callee(text) ||
	       resembles_count(collapsed_last_word(g_strchomp(text)));
}

static void examine(struct evidence *evidence, struct cursor line)
{
	g_autofree char *text = NULL;
	const char *word;
	bool has_count;

	if (memchr(line.pos, '\0', line.left)) {
		evidence->lines++;
		return;
	}
	text = g_strndup((const char *)line.pos, line.left);
	word = collapsed_last_word(text);
	if (collapsed_is_comment(text, word))
		return;
	has_count = collapsed_is_count(word);
	evidence->lines++;
	evidence->with_count += has_count;
	evidence->with_count_and_callee += has_count && has_callee(text);
	evidence->resembling += has_count || resembles_stack(text);
}

/* A file of nothing but comments is a profile without samples, and so is an empty file. */
enum input_match collapsed_recognize(const struct input *input)
{
	struct evidence evidence = { 0 };
	struct cursor line;
	struct lines lines;

	lines_init(&lines, g_bytes_get_data(input->bytes, NULL),
		   g_bytes_get_size(input->bytes));
	while (evidence.lines < LINES_EXAMINED && lines_next(&lines, &line))
		examine(&evidence, line);

	if (evidence.with_count == evidence.lines)
		return INPUT_MATCH_YES;
	if (evidence.with_count_and_callee ||
	    2 * evidence.resembling >= evidence.lines)
		return INPUT_MATCH_NEARLY;
	return INPUT_MATCH_NO;
}
