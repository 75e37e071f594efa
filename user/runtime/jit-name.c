// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>

#include "runtime/runtime.h"

struct jit_name jit_name_parse(char *name, const char *file)
{
	struct jit_name parts;

	for_each_runtime(runtime) {
		if (!runtime->naming.parse ||
		    !runtime->naming.parse(name, file, &parts))
			continue;
		if (!parts.layer)
			parts.layer = parts.role == ROLE_GUEST ? LAYER_GUEST :
								 LAYER_LANGUAGE;
		return parts;
	}

	jit_name_remove_serials(name);
	return (struct jit_name){ *name ? name : NAME_ANONYMOUS,
				  .type = FRAME_COMPILED,
				  .layer = LAYER_GENERATED };
}

static GRegex *compile_serials(void)
{
	g_autoptr(GString) pattern = g_string_new(NULL);

	for_each_runtime(runtime) {
		if (runtime->naming.serials)
			g_string_append_printf(pattern, "%s%s",
					       pattern->len ? "|" : "",
					       runtime->naming.serials);
	}
	return g_regex_new(pattern->str, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0,
			   NULL);
}

void jit_name_remove_serials(char *name)
{
	static GRegex *serials;
	g_autofree char *rest = NULL;

	if (!strpbrk(name, G_CSET_DIGITS))
		return;

	serials = serials ?: compile_serials();
	rest = g_regex_replace_literal(serials, name, -1, 0, "", 0, NULL);
	if (rest)
		stpcpy(name, rest);
}

void jit_name_shorten(char *function)
{
	for_each_runtime(runtime) {
		if (runtime->naming.shorten)
			runtime->naming.shorten(function);
	}
}
