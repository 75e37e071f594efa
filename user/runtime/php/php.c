// SPDX-License-Identifier: GPL-2.0-only
/*
 * PHP's JIT, which is part of opcache, announces the code that it compiles. PHP's calls do not use
 * the native stack, so a sample has only its innermost PHP function.
 */

#include <string.h>
#include <sys/stat.h>

#include "runtime/php/switch.h"
#include "runtime/runtime.h"

#define TRACE_PREFIX "TRACE-"
#define FUNCTION_PREFIX "JIT$"

/* The command may change its user, so everyone may read the file. */
static void switch_on(const struct runtime_launch *launch)
{
	g_autofree char *dir = NULL, *path = NULL;

	if (!launch->has_library || !launch->scratch_dir)
		return;

	dir = g_build_filename(launch->scratch_dir, "php", NULL);
	path = g_build_filename(dir, PHP_INI_NAME, NULL);
	if (!mkdir(dir, 0700) &&
	    g_file_set_contents_full(path, PHP_SETTING "=0x20\n", -1,
				     G_FILE_SET_CONTENTS_NONE, 0600, NULL) &&
	    !chmod(path, 0644) && !chmod(dir, 0755))
		additions_set(launch->additions, PHP_DIRECTORY_VARIABLE, dir);
}

/*
 * "TRACE-5$App\fib$4" is a trace that begins in App\fib at line 4, and a function has several. The
 * line stays only where the name would otherwise be that of all closures in a namespace.
 */
static bool parse_trace(char *name, struct jit_name *ret)
{
	char *number = name + strlen(TRACE_PREFIX);
	char *function = number + strspn(number, G_CSET_DIGITS), *line;

	if (function == number || *function++ != '$' || !*function)
		return false;

	*ret = (struct jit_name){ function, "php", "", .type = FRAME_COMPILED,
				  .tier = "Tracing" };
	line = strrchr(function, '$');
	if (!line || line == function || !line[1] ||
	    line[1 + strspn(line + 1, G_CSET_DIGITS)])
		return true;

	*line = '\0';
	if (g_str_has_suffix(function, "{closure}"))
		*line = ':';
	return true;
}

/* "JIT$App\Foo::bar" is a whole function, and "JIT$$exception_handler" a stub. */
static bool parse_name(char *name, const char *file, struct jit_name *ret)
{
	char *function, *end;

	if (g_str_has_prefix(name, TRACE_PREFIX))
		return parse_trace(name, ret);
	if (!g_str_has_prefix(name, FUNCTION_PREFIX))
		return false;

	function = name + strlen(FUNCTION_PREFIX);
	if (!*function || *function == '$')
		return false;

	/* PHP 8.5 repeats a closure's file and line after the name that already has them. */
	end = g_str_has_prefix(function, "{closure:") ?
		      g_strrstr(function, "}:") :
		      NULL;
	if (end)
		end[1] = '\0';
	*ret = (struct jit_name){ function, "php", "", .type = FRAME_COMPILED,
				  .tier = "Function" };
	return true;
}

const struct runtime runtime_php = {
	.name = "PHP",
	.detect.image = "/(lib|ls|franken)?php(-fpm|-cgi)?[.\\d]*(\\.so)?$",
	.switching = {
		.gives = "names of compiled functions, if its JIT is on",
		.doctors_command = "php",
		.switch_on = switch_on,
		.why_left_off[PHP_NO_INI_FILE] = "it cannot reach jitprof's ini file in /tmp; start it with -d opcache.jit_debug=0x20",
		.byproducts = { { "jit-PID.dump" }, { "perf-PID.map" } },
	},
	.naming.parse = parse_name,
	.advice = {
		.own_switch = "-d opcache.jit_debug=0x20",
		.other_code = "PCRE's code for regular expressions, which nothing names",
		.interprets = true,
		.switch_is_for_jit = true,
		.switch_gives_dump = true,
	},
};
