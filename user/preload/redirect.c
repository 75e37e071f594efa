// SPDX-License-Identifier: MIT
/* Keeps the files of a Node that jitprof-read switched on out of its sight. */

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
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
 * Returns what the program gets in place of @path, or NULL to let it be. V8 logs
 * to the program's standard output unless it gets a regular file, so /dev/null
 * will not do. It gets one that it cannot write, and does not mind.
 */
FILE *redirect_log(fopen_fn *open_file, const char *path)
{
	char pattern[64];

	if (!path || (!hides_log && !dump_dir))
		return NULL;
	snprintf(pattern, sizeof(pattern), V8_LOG_PATTERN, getpid());
	if (fnmatch(pattern, path, 0))
		return NULL;

	/* It opens its log first, and that tells its dump from another JIT's. */
	__atomic_store_n(&is_v8, true, __ATOMIC_RELAXED);
	return hides_log ? open_file("/proc/self/exe", "r") : NULL;
}

/*
 * Returns true if *@fd is the program's answer. Once the recording is over and
 * its directory gone, that is a failure, and V8 goes on without a dump.
 */
bool redirect_dump(const char *path, int flags, unsigned int mode, int *fd)
{
	char *ours, name[32];

	if (!path || !dump_dir || !__atomic_load_n(&is_v8, __ATOMIC_RELAXED) ||
	    strncmp(path, "./jit-", 6) != 0)
		return false;
	snprintf(name, sizeof(name), "./jit-%d.dump", getpid());
	if (strcmp(name, path) != 0 ||
	    asprintf(&ours, "%s/%s", dump_dir, name) < 0)
		return false;

	*fd = (int)syscall(SYS_openat, AT_FDCWD, ours, flags, mode);
	free(ours);
	/* A Node of another user's cannot write there. */
	return *fd >= 0 || errno != EACCES;
}
