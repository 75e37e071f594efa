// SPDX-License-Identifier: MIT
/* Keeps the files of a Node that jitprof-read switched on out of its sight. */

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/redirect.h"
#include "process/exec/environment.h"
#include "process/exec/settings.h"
#include "protocol/spool.h"
#include "runtime/v8/flags.h"

static bool hides_dump;
static bool hides_log;
static bool is_v8;

/* Only glibc passes the program's arguments to constructors. */
extern const char *gnu_get_libc_version(void) __attribute__((weak));

__attribute__((constructor)) static void decide(int argc, char **argv)
{
	const char *options =
		environ ? environment_get(environ, "NODE_OPTIONS") : NULL;
	char *none[] = { NULL };

	if (!options || !strstr(options, V8_FLAGS))
		return;
	if (!gnu_get_libc_version)
		argv = none;
	hides_log = !v8_log_is_wanted(argv, options);
	hides_dump = !v8_dump_is_wanted(argv, options);
}

/*
 * Returns what the program gets in place of @path, or NULL to let it be. V8 logs
 * to the program's standard output unless it gets a regular file, so /dev/null
 * will not do. It gets this library, which is there even where /proc is not, or its
 * own executable once it has lost the right to read the library. V8 cannot write to
 * either, and does not mind.
 */
FILE *redirect_log(fopen_fn *open_file, const char *path)
{
	char pattern[64];
	Dl_info library;

	if (!path || (!hides_log && !hides_dump))
		return NULL;
	snprintf(pattern, sizeof(pattern), V8_LOG_NAME("%d"), getpid());
	if (fnmatch(pattern, path, 0))
		return NULL;

	/* It opens its log first, and that tells its dump from another JIT's. */
	__atomic_store_n(&is_v8, true, __ATOMIC_RELAXED);
	if (!hides_log || !dladdr(&is_v8, &library))
		return NULL;
	return open_file(library.dli_fname, "r") ?:
		       open_file("/proc/self/exe", "r");
}

/* Other users may write in the directory, so a file that is there already is never opened. */
static int create_dump(int flags)
{
	const char *spool = spool_choose();
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/jit-%d%s", spool ?: "/tmp", getpid(),
		 spool ? ".dump" : SPOOL_STRAY_SUFFIX);
	unlink(path);
	return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_EXCL, 0600);
}

/*
 * Returns true if *@fd is the program's answer. Once the recording is over, that is a failure,
 * and V8 goes on without a dump.
 */
bool redirect_dump(const char *path, int flags, int *fd)
{
	char name[32];

	if (!path || !hides_dump ||
	    !__atomic_load_n(&is_v8, __ATOMIC_RELAXED) ||
	    strncmp(path, "./jit-", 6) != 0)
		return false;
	snprintf(name, sizeof(name), "./jit-%d.dump", getpid());
	if (strcmp(name, path) != 0)
		return false;
	*fd = recording_is_over() ? -1 : create_dump(flags);
	return true;
}
