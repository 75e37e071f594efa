// SPDX-License-Identifier: GPL-2.0-only
/* Erlang's JIT writes a jitdump with lines, and keeps frame pointers once it is switched on. */

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/erlang/switch.h"
#include "runtime/runtime.h"

/*
 * For a command without the preloaded library, which would see the runtime system start. The erl
 * in PATH lies in ROOT/bin, and its runtime system in ROOT/erts-VERSION.
 */
static u8 find_hazard(char *const *argv)
{
	g_autofree char *found = g_find_program_in_path("erl");
	g_autofree char *script = found ? realpath(found, NULL) : NULL;
	g_autofree char *dir = script ? g_path_get_dirname(script) : NULL;
	g_autofree char *pattern = g_strconcat(dir, "/../erts-*", NULL);
	glob_t systems = { 0 };
	bool is_too_old;

	if (!pattern)
		return HAZARD_NONE;

	is_too_old = !glob(pattern, 0, NULL, &systems);
	for (size_t i = 0; i < systems.gl_pathc; i++)
		is_too_old &= erlang_path_is_too_old(
			strrchr(systems.gl_pathv[i], '/'));
	globfree(&systems);
	return is_too_old ? ERLANG_HAS_NO_JIT : HAZARD_NONE;
}

/* "module:function/2", and "-CodeInfoPrologue" after it for the entry. A perf map adds a '$'. */
static bool parse_name(char *name, const char *file, struct jit_name *ret)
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
	if (g_str_has_prefix(ret->function, "global::") ||
	    g_str_has_prefix(ret->function, "erts_beamasm:"))
		ret->layer = LAYER_NATIVE;
	ret->is_root = !strcmp(ret->function, "erts_beamasm:normal_exit/0");
	return true;
}

const struct runtime runtime_erlang = {
	.name = "Erlang",
	.detect.image = "/beam\\.[a-z.]*smp$",
	.switching = {
		.gives = "names and lines",
		.doctors_command = "erl",
		/* The emulator gets each "+JPperf", also ours, as "-JPperf". */
		.users_choice = "\\+JPperf|emu_flavor\\s+emu|(?s)-JPperf.*-JPperf",
		.find_hazard = find_hazard,
		.why_left_off[ERLANG_HAS_NO_JIT] = "it is too old to announce its code; install OTP 24 or later",
		.byproducts = { { "jit-PID.dump" }, { "perf-PID.map" } },
	},
	.naming.parse = parse_name,
	.frames = { .are_complete = true, .collector = "^erts_garbage_collect" },
	.advice = {
		.own_switch = "ERL_AFLAGS='+JPperf true'",
		.why_cut = "in Erlang's built-in functions, which run on another stack than their callers",
		.switch_gives_dump = true,
	},
};
