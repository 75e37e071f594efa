// SPDX-License-Identifier: MIT

#include <dlfcn.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "preload/hook.h"
#include "preload/self-switch.h"
#include "preload/v8-events.h"
#include "process/exec/environment.h"
#include "runtime/v8/deno-switch.h"
#include "runtime/v8/flags.h"

static bool hides_dump;
static bool hides_log;
static bool is_v8;

/* Returns V8's flags from the environment if they include our flags, or else NULL. */
static const char *find_our_flags(void)
{
	const char *options;

	if (self_is_runtime(RUNTIME_DENO))
		return self_switch() ? environment_get(environ, DENO_VARIABLE) :
				       NULL;

	options = environ ? environment_get(environ, "NODE_OPTIONS") : NULL;
	return options && strstr(options, V8_FLAGS) ? options : NULL;
}

__attribute__((constructor)) static void decide(int argc, char **argv)
{
	const char *flags = find_our_flags();

	if (!flags)
		return;

	hides_log = !v8_log_is_wanted(constructors_arguments(argv), flags);
	hides_dump = !v8_dump_is_wanted(constructors_arguments(argv), flags);
	v8_events_switch_on(constructors_arguments(argv), flags);
}

/*
 * V8 logs to the program's standard output unless it gets a regular file, so /dev/null will not do.
 * V8 gets this library, which is there even where /proc is not; or the program's own executable,
 * if the process has lost the right to read the library. V8 cannot write to either, and does not
 * mind.
 */
FILE *v8_files_open_unwritable(fopen_fn *open_file)
{
	Dl_info library;

	if (!dladdr(&is_v8, &library))
		return NULL;
	return open_file(library.dli_fname, "re") ?:
		       open_file("/proc/self/exe", "re");
}

FILE *v8_files_open_log(fopen_fn *open_file, const char *path)
{
	char pattern[64];
	FILE *hidden;

	if (!path || (!hides_log && !hides_dump))
		return NULL;

	snprintf(pattern, sizeof(pattern), V8_LOG_NAME("%d"), getpid());
	if (fnmatch(pattern, path, 0))
		return NULL;

	/* V8 opens its log before its dump, which distinguishes V8's dump from another JIT's. */
	__atomic_store_n(&is_v8, true, __ATOMIC_RELAXED);
	hidden = hides_log ? v8_files_open_unwritable(open_file) : NULL;
	v8_events_add_isolate(hidden);
	return hidden;
}

bool v8_files_hide_dump(const char *path)
{
	char name[32];

	if (!hides_dump || !__atomic_load_n(&is_v8, __ATOMIC_RELAXED) ||
	    strncmp(path, "./jit-", strlen("./jit-")) != 0)
		return false;

	snprintf(name, sizeof(name), "./jit-%d.dump", getpid());
	return !strcmp(name, path);
}
