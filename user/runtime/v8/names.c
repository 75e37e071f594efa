// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/v8/heap/functions.h"
#include "runtime/v8/names.h"
/* V8's names, such as "JS:*parse /app/main.js:12:7". */

/* Node 20 has the first three tags. Node 18 tells more kinds of code apart. */
static const char *const function_tags[] = {
	"JS:",	     "Eval:",	     "Script:",
	"Function:", "LazyCompile:", "InterpretedFunction:",
};

/* Both a function's name and a path may hold spaces. */
static const char *const script_starts[] = {
	" /",	     " node:",	       " file://", " http://",
	" https://", " [worker eval]", " data:",
};

/* Returns @name itself if that is no function's. */
static char *skip_tag(char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(function_tags); i++) {
		if (g_str_has_prefix(name, function_tags[i]))
			return name + strlen(function_tags[i]);
	}
	return name;
}

static const struct tier {
	char mark;
	const char *name;
	enum frame_type type;
	enum line_fault line_fault;
} tiers[] = {
	{ '~', "Ignition", FRAME_INTERPRETED },
	{ '^', "Sparkplug", FRAME_BASELINE, LINES_OF_BYTECODE },
	{ '+', "Maglev", FRAME_COMPILED, LINES_ROUGH },
	{ '*', "Turbofan", FRAME_COMPILED, LINES_MISFILED },
};

static const struct tier no_tier = { 0, "", FRAME_UNKNOWN, LINES_MISFILED };

/*
 * An "o" before an optimizer's mark is for on-stack replacement, and a prime after it is for
 * code that is bound to one closure. A mark that we do not know stays part of the name.
 */
static const struct tier *take_tier(char **name)
{
	for (const struct tier *tier = tiers; tier < tiers + ARRAY_SIZE(tiers);
	     tier++) {
		bool optimizes = tier->type == FRAME_COMPILED;
		char *mark = *name + (optimizes && **name == 'o');

		if (*mark == tier->mark) {
			*name = mark + 1 + (optimizes && mark[1] == '\'');
			return tier;
		}
	}
	return &no_tier;
}

/* WebAssembly's functions are "NAME-INDEX-TIER". */
static bool parse_wasm(char *name, struct jit_name *ret)
{
	char *tier = strrchr(name, '-'), *index;
	bool is_liftoff = tier && !strcmp(tier, "-liftoff");

	if (!is_liftoff && (!tier || strcmp(tier, "-turbofan") != 0))
		return false;
	index = memrchr(name, '-', tier - name);
	if (!index || index == name || index + 1 == tier ||
	    index + 1 + strspn(index + 1, G_CSET_DIGITS) != tier)
		return false;

	*index = '\0';
	*ret = (struct jit_name){ name, "wasm", "",
				  .type = is_liftoff ? FRAME_BASELINE :
						       FRAME_COMPILED,
				  .tier = is_liftoff ? "Liftoff" : "Turbofan" };
	return true;
}

/*
 * Node 22 announces "RegExp:PATTERN", and later versions "RegExp.> src: 'PATTERN' flags: 'g'". The
 * second form is rewritten to the first, which is also that of code that is read from memory.
 */
static bool parse_regexp(char *name)
{
	static const char head[] = "RegExp.> src: '";
	char *pattern, *end;

	if (!g_str_has_prefix(name, head) &&
	    !g_str_has_prefix(name, "RegExp.< src: '"))
		return g_str_has_prefix(name, "RegExp:");

	pattern = name + strlen(head);
	end = g_strrstr(pattern, "' flags: '");
	if (end)
		*end = '\0';
	memmove(name + strlen("RegExp:"), pattern, strlen(pattern) + 1);
	name[strlen("RegExp")] = ':';
	return true;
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

/*
 * Returns the last space that can begin a script's name, since a function may well be called "GET
 * /users".
 */
static char *find_separator(char *name)
{
	char *last = strrchr(name, ' ');

	for (char *space = last; space;
	     space = memrchr(name, ' ', space - name)) {
		for (size_t i = 0; i < ARRAY_SIZE(script_starts); i++) {
			if (g_str_has_prefix(space, script_starts[i]))
				return space;
		}
	}
	return last;
}

bool v8_name_parse(char *name, const char *file, struct jit_name *ret)
{
	char *function = skip_tag(name), *column, *line, *separator;
	const struct tier *tier;

	*ret = (struct jit_name){ name, .file = "v8", .type = FRAME_INTERPRETED,
				  .layer = LAYER_NATIVE };
	if (g_str_has_prefix(name, "BytecodeHandler:"))
		return true;
	ret->type = FRAME_COMPILED;
	if (g_str_has_prefix(name, "Builtin:"))
		return true;
	if (function == name) {
		ret->file = NULL;
		return parse_regexp(name);
	}
	if (parse_wasm(function, ret))
		return true;

	/* This tag, which Node 18 has, replaces the tier's mark. */
	tier = g_str_has_prefix(name, "InterpretedFunction:") &&
			       *function != tiers->mark ?
		       tiers :
		       take_tier(&function);
	column = number_before(function, function + strlen(function));
	line = column ? number_before(function, column) ?: column : NULL;
	separator = find_separator(function);
	if (!line || !separator)
		return false;

	*ret = (struct jit_name){
		.function = separator > function ? function : NAME_ANONYMOUS,
		.file = separator + 1 < line ? separator + 1 : "[eval]",
		.line = strtoul(line + 1, NULL, 10),
		.column = line < column ? strtoul(column + 1, NULL, 10) : 0,
		.type = tier->type,
		.tier = tier->name,
		.line_fault = tier->line_fault,
		.is_in_script = true,
	};
	*line = '\0';
	*separator = '\0';
	v8_shorten_url(separator + 1);
	/* Node's own modules are known by their whole names. */
	if (g_str_has_prefix(ret->file, "node:"))
		ret->module = ret->file;
	return true;
}
