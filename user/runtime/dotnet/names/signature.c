// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <string.h>

#include "base/types.h"
#include "runtime/dotnet/names/signature.h"

/* A word ends at any of these. A name that the compiler has made up may have them too. */
#define DELIMITERS " ,()<>[]&*"

/* A longer list of parameters is left alone, which bounds the work of the pattern. */
#define PARAMETERS_MAX 8192

/* The first that fits counts. */
static const char *const words[][2] = {
	{ "class System.Object", "object" },
	{ "class System.String", "string" },
	{ "value class", "valuetype" },
	{ "unsigned int8", "uint8" },
	{ "unsigned int16", "uint16" },
	{ "unsigned int32", "uint32" },
	{ "unsigned int64", "uint64" },
	{ "unsigned int", "native uint" },
	{ "int", "native int" },
	{ "wchar", "char" },
	{ "refany", "typedref" },
	{ "fnptr", "method" },
};

/* Returns the length of what has been translated, which is 0 if no word is at @text. */
static size_t translate_word(const char *text, GString *out)
{
	/* A dynamic method's signature has only the addresses of its classes. */
	static const char address[] = "pMT: 0x";

	if (g_str_has_prefix(text, address)) {
		g_string_append_c(out, '?');
		return strlen(address) +
		       strcspn(text + strlen(address), DELIMITERS);
	}
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		size_t length = strlen(words[i][0]);

		if (!strncmp(text, words[i][0], length) &&
		    strchr(DELIMITERS, text[length])) {
			g_string_append(out, words[i][1]);
			return length;
		}
	}
	return 0;
}

char *signature_translate(const char *signature)
{
	GString *out = g_string_new(NULL);

	while (*signature) {
		size_t length = translate_word(signature, out);

		if (!length) {
			length = strcspn(signature, DELIMITERS) ?: 1;
			g_string_append_len(out, signature, (gssize)length);
		}
		signature += length;
	}
	return g_string_free(out, FALSE);
}

void signature_shorten(char *function)
{
	char *parameters = strchrnul(strstr(function, "::") ?: "", '(');
	static GRegex *extras;
	g_autofree char *rest = NULL;

	if (strlen(parameters) > PARAMETERS_MAX)
		return;
	if (!strpbrk(parameters, "[/'") && !strstr(parameters, " mod") &&
	    !strstr(parameters, "method "))
		return;

	extras =
		extras ?:
			 g_regex_new(
				 "(?<=class |valuetype )(?:\\[[^]]*+\\])?(?:(?:'[^']*+'|[^ ,()<>\\[\\]&*/'])++/)*+"
				  "| mod(?:req|opt)\\([^)]*+\\)|'"
				  "|(?<=method )unmanaged (?:cdecl |\\w+call )?| \\*(?=\\()",
				 G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
	rest = g_regex_replace_literal(extras, parameters, -1, 0, "", 0, NULL);
	if (rest)
		stpcpy(parameters, rest);
}

bool signature_is_ambiguous(const char *parameters)
{
	return strstr(parameters, "class ") ||
	       strstr(parameters, "valuetype ") ||
	       strstr(parameters, "method ") || strchr(parameters, '?');
}
