// SPDX-License-Identifier: GPL-2.0-only
/*
 * Recognizes, among the names of Java methods, JRuby's Ruby methods and the glue code between them.
 */

#include <fnmatch.h>

#include "runtime/hotspot/names.h"

static const char *const glue_classes[] = {
	"java.lang.invoke.*",
	"org.jruby.runtime.callsite.*",
	"org.jruby.ir.targets.*",
	"org.jruby.internal.runtime.methods.*",
	"org.jruby.runtime.Block",
	"org.jruby.runtime.*BlockBody",
	"*$INVOKER$*",
};

#define NO_BREAK_SPACE "\u00a0"
/* From JRuby 10 on, names begin with this, and have no-break spaces between their parts. */
#define HEART "\ufe0f\u2764" NO_BREAK_SPACE

/*
 * Each scope is respelled as in Ruby's backtraces. The new name is never longer, so it can
 * overwrite the old name.
 */
static const struct {
	const char *prefixes[2]; /* JRuby 9's and 10's */
	const char *before;
	const char *after;
} scopes[] = {
	{ { "RUBY$method$", HEART "def" NO_BREAK_SPACE }, "", "" },
	{ { "RUBY$block$", HEART "{}" NO_BREAK_SPACE }, "block in ", "" },
	{ { "RUBY$class$", HEART "class" NO_BREAK_SPACE }, "<class:", ">" },
	{ { "RUBY$module$", HEART "module" NO_BREAK_SPACE }, "<module:", ">" },
	{ { "RUBY$metaclass", HEART "metaclass" }, "<singleton>", "" },
	{ { "RUBY$script", HEART "script" }, "<main>", "" },
};

/* A serial number follows the name. A no-break space can also be a byte of the name's UTF-8. */
static bool ends_name(const char *text)
{
	return !*text || *text == '$' ||
	       g_str_has_prefix(text, NO_BREAK_SPACE "#");
}

/* JRuby escapes the characters that the JVM forbids in names with a backslash. */
static char *unescape(char *to, const char *from)
{
	static const char escaped[] = "-|,?!%{}^_", plain[] = "\\/.;:$[]<>";

	for (; !ends_name(from); from++) {
		const char *found = *from == '\\' && from[1] ?
					    strchr(escaped, from[1]) :
					    NULL;

		if (found)
			*to++ = plain[found - escaped];
		else if (*from != '\\' || from[1] != '=')
			*to++ = *from;
		from += found || (*from == '\\' && from[1] == '=');
	}
	return to;
}

/* JRuby takes each byte of a name's UTF-8 for a character. */
static void mend_bytes(char *name)
{
	g_autofree char *bytes =
		g_convert(name, -1, "ISO-8859-1", "UTF-8", NULL, NULL, NULL);

	if (bytes && g_utf8_validate(bytes, -1, NULL))
		stpcpy(name, bytes);
}

static bool respell(char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(scopes); i++) {
		const char *prefix =
			scopes[i].prefixes[g_str_has_prefix(name, HEART)];

		if (!g_str_has_prefix(name, prefix))
			continue;
		stpcpy(unescape(stpcpy(name, scopes[i].before),
				name + strlen(prefix)),
		       scopes[i].after);
		mend_bytes(name);
		return true;
	}
	return false;
}

/* A method of fixed arity has a second entry, which checks the arguments and calls the first. */
static bool is_arity_check(const char *function)
{
	return g_str_has_suffix(function, NO_BREAK_SPACE "**") ||
	       g_str_has_suffix(function, "__VARARGS__");
}

static bool is_glue(const struct jit_name *name, const char *file)
{
	for (size_t i = 0; i < ARRAY_SIZE(glue_classes); i++) {
		if (!fnmatch(glue_classes[i], name->module, 0))
			return true;
	}
	return g_str_has_suffix(file, ".rb") ||
	       g_str_has_prefix(name->function, "invokeOther");
}

/* @name's function may be written over. */
void jruby_name_refine(struct jit_name *name, const char *file)
{
	if (is_arity_check(name->function)) {
		respell((char *)name->function);
		name->role = ROLE_GLUE;
	} else if (respell((char *)name->function)) {
		*name = (struct jit_name){ name->function,
					   *file ? NULL : name->module,
					   .type = name->type, .is_local = true,
					   .role = ROLE_GUEST };
	} else if (g_str_has_prefix(name->function, "INTERPRET_")) {
		name->role = ROLE_GUEST;
	} else if (is_glue(name, file)) {
		name->role = ROLE_GLUE;
	}
}
