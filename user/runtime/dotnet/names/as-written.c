// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <string.h>

#include "runtime/dotnet/names/as-written.h"

/* Longer names are left alone, which bounds the work of the patterns. */
#define FUNCTION_MAX 4096

enum pattern {
	FUNCTION,
	STATE_MACHINE,
	PATTERNS
};

/* A made-up class's own type parameters, which are its method's, are counted after a backquote. */
static const char *const patterns[PATTERNS] = {
	/* The class and its type arguments. An iterator's finally blocks are beside MoveNext(). */
	[FUNCTION] =
		"^((?:\\\\.|[^\\[:\\\\])+)(?:\\[([^:]*)\\])?::(MoveNext|<>m__Finally\\d*)\\(",
	[STATE_MACHINE] = "^(.+)\\+<([^+]+)>d(?:__\\d+)?(?:`(\\d+))?$",
};

/* Returns the whole match and its groups, which end at the last that took part; or NULL. */
static char **match(enum pattern pattern, const char *text)
{
	static GRegex *compiled[PATTERNS];
	g_autoptr(GMatchInfo) info = NULL;

	if (!compiled[pattern])
		compiled[pattern] =
			g_regex_new(patterns[pattern],
				    G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0,
				    NULL);
	return g_regex_match(compiled[pattern], text, 0, &info) ?
		       g_match_info_fetch_all(info) :
		       NULL;
}

/* Removes the last @count of the type @arguments, which may have arguments of their own. */
static void drop_arguments(char *arguments, const char *count)
{
	unsigned long left = count ? strtoul(count, NULL, 10) : 0;
	int depth = 0;

	for (size_t i = strlen(arguments); left && i--;) {
		if (i && arguments[i - 1] == '\\')
			continue;
		depth += (arguments[i] == ']') - (arguments[i] == '[');
		if (!i || (arguments[i] == ',' && !depth)) {
			arguments[i] = '\0';
			left--;
		}
	}
}

/*
 * In the name of a class, the dots of a method that implements an interface have become dashes, and
 * its commas are escaped.
 */
static char *restore_method(const char *text)
{
	g_auto(GStrv) parts = g_strsplit(text, "\\", 0);

	return g_strdelimit(g_strjoinv("", parts), "-", '.');
}

char *name_as_written(const char *function)
{
	g_auto(GStrv) parts = NULL;
	g_auto(GStrv) machine = NULL;
	g_autofree char *method = NULL;
	char *arguments;

	if (!strstr(function, "+<") || strlen(function) > FUNCTION_MAX)
		return NULL;
	parts = match(FUNCTION, function);
	machine = parts ? match(STATE_MACHINE, parts[1]) : NULL;
	if (!machine)
		return NULL;

	arguments = parts[2];
	drop_arguments(arguments, machine[3]);
	method = restore_method(machine[2]);
	return g_strconcat(machine[1], *arguments ? "[" : "", arguments,
			   *arguments ? "]::" : "::", method, NULL);
}

bool state_machine_number(const char *name, size_t size, u32 *ret)
{
	static const char mark[] = ">d__";
	const char *at = memmem(name, size, mark, strlen(mark));

	if (!at)
		return false;
	*ret = 0;
	for (at += strlen(mark); at < name + size && g_ascii_isdigit(*at); at++)
		*ret = *ret * 10 + (*at - '0');
	return true;
}
