// SPDX-License-Identifier: GPL-2.0-only
/*
 * Clojure compiles each function to a class, such as "shop.core$in_stock_QMARK_$fn", whose methods
 * "invoke" and "invokeStatic" run the function. This file gives such a method the name that the
 * function has in Clojure: "shop.core/in-stock?/fn".
 */

#include "runtime/hotspot/names.h"

/* How Clojure spells the characters that Java's names lack. */
static const struct {
	const char *spelling;
	char character;
} spellings[] = {
	{ "_COLON_", ':' },
	{ "_PLUS_", '+' },
	{ "_GT_", '>' },
	{ "_LT_", '<' },
	{ "_EQ_", '=' },
	{ "_TILDE_", '~' },
	{ "_BANG_", '!' },
	{ "_CIRCA_", '@' },
	{ "_SHARP_", '#' },
	{ "_SINGLEQUOTE_", '\'' },
	{ "_DOUBLEQUOTE_", '"' },
	{ "_PERCENT_", '%' },
	{ "_CARET_", '^' },
	{ "_AMPERSAND_", '&' },
	{ "_STAR_", '*' },
	{ "_BAR_", '|' },
	{ "_LBRACE_", '{' },
	{ "_RBRACE_", '}' },
	{ "_LBRACK_", '[' },
	{ "_RBRACK_", ']' },
	{ "_SLASH_", '/' },
	{ "_BSLASH_", '\\' },
	{ "_QMARK_", '?' },
	{ "_DOT_", '.' },
	{ "_", '-' },
	{ "$", '/' },
};

/* Writes @from at @to, which may be @from or lie before it. Returns the end of what it wrote. */
static char *respell(char *to, const char *from)
{
	while (*from) {
		size_t i = 0;

		while (i < ARRAY_SIZE(spellings) &&
		       !g_str_has_prefix(from, spellings[i].spelling))
			i++;
		if (i < ARRAY_SIZE(spellings)) {
			*to++ = spellings[i].character;
			from += strlen(spellings[i].spelling);
		} else {
			*to++ = *from++;
		}
	}
	*to = '\0';
	return to;
}

/* Returns the stage of a method that runs a function, or -1. See struct frame. */
static int stage_of(const char *method)
{
	if (!strcmp(method, "invoke") || !strcmp(method, "doInvoke"))
		return 0;
	if (!strcmp(method, "invokePrim"))
		return 1;
	if (!strcmp(method, "invokeStatic"))
		return 2;
	return -1;
}

/* @name's class must be followed by its method in one buffer, and both may be written over. */
bool clojure_name_refine(struct jit_name *name, const char *file)
{
	char *text = (char *)name->module, *end;
	int stage;

	if (!g_str_has_suffix(file, ".clj") &&
	    !g_str_has_suffix(file, ".cljc") &&
	    strcmp(file, "NO_SOURCE_FILE") != 0)
		return false;

	stage = stage_of(name->function);
	end = respell(text, text);
	if (stage < 0) {
		*end++ = '/';
		respell(end, name->function);
	}
	*name = (struct jit_name){ text, .type = name->type, .is_local = true,
				   .role = ROLE_GUEST, .stage = MAX(stage, 0) };
	return true;
}
