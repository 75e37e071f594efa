// SPDX-License-Identifier: GPL-2.0-only
/* V8's names, such as "JS:*parse /app/main.js:12:7". */

#include "name/jit-name.h"

/* Node 20 has the first three; Node 18 tells more kinds apart. */
static const char *const function_tags[] = {
	"JS:",	     "Eval:",	     "Script:",
	"Function:", "LazyCompile:", "InterpretedFunction:",
};

/* Both a function's name and a path may hold spaces. */
static const char *const script_starts[] = {
	" /", " node:", " file://", " http://", " https://",
};

static char *skip_tag(char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(function_tags); i++) {
		if (g_str_has_prefix(name, function_tags[i]))
			return name + strlen(function_tags[i]);
	}
	return NULL;
}

static char *skip_tier(char *name, struct jit_name *ret)
{
	static const struct {
		char mark;
		enum frame_type type;
		const char *tier;
	} tiers[] = {
		{ '~', FRAME_INTERPRETED, "Ignition" },
		{ '^', FRAME_BASELINE, "Sparkplug" },
		{ '+', FRAME_COMPILED, "Maglev" },
		{ '*', FRAME_COMPILED, "Turbofan" },
	};
	size_t i = ARRAY_SIZE(tiers) - 1;

	while (i && tiers[i].mark != *name)
		i--;
	ret->type = tiers[i].type;
	ret->tier = tiers[i].tier;
	name += *name == tiers[i].mark;
	/* A prime marks code that is bound to one closure. */
	return name + (ret->type == FRAME_COMPILED && *name == '\'');
}

/* Returns the colon of a ":NUMBER" that ends at @end, or NULL. */
static char *number_before(const char *start, char *end)
{
	char *digits = end;

	while (digits > start && g_ascii_isdigit(digits[-1]))
		digits--;
	return digits < end && digits > start && digits[-1] == ':' ?
		       digits - 1 :
		       NULL;
}

/* The last, since a function may well be called "GET /users". */
static char *find_separator(char *name)
{
	char *last = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(script_starts); i++) {
		char *found = g_strrstr(name, script_starts[i]);

		if (found && (!last || found > last))
			last = found;
	}
	return last ?: strrchr(name, ' ');
}

bool v8_name_parse(char *name, struct jit_name *ret)
{
	char *column, *line, *separator;

	*ret = (struct jit_name){ name, .file = "v8",
				  .type = FRAME_INTERPRETED };
	if (g_str_has_prefix(name, "BytecodeHandler:"))
		return true;
	ret->type = FRAME_COMPILED;
	if (g_str_has_prefix(name, "Builtin:"))
		return true;

	name = skip_tag(name);
	if (!name)
		return false;
	name = skip_tier(name, ret);

	column = number_before(name, name + strlen(name));
	line = column ? number_before(name, column) ?: column : NULL;
	separator = find_separator(name);
	if (!line || !separator)
		return false;

	ret->line = strtoul(line + 1, NULL, 10);
	*line = '\0';
	*separator = '\0';
	ret->function = *name ? name : "(anonymous)";
	ret->file = separator[1] ? separator + 1 : "[eval]";
	return true;
}
