// SPDX-License-Identifier: MIT
/* Keeps the files of a Node that jitprof-read switched on out of its sight. */

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/v8.h"
#include "preload/redirect.h"

static char *dump_dir; /* NULL if the dump is the user's */
static bool hides_log;
static bool is_v8;

/* glibc passes the program's arguments to constructors. */
__attribute__((constructor)) static void decide(int argc, char **argv)
{
	const char *dir = secure_getenv(V8_DIR_VARIABLE);
	const char *options = secure_getenv("NODE_OPTIONS");

	hides_log = dir && !v8_log_is_wanted(argv, options);
	if (dir && !v8_dump_is_wanted(argv, options))
		dump_dir = strdup(dir);
}

/*
 * V8 logs to the program's standard output unless it gets a regular file, so
 * /dev/null will not do. It gets one that it cannot write, and does not mind.
 */
static FILE *open_log(fopen_fn *open_file)
{
	/* It opens its log first, and that tells its dump from another JIT's. */
	__atomic_store_n(&is_v8, true, __ATOMIC_RELAXED);
	return hides_log ? open_file("/proc/self/exe", "r") : NULL;
}

static FILE *open_dump(fopen_fn *open_file, const char *name, const char *mode)
{
	FILE *file;
	char *path;

	if (!dump_dir || !__atomic_load_n(&is_v8, __ATOMIC_RELAXED) ||
	    asprintf(&path, "%s/%s", dump_dir, name) < 0)
		return NULL;
	file = open_file(path, mode);
	free(path);
	return file;
}

/* Returns what the program gets in place of @path, or NULL to let it be. */
FILE *redirect(fopen_fn *open_file, const char *path, const char *mode)
{
	char name[64];

	if (!path || (!hides_log && !dump_dir))
		return NULL;

	snprintf(name, sizeof(name), V8_LOG_PATTERN, getpid());
	if (!fnmatch(name, path, 0))
		return open_log(open_file);

	snprintf(name, sizeof(name), "./jit-%d.dump", getpid());
	return strcmp(name, path) != 0 ? NULL :
					 open_dump(open_file, name, mode);
}
