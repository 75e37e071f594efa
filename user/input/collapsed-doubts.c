// SPDX-License-Identifier: GPL-2.0-only
/*
 * Collapsed text has no quoting, so some lines can be read in two ways. "parse 30 10"
 * is a function with two counts, or one called "parse 30". Where the rest of the file
 * does not settle the question, the file is refused.
 */

#include "base/error.h"
#include "input/collapsed-lines.h"

static const struct collapsed_line *line_at(const GArray *lines, guint i)
{
	return &g_array_index(lines, struct collapsed_line, i);
}

static GHashTable *create_set(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* Returns @stack without the number that it ends in, or NULL. Free it with g_free(). */
static char *without_number(const char *stack)
{
	const char *word = collapsed_last_word(stack);

	if (!collapsed_is_count(word + (*word == '-' || *word == '+')))
		return NULL;
	return g_strchomp(g_strndup(stack, word - stack));
}

static const char *leaf_of(const char *stack)
{
	const char *separator = strrchr(stack, ';');

	return separator ? separator + 1 : stack;
}

/* Returns the names of all frames that have a callee. Such a name cannot include a count. */
static GHashTable *find_callers(const GArray *lines)
{
	GHashTable *callers = create_set();

	for (guint i = 0; i < lines->len; i++) {
		const char *name = line_at(lines, i)->stack, *end;

		for (; (end = strchr(name, ';')); name = end + 1)
			g_hash_table_add(callers, g_strndup(name, end - name));
	}
	return callers;
}

/*
 * Counts the stacks that end in a number. Returns 0 if the file has the line "none 0", by which the
 * user says that those numbers are parts of names.
 */
static guint count_ending_in_numbers(const GArray *lines)
{
	guint count = 0;

	for (guint i = 0; i < lines->len; i++) {
		const struct collapsed_line *line = line_at(lines, i);
		g_autofree char *bare = without_number(line->stack);

		if (!line->count && !strcmp(line->stack, "none"))
			return 0;
		count += !!bare;
	}
	return count;
}

/*
 * The numbers are parts of names if a leaf, with its number, is also a caller. They are too if some
 * stacks differ only in their numbers, since a differential file lists each stack once, unless a
 * leaf is a caller without its number.
 */
static bool numbers_are_in_names(const GArray *lines)
{
	g_autoptr(GHashTable) callers = find_callers(lines);
	g_autoptr(GHashTable) stacks = create_set();
	bool repeats = false, calls_without = false;

	for (guint i = 0; i < lines->len; i++) {
		const char *stack = line_at(lines, i)->stack;
		char *bare = without_number(stack);

		if (!bare)
			continue;
		calls_without |= g_hash_table_contains(callers, leaf_of(bare));
		repeats |= !g_hash_table_add(stacks, bare);
		if (g_hash_table_contains(callers, leaf_of(stack)))
			return true;
	}
	return repeats && !calls_without;
}

static int check_counts(const GArray *lines, const char *name)
{
	guint count = count_ending_in_numbers(lines);

	if (count * 4ULL < lines->len * 3ULL || !count ||
	    numbers_are_in_names(lines))
		return 0;
	return fail(
		"%s of %s ends in two counts, as in a differential file; give each column a file of its own, and compare those with 'jitprof-read diff'. If the first number is part of a name, as in 'HTTP 404 7', add the line 'none 0'",
		count < lines->len ? "nearly every line" : "every line", name);
}

/* "main;parse 30 # run 2" */
static bool has_remark(const char *stack)
{
	const char *mark = strstr(leaf_of(stack), " #");
	g_autofree char *before =
		mark && (!mark[2] || mark[2] == ' ') ?
			g_strchomp(g_strndup(stack, mark - stack)) :
			NULL;

	return before && collapsed_is_count(collapsed_last_word(before));
}

static GHashTable *find_roots(const GArray *lines)
{
	GHashTable *roots = create_set();

	for (guint i = 0; i < lines->len; i++) {
		const char *stack = line_at(lines, i)->stack;

		g_hash_table_add(roots, g_strndup(stack, strcspn(stack, ";")));
	}
	return roots;
}

/* "#samples 100", or "#main;parse 30" where other stacks begin at main. */
static bool may_be_comment(const char *stack, GHashTable *roots)
{
	g_autofree char *root = g_strndup(stack, strcspn(stack, ";"));

	return *stack == '#' && (!strpbrk(stack, ";(<") ||
				 g_hash_table_contains(roots, root + 1));
}

static int check_comments(const GArray *lines, const char *name)
{
	g_autoptr(GHashTable) roots = find_roots(lines);

	for (guint i = 0; i < lines->len; i++) {
		const struct collapsed_line *line = line_at(lines, i);

		if (has_remark(line->stack))
			return fail(
				"line %llu of %s seems to have a comment after its count; give the comment a line of its own",
				line->number, name);
		if (may_be_comment(line->stack, roots))
			return fail(
				"line %llu of %s may be a comment, or a stack that begins with '%.40s'; put a space after the '#' of a comment, or remove it from the name",
				line->number, name, line->stack);
	}
	return 0;
}

int collapsed_lines_check(const GArray *lines, const char *name)
{
	return check_comments(lines, name) ?: check_counts(lines, name);
}
