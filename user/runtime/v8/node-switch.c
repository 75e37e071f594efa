// SPDX-License-Identifier: MIT

#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "process/exec/environment.h"
#include "runtime/v8/flags.h"
#include "runtime/v8/node-switch.h"

/* The flags of a single executable application, which follow the magic number in its note. */
#define SEA_USES_SNAPSHOT (1U << 1)
#define SEA_USES_CODE_CACHE (1U << 2)

/*
 * With the preloaded library, each child of a shell is looked at as it starts. Without the library,
 * a flag anywhere in the shell's arguments has to count for all the children.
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

static bool is_set_by_user(const struct start *start)
{
	static const char *const flags[] = { "perf-prof", "perf-basic-prof",
					     "perf-basic-prof-only-functions",
					     NULL };

	return has_any_flag(start, flags);
}

static bool uses_snapshot(const struct start *start)
{
	static const char *const flags[] = {
		"snapshot-blob",	   "build-snapshot",
		"build-snapshot-config",   "build-sea",
		"experimental-sea-config", NULL
	};
	const struct program_note *note =
		program_find_note(&start->program, "NODE_SEA_BLOB");

	return (note &&
		note->words[1] & (SEA_USES_SNAPSHOT | SEA_USES_CODE_CACHE)) ||
	       has_any_flag(start, flags);
}

/* Only the main script is read. The modules that the script loads cannot be seen from here. */
static bool uses_code_cache(const struct start *start)
{
	static const char *const words[] = { "cachedDataRejected",
					     "createCachedData",
					     "produceCachedData", "bytenode",
					     NULL };
	/* Node also runs a script that is named without its ending, or by its directory. */
	static const char *const endings[] = { "", ".js", "/index.js", NULL };

	return !strncmp(start->program.name, "node", strlen("node")) &&
	       start_mentions(start, words, endings);
}

/*
 * V8 prints its log if it cannot create the log's file, and must map its dump executable. An
 * opaque program that root runs may change its user without our knowing.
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

/* V8 accepts a snapshot or cached code only with the flags that it was made with. */
static u8 find_hazard(const struct start *start)
{
	if (uses_snapshot(start))
		return NODE_USES_SNAPSHOT;
	if (uses_code_cache(start))
		return NODE_USES_CODE_CACHE;
	if (!start->has_library && !v8_can_write_here(start))
		return NODE_CANNOT_WRITE_HERE;
	if (start->has_library && access("/tmp", W_OK) &&
	    !can_write_in_a_spool())
		return HAZARD_NO_SPOOL;
	return HAZARD_NONE;
}

const struct runtime_switch switch_node = {
	.settings = { { "NODE_OPTIONS", V8_FLAGS, " " } },
	.commands = { "node", "nodejs", "npm", "npx", "yarn", "pnpm" },
	.is_set_by_user = is_set_by_user,
	.find_hazard = find_hazard,
};
