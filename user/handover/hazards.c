// SPDX-License-Identifier: MIT

#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "common/v8.h"
#include "handover/environment.h"
#include "handover/hazards.h"
#include "handover/quiet-io.h"
#include "handover/signs.h"

#define SCRIPT_MAX (256U << 10)
#define CHUNK_SIZE 2048
#define CHUNK_OVERLAP 32
#define PYTHON_STACK_LEAST (PYTHON_STACK_NEEDED / 2)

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

static bool mentions_code_cache(const char *text, size_t size)
{
	static const char *const words[] = { "cachedDataRejected",
					     "createCachedData", "bytenode" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (memmem(text, size, words[i], strlen(words[i])))
			return true;
	}
	return false;
}

static bool script_mentions_code_cache(const char *path)
{
	char chunk[CHUNK_SIZE];
	size_t size = sizeof(chunk);
	int fd = quiet_open(path);
	bool found = false;

	for (u64 offset = 0;
	     !found && size == sizeof(chunk) && offset < SCRIPT_MAX;
	     offset += sizeof(chunk) - CHUNK_OVERLAP) {
		size = quiet_read_some(fd, chunk, sizeof(chunk), offset);
		found = mentions_code_cache(chunk, size);
	}
	if (fd >= 0)
		quiet_close(fd);
	return found;
}

/* Only Node's arguments and the start of its main script can be seen from here. */
static bool uses_code_cache(const struct start *start)
{
	const char *name = start->program.name;
	struct stat st;

	if (strcmp(name, "node") != 0 && strcmp(name, "nodejs") != 0)
		return false;
	if (start->program.is_script)
		return script_mentions_code_cache(start->path);
	for (char *const *word = start->argv; *word && word[1]; word++) {
		if (mentions_code_cache(word[1], strlen(word[1])))
			return true;
		if (!stat(word[1], &st) && S_ISREG(st.st_mode))
			return script_mentions_code_cache(word[1]);
	}
	return false;
}

static bool may_drop_rights(const struct start *start)
{
	static const char *const launchers[] = {
		"runuser", "setpriv", "su",	   "sudo",  "doas",
		"gosu",	   "su-exec", "setuidgid", "chpst", "--userspec",
	};

	for (char *const *word = start->argv; !getuid() && *word; word++) {
		for (const char *at = *word; *at; at += !!*at) {
			size_t length = strcspn(at, " \t\n;/=");

			for (size_t i = 0; i < ARRAY_SIZE(launchers); i++) {
				if (strlen(launchers[i]) == length &&
				    !strncmp(at, launchers[i], length))
					return true;
			}
			at += length;
		}
	}
	return false;
}

/* V8 prints its log if it cannot create it, and must map its dump executable. */
static bool v8_can_write_here(const struct start *start)
{
	struct statvfs fs;
	struct stat st;

	return !access(".", W_OK) && !stat(".", &st) && st.st_nlink &&
	       !statvfs(".", &fs) && !(fs.f_flag & ST_NOEXEC) &&
	       (st.st_mode & S_IWOTH || !may_drop_rights(start));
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
	return 0;
}

unsigned int python_hazard(const struct start *start)
{
	const char *jit = environment_get(start->envp, "PYTHON_JIT");
	struct rlimit stack;

	if (jit && *jit && *jit != '0')
		return SIGN_PYTHON_JIT;
	if (!getrlimit(RLIMIT_STACK, &stack) &&
	    stack.rlim_cur < PYTHON_STACK_LEAST)
		return SIGN_PYTHON_STACK;
	return 0;
}
