// SPDX-License-Identifier: GPL-2.0-only
/* The names of Java's methods and classes. */

#include "runtime/hotspot/names.h"

/* Returns what follows one type of a signature, or NULL. */
static const char *skip_type(const char *type)
{
	const char *end;

	type += strspn(type, "[");
	if (*type != 'L')
		return *type && strchr("BCDFIJSZV", *type) ? type + 1 : NULL;
	end = strchr(type, ';');
	return end && end > type + 1 ? end + 1 : NULL;
}

/*
 * Whether @text is a valid method signature. The JDK's reader of JFR fails on an invalid signature.
 */
static bool is_signature(const char *text)
{
	text++;
	while (text && *text != ')')
		text = skip_type(text);
	text = text ? skip_type(text + 1) : NULL;
	return text && !*text;
}

static char *spell_class(char *name)
{
	jit_name_remove_serials(g_strdelimit(name, "/", '.'));
	return name;
}

/* "[[I" becomes "int[][]". Free it with g_free(). */
char *java_type_name(const char *signature)
{
	static const char letters[] = "BCDFIJSZ";
	static const char *const words[] = {
		"byte", "char", "double", "float",
		"int",	"long", "short",  "boolean"
	};
	size_t dimensions = strspn(signature, "[");
	const char *type = signature + dimensions;
	const char *letter = *type ? strchr(letters, *type) : NULL;
	g_autofree char *inner =
		g_strndup(type + !!*type, strcspn(type + !!*type, ";"));
	GString *name = g_string_new(letter ? words[letter - letters] :
					      spell_class(inner));

	while (dimensions--)
		g_string_append(name, "[]");
	return g_string_free(name, FALSE);
}

/* "Lcom/ex/Foo;bar(I)V". The method's name moves onto the ';' to get its own NUL. */
static bool parse_jvmti(char *name, struct jit_name *ret)
{
	char *method = *name == 'L' ? strchr(name, ';') : NULL;
	char *signature = method ? strchr(method, '(') : NULL;

	while (signature && !is_signature(signature))
		signature = strchr(signature + 1, '(');
	if (!signature || method == name + 1 || signature == method + 1)
		return false;

	memmove(name, name + 1, signature - name - 1);
	method[-1] = '\0';
	signature[-1] = '\0';
	*ret = (struct jit_name){ method, spell_class(name),
				  .signature = signature };
	return true;
}

/* "long com.ex.Foo.bar(int, java.lang.String)" */
static bool parse_perf_map(char *name, struct jit_name *ret)
{
	char *holder = strchr(name, ' '), *arguments = strchr(name, '(');
	char *dot = holder && arguments > holder ?
			    memrchr(holder, '.', arguments - holder) :
			    NULL;

	if (!dot || dot == holder + 1 || dot + 1 == arguments ||
	    strcspn(holder + 1, " ") < (size_t)(arguments - holder) ||
	    strcspn(name, ":") < (size_t)(dot - name) ||
	    !g_str_has_suffix(arguments, ")"))
		return false;
	*dot = '\0';
	*arguments = '\0';
	*ret = (struct jit_name){ dot + 1, spell_class(holder + 1) };
	return true;
}

bool java_name_parse(char *name, const char *file, struct jit_name *ret)
{
	if (!parse_jvmti(name, ret) && !parse_perf_map(name, ret))
		return false;
	ret->type = FRAME_COMPILED;
	ret->is_member = true;
	if (!clojure_name_refine(ret, file))
		jruby_name_refine(ret, file);
	return true;
}
