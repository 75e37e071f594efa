// SPDX-License-Identifier: GPL-2.0-only
/*
 * Having libjitprof-preload.so loaded into the command. A preloaded library can
 * upset a program, so unasked it goes only into runtimes that we know.
 */

#include <glib.h>
#include <unistd.h>

#include "base/error.h"
#include "common/v8.h"
#include "launch/node.h"
#include "launch/preload.h"

#define LIBRARY "libjitprof-preload.so"

static void prepend(char ***env, const char *name, const char *value)
{
	g_autofree char *joined =
		g_strjoin(":", value, g_environ_getenv(*env, name), NULL);

	*env = g_environ_setenv(*env, name, joined, TRUE);
}

/* Returns 1 if the library will be loaded. V8's dump then goes to @v8_dir. */
int preload_switch_on(enum preload_mode mode, const char *command,
		      const char *v8_dir, char ***env)
{
	g_autofree char *path = g_find_program_in_path(command);
	g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
	g_autofree char *dir = g_path_get_dirname(self ?: "/");
	g_autofree char *library = g_build_filename(dir, LIBRARY, NULL);
	bool usable = !access(library, R_OK) && !strpbrk(library, " :");

	if (mode == PRELOAD_ALWAYS && !usable)
		return fail(
			"cannot preload %s; keep it beside jitprof-read, in a path without spaces or colons",
			library);
	if (mode == PRELOAD_NEVER || !usable ||
	    (mode == PRELOAD_IF_RECOGNISED && !(path && node_runs(path))))
		return 0;

	prepend(env, "LD_PRELOAD", library);
	/* AddressSanitizer exits unless it is the first library, or told this. */
	prepend(env, "ASAN_OPTIONS", "verify_asan_link_order=0");
	*env = g_environ_setenv(*env, V8_DIR_VARIABLE, v8_dir, TRUE);
	return 1;
}
