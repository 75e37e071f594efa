// SPDX-License-Identifier: MIT

#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "process/exec/environment.h"
#include "process/exec/settings.h"
#include "process/exec/signs.h"
#include "protocol/spool.h"
#include "runtime/hazards.h"
#include "runtime/v8/flags.h"

#define FILE_SIZE_LEAST (1UL << 30)
#define DESCRIPTORS_LEAST 64
#define PYTHON_STACK_LEAST (PYTHON_STACK_NEEDED / 2)

static bool is_limited(int resource, rlim_t least)
{
	struct rlimit limit;

	return !getrlimit(resource, &limit) && limit.rlim_cur < least;
}

/* A runtime dies when its dump passes the limit, and Erlang prints that it cannot create one. */
unsigned int common_hazard(void)
{
	if (is_limited(RLIMIT_FSIZE, FILE_SIZE_LEAST) ||
	    is_limited(RLIMIT_NOFILE, DESCRIPTORS_LEAST))
		return SIGN_FILE_LIMITS;
	return access("/tmp", W_OK) ? SIGN_NO_TMP : 0;
}

/*
 * With the library, a shell's own children are looked at as they start. Without it, a flag
 * anywhere in the shell's text has to count for all of them.
 */
static bool has_any_flag(const struct start *start, const char *const *flags)
{
	for (; *flags; flags++) {
		if (v8_has_flag(environment_get(start->envp, "NODE_OPTIONS"),
				*flags))
			return true;
		for (char *const *word = start->argv; *word; word++) {
			if ((!start->has_library || **word == '-') &&
			    v8_has_flag(*word, *flags))
				return true;
		}
	}
	return false;
}

bool node_is_set_by_user(const struct start *start)
{
	static const char *const flags[] = { "perf-prof", "perf-basic-prof",
					     "perf-basic-prof-only-functions",
					     NULL };

	return has_any_flag(start, flags);
}

/* The modules that its main script loads cannot be seen from here. */
static bool uses_code_cache(const struct start *start)
{
	static const char *const words[] = { "cachedDataRejected",
					     "createCachedData",
					     "produceCachedData", "bytenode",
					     NULL };

	return !strncmp(start->program.name, "node", strlen("node")) &&
	       start_mentions(start, words);
}

/*
 * V8 prints its log if it cannot create it, and must map its dump executable. An opaque program of
 * root's may change its user without a word.
 */
static bool v8_can_write_here(const struct start *start)
{
	bool is_opaque = start->program.kind == PROGRAM_OPAQUE;
	struct statvfs fs;
	struct stat st;

	return !access(".", W_OK) && !stat(".", &st) && st.st_nlink &&
	       !statvfs(".", &fs) && !(fs.f_flag & ST_NOEXEC) &&
	       (st.st_mode & S_IWOTH || getuid() ||
		!(is_opaque || start_may_drop_rights(start)));
}

static bool can_write_in_spool(const char *variable)
{
	const char *spool = environment_get(settings_all(), variable);

	return spool && !access(spool, W_OK);
}

/* V8 takes a snapshot or cached code only if it was made with the same flags. */
unsigned int node_hazard(const struct start *start)
{
	static const char *const snapshot_flags[] = {
		"snapshot-blob",	   "build-snapshot",
		"build-snapshot-config",   "build-sea",
		"experimental-sea-config", NULL
	};

	if (start->program.embeds_v8_data ||
	    has_any_flag(start, snapshot_flags))
		return SIGN_NODE_SNAPSHOT;
	if (uses_code_cache(start))
		return SIGN_NODE_CODE_CACHE;
	if (!start->has_library && !v8_can_write_here(start))
		return SIGN_NODE_DIRECTORY;
	if (start->has_library && access("/tmp", W_OK) &&
	    !can_write_in_spool(SPOOL_VARIABLE) &&
	    !can_write_in_spool(SPARE_SPOOL_VARIABLE))
		return SIGN_NODE_NO_SPOOL;
	return 0;
}

unsigned int python_hazard(const struct start *start)
{
	const char *jit = environment_get(start->envp, "PYTHON_JIT");

	if (jit && *jit && *jit != '0')
		return SIGN_PYTHON_JIT;
	if (is_limited(RLIMIT_STACK, PYTHON_STACK_LEAST))
		return SIGN_PYTHON_STACK;
	if (is_limited(RLIMIT_AS, RLIM_INFINITY))
		return SIGN_PYTHON_MEMORY;
	/* Otherwise the user has chosen --no-preload, or the command can start no other program. */
	if (!start->has_library && (settings_find("LD_PRELOAD") ||
				    start->program.kind != PROGRAM_NATIVE))
		return SIGN_PYTHON_NO_LIBRARY;
	return 0;
}
