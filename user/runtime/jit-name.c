// SPDX-License-Identifier: GPL-2.0-only
/* Names go by their form, since a file does not say which runtime wrote it. */

#include "profile/serials.h"
#include "runtime/jit-name.h"

static enum frame_type dotnet_type(const char *tier)
{
	static const char *const quick[] = { "QuickJitted", "MinOptJitted",
					     "Tier0", "InstrumentedTier",
					     NULL };

	return g_strv_contains(quick, tier) ? FRAME_BASELINE : FRAME_COMPILED;
}

/* "instance void [Assembly] Name.Space.Class::Method(int32)[OptimizedTier1]" */
static bool parse_dotnet(char *name, struct jit_name *ret)
{
	char *colons = strstr(name, "::"), *open, *close, *end, *tier;

	close = colons ? g_strrstr_len(name, colons - name, "] ") : NULL;
	open = close ? memrchr(name, '[', close - name) : NULL;
	end = open ? strrchr(colons, ')') : NULL;
	if (!end || open == name || open[-1] != ' ' || open + 1 == close)
		return false;

	tier = end + 1;
	if (*tier && (*tier++ != '[' || !g_str_has_suffix(tier, "]")))
		return false;
	tier[strcspn(tier, "]")] = '\0';
	end[1] = '\0';
	*close = '\0';
	serials_remove(close + 2);
	*ret = (struct jit_name){ close + 2, open + 1, "",
				  .type = dotnet_type(tier), .tier = tier };
	return true;
}

/* "py::Class.method:/path/file.py" is a way into the interpreter. */
static bool parse_python(char *name, struct jit_name *ret)
{
	char *file = g_str_has_prefix(name, "py::") ? strchr(name + 4, ':') :
						      NULL;

	if (!file)
		return false;
	*file++ = '\0';
	*ret = (struct jit_name){ name + 4, .file = file,
				  .type = FRAME_INTERPRETED, .is_local = true };
	return true;
}

/* "module:function/2-CodeInfoPrologue" is the entry. A perf map adds a '$'. */
static bool parse_erlang(char *name, struct jit_name *ret)
{
	char *arity = strrchr(name, '/'), *colon = strchr(name, ':');
	char *end = arity ? arity + 1 + strspn(arity + 1, G_CSET_DIGITS) : NULL;

	if (colon && arity && end > arity + 1 && colon < arity &&
	    (!*end || !strcmp(end, "-CodeInfoPrologue")))
		*end = '\0';
	else if (!colon || *name != '$')
		return false;
	*ret = (struct jit_name){ name + (*name == '$'),
				  .type = FRAME_COMPILED };
	return true;
}

/* May cut @name into pieces. A name of no known form is the function's. */
struct jit_name jit_name_parse(char *name, const char *file)
{
	struct jit_name parts;

	if (v8_name_parse(name, &parts) || parse_python(name, &parts) ||
	    parse_erlang(name, &parts) || parse_dotnet(name, &parts) ||
	    java_name_parse(name, file, &parts))
		return parts;

	serials_remove(name);
	return (struct jit_name){ *name ? name : "(anonymous)",
				  .type = FRAME_COMPILED };
}
