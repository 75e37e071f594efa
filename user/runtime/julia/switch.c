// SPDX-License-Identifier: MIT
/*
 * Julia has LLVM write its jitdump, in three new levels of directories in the user's home. LLVM
 * complains if it cannot make those, and exits if it cannot write. So the dump goes to a spool.
 */

#include <stdlib.h>
#include <string.h>

#include "runtime/switch.h"

#define VARIABLE "ENABLE_JITPROFILING"
#define BASE_DIRECTORY "/.debug/jit"
#define RUN_DIRECTORY BASE_DIRECTORY "/llvm-IR-jit-"

extern void jl_ver_major(void) __attribute__((weak));

static bool is_this_process(void)
{
	return jl_ver_major;
}

static bool is_set_by_user(char *const *argv)
{
	return getenv(VARIABLE);
}

static bool is_dump(const char *path)
{
	return strstr(path, RUN_DIRECTORY) && path_has_own_dump_name(path);
}

/* LLVM tries the innermost of the base directories first, and is content if that works. */
static bool is_dump_directory(const char *path)
{
	const char *base = strstr(path, BASE_DIRECTORY);

	return strstr(path, RUN_DIRECTORY) ||
	       (base && !base[strlen(BASE_DIRECTORY) +
			      (base[strlen(BASE_DIRECTORY)] == '/')]);
}

const struct runtime_switch switch_julia = {
	.commands = { "julia" },
	.in_process = {
		.is_this_process = is_this_process,
		.is_set_by_user = is_set_by_user,
		.setting = VARIABLE "=01",
		.is_dump = is_dump,
		.is_dump_directory = is_dump_directory,
	},
};
