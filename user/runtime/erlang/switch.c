// SPDX-License-Identifier: MIT

#include <stdlib.h>
#include <string.h>

#include "runtime/erlang/switch.h"

#define SYSTEM_PREFIX "/erts-"
/* The version of OTP 24's runtime system. */
#define FIRST_WITH_JIT 12

bool erlang_path_is_too_old(const char *path)
{
	const char *system = strstr(path, SYSTEM_PREFIX);
	long version =
		system ? strtol(system + strlen(SYSTEM_PREFIX), NULL, 10) : 0;

	return version > 0 && version < FIRST_WITH_JIT;
}

/* The erl script starts a program in the runtime system's directory. */
static u8 find_hazard(const struct start *start)
{
	return start->path && erlang_path_is_too_old(start->path) ?
		       ERLANG_HAS_NO_JIT :
		       HAZARD_NONE;
}

const struct runtime_switch switch_erlang = {
	.settings = { { "ERL_AFLAGS", "+JPperf  true", " " } },
	.commands = { "erl" },
	.needs_tmp = true,
	.find_hazard = find_hazard,
};
