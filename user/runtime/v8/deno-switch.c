// SPDX-License-Identifier: MIT
/* Deno panics if V8 cannot create or map its jitdump. preload/v8-files.c sees to it that V8 can. */

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/switch.h"
#include "runtime/v8/deno-switch.h"
#include "runtime/v8/flags.h"

/* Deno exports Node's interface for add-ons, so few other programs get as far as readlink(). */
extern void napi_module_register(void) __attribute__((weak));

/* A program that "deno compile" has made has another name, and ignores the variable. */
static bool is_this_process(void)
{
	char path[PATH_MAX] = "";

	return napi_module_register &&
	       readlink("/proc/self/exe", path, sizeof(path) - 1) > 0 &&
	       !strcmp(strrchr(path, '/') ?: "", "/deno");
}

static bool is_set_by_user(char *const *argv)
{
	const char *flags = getenv(DENO_VARIABLE);

	return v8_dump_is_wanted(argv, flags) || v8_map_is_wanted(argv, flags);
}

const struct runtime_switch switch_deno = {
	.commands = { "deno" },
	.in_process = {
		.is_this_process = is_this_process,
		.is_set_by_user = is_set_by_user,
		.setting = DENO_VARIABLE "=" DENO_FLAGS,
		.separator = ",",
	},
};
