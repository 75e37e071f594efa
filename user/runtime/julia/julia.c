// SPDX-License-Identifier: GPL-2.0-only
/*
 * Julia compiles a method once for each set of argument types. A name has neither the module nor
 * the types, so the first entry of the code's line table tells the methods of one name apart.
 */

#include <string.h>

#include "runtime/runtime.h"

/* Code from the command line or the prompt has no file. Another JIT may well have a julia_set_32. */
static bool is_julias_file(const char *file)
{
	return pattern_matches(
		"\\.jl$|(^|/)(none|string|REPL\\[\\d+\\]|In\\[\\d+\\])$", file);
}

/*
 * "julia_sixty_53" and "japi1_sixty_54" are a method's body; the number differs from run to run.
 * The adapters that call a body, such as "jfptr_sixty_55", keep their prefix.
 */
static bool parse_name(char *name, const char *file, struct jit_name *ret)
{
	char *function = strchr(name, '_');

	if (!function || *name != 'j' || !is_julias_file(file) ||
	    !pattern_matches("^(julia|japi[13])_.+_\\d+$", name))
		return false;

	*strrchr(name, '_') = '\0';
	*ret = (struct jit_name){ function + 1, .type = FRAME_COMPILED,
				  .starts_at_first_line = true };
	return true;
}

const struct runtime runtime_julia = {
	.name = "Julia",
	.detect = {
		.image = "/libjulia\\.so[.\\d]*$",
		.launchers = "/julia(launcher)?$",
	},
	.switching = {
		.gives = "names and lines",
		.doctors_command = "julia",
	},
	.naming = {
		.parse = parse_name,
		.serials = "^(?:julia|japi[13]|jfptr)_.+\\K_\\d+$|^jlcapi_.+\\K_\\d+(?=(?:_gfthunk)?$)",
		/* Each task has a stack of its own. */
		.root_function = "start_task",
		.root_image = "/libjulia-internal\\.so",
	},
	.advice = {
		.own_switch = "ENABLE_JITPROFILING=1",
		.switch_gives_dump = true,
	},
};
