// SPDX-License-Identifier: GPL-2.0-only
/*
 * Readers parse the names of classes and the descriptors of methods by the JVM's rules.
 * Mission Control takes a class that begins with '[' for an array, and throws if it is
 * none. It and the JDK also find a method's parameters by looking for parentheses.
 */

#include "output/jfr/names.h"

/* This is the JVM's limit. Mission Control recurses once for each dimension. */
#define DIMENSIONS_MAX 255

/* Returns what follows the type at the start of @text, or NULL if there is none. */
static const char *skip_type(const char *text)
{
	size_t dimensions = strspn(text, "[");
	const char *type = text + dimensions, *end;

	if (dimensions > DIMENSIONS_MAX || !*type)
		return NULL;
	if (*type != 'L')
		return strchr("BCDFIJSZ", *type) ? type + 1 : NULL;
	end = strchr(type, ';');
	return end && end > type + 1 ? end + 1 : NULL;
}

static bool is_type(const char *text)
{
	const char *end = skip_type(text);

	return end && !*end;
}

/* "[vdso]" becomes "<vdso>". Changes @name in place. */
static char *avoid_array(char *name)
{
	if (*name == '[')
		g_strdelimit(g_strdelimit(name, "[", '<'), "]", '>');
	return name;
}

/* Returns the class of a method. Outside Java, the library or the script serves as the class. */
char *jfr_holder_name(const struct function *function)
{
	char *name = g_strdup(function->module);

	if (!function->is_member)
		return avoid_array(name);
	g_strdelimit(name, ".", '/');
	return is_type(name) ? name : avoid_array(name);
}

/* JFR names an array by its signature, and any other class by the part between 'L' and ';'. */
char *jfr_class_name(const char *signature)
{
	if (!is_type(signature))
		return avoid_array(
			g_strdup(*signature ? signature : NAME_UNKNOWN));
	if (*signature == 'L')
		return avoid_array(
			g_strndup(signature + 1, strlen(signature) - 2));
	return g_strdup(signature);
}

/* A function without a valid signature becomes a method without parameters or a result. */
char *jfr_descriptor(const char *signature)
{
	const char *close = *signature == '(' ? signature + 1 : NULL;
	char *descriptor;

	while (close && *close != ')')
		close = skip_type(close);
	if (!close || (strcmp(close, ")V") != 0 && !is_type(close + 1)))
		return g_strdup("()V");

	/* The JVM allows parentheses in the name of a class. */
	descriptor = g_strdup(signature);
	g_strdelimit(g_strdelimit(descriptor + 1, "(", '<'), ")", '>');
	descriptor[close - signature] = ')';
	return descriptor;
}

/* Viewers merge the methods of one name in a class, such as a script's anonymous functions. */
char *jfr_method_name(const struct function *function)
{
	if (function->shares_line)
		return g_strdup_printf("%s:%u:%u", function->name,
				       function->line, function->column);
	if (function->shares_module)
		return g_strdup_printf("%s:%u", function->name, function->line);
	return g_strdup(function->name);
}
