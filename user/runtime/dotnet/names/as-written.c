// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <string.h>

#include "runtime/dotnet/names/as-written.h"

/* Longer names are left alone, which bounds the work of the patterns. */
#define FUNCTION_MAX 4096

enum pattern {
	FUNCTION,
	STATE_MACHINE,
	CLOSURE,
	LAMBDA,
	LOCAL,
	PATTERNS
};

/* A made-up class's own type parameters, which are its method's, are counted after a backquote. */
static const char *const patterns[PATTERNS] = {
	/* The class, its type arguments, the method and the parameters */
	[FUNCTION] =
		"^((?:\\\\.|[^\\[:\\\\])+)(?:\\[([^:]*)\\])?::([^(]+)(\\(.*)$",
	[STATE_MACHINE] = "^(.+)\\+<([^+]+)>d(?:__\\d+)?(?:`(\\d+))?$",
	[CLOSURE] = "^(.+)\\+(<>c)(?:__(?:DisplayClass)?[\\d_]+)?(?:`(\\d+))?$",
	[LAMBDA] = "^<(.+)>b__(?:\\d+_)?(\\d+)$",
	[LOCAL] = "^<(.+)>g__([^|]+)\\|[\\d_]+$",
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

/* Returns NULL unless @method is a lambda or a local function. */
static char *name_inner(const char *method)
{
	g_auto(GStrv) lambda = match(LAMBDA, method);
	g_auto(GStrv) local = match(LOCAL, method);

	if (lambda)
		return g_strconcat(lambda[1], ".lambda#", lambda[2], NULL);
	return local ? g_strconcat(local[1], ".", local[2], NULL) : NULL;
}

char *name_as_written(const char *function)
{
	g_auto(GStrv) parts = NULL;
	g_auto(GStrv) machine = NULL;
	g_auto(GStrv) closure = NULL;
	g_autofree char *resumed = NULL, *inner = NULL;
	const char *class;
	char *arguments;

	if (!strchr(function, '<') || strlen(function) > FUNCTION_MAX)
		return NULL;
	parts = match(FUNCTION, function);
	if (!parts)
		return NULL;
	class = parts[1];
	arguments = parts[2];

	/* An iterator's finally blocks are methods beside MoveNext(). */
	if (!strcmp(parts[3], "MoveNext") ||
	    g_str_has_prefix(parts[3], "<>m__Finally"))
		machine = match(STATE_MACHINE, class);
	if (machine) {
		class = machine[1];
		resumed = restore_method(machine[2]);
		drop_arguments(arguments, machine[3]);
	}

	inner = name_inner(resumed ?: parts[3]);
	if (!inner && !resumed)
		return NULL;
	closure = inner ? match(CLOSURE, class) : NULL;
	if (closure) {
		class = closure[1];
		drop_arguments(arguments, closure[3]);
	}
	return g_strconcat(class, *arguments ? "[" : "", arguments,
			   *arguments ? "]::" : "::", inner ?: resumed,
			   machine ? "" : parts[4], NULL);
}
